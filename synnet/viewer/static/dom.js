// Making elements. Children are always text or nodes, never markup, so users' names stay text.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

export const h = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// These two leave alone what is already right, which spares the browser most of its repainting.
export function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
  }
}

export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function refill(node, ...children) {
  node.replaceChildren();
  fill(node, {}, children);
}

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

export const field = (label, control, attributes = {}) =>
  h("label", { class: "field", ...attributes }, h("span", {}, label), control);

export function icon(path) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: path }));
}

// A box that reports what was typed. `show` leaves it alone while someone is typing in it.
export function textBox(onchange, attributes = {}) {
  const box = h("input", { type: "text", autocomplete: "off", spellcheck: "false", ...attributes });
  box.addEventListener("input", () => (box.typing = true));
  box.addEventListener("blur", () => (box.typing = false));
  box.addEventListener("change", () => {
    box.typing = false;
    onchange(box.value);
  });
  box.show = (value) => box.typing || (box.value = value);
  return box;
}

// A list to pick from. `show` adds the value if it is not among the options.
export function picker(onchange, attributes = {}) {
  const list = h("select", { onchange: () => onchange(list.value), ...attributes });
  const redo = whenChanged((options) =>
    refill(list, options.map((name) => h("option", { value: name, disabled: !name }, name || "mixed"))),
  );
  list.show = (value, options) => {
    redo(options.includes(value) ? options : [value, ...options]);
    if (list.value !== value) list.value = value;
  };
  return list;
}

// Rebuilding only what has changed keeps focus, scrolling and half-made clicks alive during play.
export function whenChanged(draw) {
  let last;
  return (...data) => {
    const now = JSON.stringify(data);
    if (now !== last) draw(...data);
    last = now;
  };
}

// One string for a neuron's name or a synapse's two ends.
export const keyOf = (part) => JSON.stringify(part);

export const bytesOf = (base64) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));

// Paint a square of palette places, whose first row is the lowest.
export function paintCells(canvas, base64, palette) {
  const cells = atob(base64), size = Math.sqrt(cells.length);
  const colors = palette.map((color) => parseInt(color.slice(1), 16) * 256 + 255);
  const image = new ImageData(size, size), pixels = new DataView(image.data.buffer);
  for (let i = 0; i < cells.length; i++) {
    const place = (size - 1 - Math.floor(i / size)) * size + (i % size);
    pixels.setUint32(4 * place, colors[cells.charCodeAt(i)]);
  }
  if (canvas.width !== size) canvas.width = canvas.height = size;
  canvas.getContext("2d").putImageData(image, 0, 0);
}

// A curve of shares, for a box drawn by `plot`.
export const pointsOf = (shares) => shares.map(([x, y]) => `${x},${1 - y}`).join(" ");

export const plot = (...children) =>
  svg("svg", { class: "plot", viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" }, children);

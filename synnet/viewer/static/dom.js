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
  fill(node, {}, children.flat());
}

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

export const closer = (label, onclick) => button("×", onclick, { class: "close", "aria-label": label });

export const field = (label, control, attributes = {}) =>
  h("label", { class: "field", ...attributes }, h("span", {}, label), control, control.offers);

export function icon(path) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: path }));
}

const CORNERS = "M1 1h5v2H3v3H1zm9 0h5v5h-2V3h-3zM1 10h2v3h3v2H1zm12 0h2v5h-5v-2h3z";

export const enlarger = (app, name) => button(icon(CORNERS), ({ target }) => app.enlarge(target.closest(".panel")),
  { class: "tool enlarge", "aria-label": `Enlarge ${name}`, "aria-pressed": "false", title: "The whole screen, or back (Esc)" });

// A control sends what the user does to it, and otherwise shows what is true.
function truthful(control, property, send) {
  let truth = control[property], waiting = 0; // replies to earlier commands know nothing of this one
  function reset() {
    if (!waiting && !control.typing && control[property] !== truth) control[property] = truth;
  }
  async function commit() {
    waiting++;
    await send(control[property]);
    waiting--;
    reset();
  }
  function show(value) {
    truth = value;
    // In play, a new number would replace the selection that is about to be typed over.
    if (!control.matches(".playing [type=text]:focus")) reset();
  }
  return { reset, commit, show };
}

// A box that sends what was typed, on Enter or on leaving it.
export function textBox(send, { offers, ...attributes } = {}) {
  const box = h("input", { type: "text", autocomplete: "off", spellcheck: "false", ...attributes });
  const { reset, commit, show } = truthful(box, "value", send);
  function finish(keep) {
    const action = keep && box.typing ? commit : reset;
    box.typing = false;
    action();
  }
  box.oninput = (event) => {
    box.typing = true;
    if (offers?.includes(box.value) && !event.inputType?.match(/^(insertText|delete)/)) finish(true); // picked
  };
  box.onblur = () => finish(true);
  box.onkeydown = (event) => {
    if (event.key === "Escape" && box.typing) event.preventDefault();
    if (event.key === "Enter" || event.key === "Escape") finish(event.key === "Enter");
  };
  if (offers) {
    box.offers = h("datalist", { id: `offers${Math.random()}` }, offers.map((value) => h("option", { value })));
    set(box, { list: box.offers.id });
  }
  return Object.assign(box, { show });
}

// A list to pick from. `show` adds the value if it is not among the options. `blank` names "".
export function picker(send, { blank, ...attributes } = {}) {
  const list = h("select", attributes), { commit, show } = truthful(list, "value", send);
  const offer = whenChanged((options) =>
    refill(list, options.map((name) => h("option", { value: name, disabled: !name && !blank }, name || blank || "mixed"))));
  list.onchange = commit;
  list.show = (value, options) => {
    offer([...new Set([...(blank ? [""] : []), ...options, value])]);
    show(value);
  };
  return list;
}

// A labelled check box.
export function tick(label, send) {
  const box = h("input", { type: "checkbox" }), { commit, show } = truthful(box, "checked", send);
  box.onchange = commit;
  return { box, node: h("label", { class: "tick" }, box, h("span", {}, label)), show };
}

// A list that is used once: `pick` gets the place of the chosen name.
export const menuOf = (label, names, pick) =>
  h("select", { "aria-label": label, onchange: ({ target }) => pick(target.selectedIndex - 1) },
    h("option", { disabled: true, selected: true }, `${label}…`), names.map((name) => h("option", {}, name)));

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

// What was built into this page.
export function recorded() {
  const packed = new Blob([bytesOf(document.getElementById("synnet").dataset.recording)]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Paint a grid of palette places, whose first row is the lowest. By default it is a square.
export function paintCells(canvas, base64, palette, columns = undefined) {
  const cells = atob(base64), width = columns ?? Math.sqrt(cells.length), height = cells.length / width;
  const colors = palette.map((color) => parseInt(color.slice(1), 16) * 256 + 255);
  const image = new ImageData(width, height), pixels = new DataView(image.data.buffer);
  for (let i = 0; i < cells.length; i++) {
    const place = (height - 1 - Math.floor(i / width)) * width + (i % width);
    pixels.setUint32(4 * place, colors[cells.charCodeAt(i)]);
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
}

// A curve of shares, for a box drawn by `plot`.
export const pointsOf = (shares) => shares.map(([x, y]) => `${x},${1 - y}`).join(" ");

export const plot = (...children) =>
  svg("svg", { class: "plot", viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" }, children);

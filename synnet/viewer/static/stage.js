// The network. Python gives every place, colour and word; this only draws them.

import { button, h, keyOf, paintCells, refill, set, svg, whenChanged, write } from "./dom.js";

const percent = (part, whole) => `${(100 * part) / whole}%`;
const brief = (number) => (number < 1e-3 || number >= 1e4 ? number.toExponential() : String(number));

export function makeStage(app) {
  const board = h("div", { class: "board" });
  const legend = h("div", { class: "legend" });
  let drawn = null, chosen = null, neurons = [], synapses = [], flows, zoom = 1;

  app.select = (part) => {
    const source = app.connecting;
    app.connect(null);
    if (source && typeof part === "string") app.send({ do: "connect", source, dest: part });
    else if (app.kind === "replay") dim((chosen = part));
    else if (!source) app.send({ do: "select", part });
  };

  // The next neuron that is picked becomes the other end of a new synapse.
  app.connect = (source) => {
    if (source || app.connecting) app.say(source ? `Pick the neuron that ${source} should feed. Esc cancels.` : "");
    app.connecting = source;
    board.classList.toggle("connecting", Boolean(source));
  };

  app.light = (part) => {
    for (const { key, group } of synapses) group.classList.toggle("lit", key === keyOf(part));
    board.classList.toggle("pointing", Boolean(part));
  };

  const words = (label) =>
    svg("text", { x: label.x, y: label.y, "font-size": label.size, "text-anchor": label.anchor, class: label.kind }, label.text);

  function pick(part) {
    return (event) => {
      event.stopPropagation();
      app.select(part);
    };
  }

  function makeSynapse(place) {
    const part = [place.source, place.dest];
    const d = `M${place.path[0]}C${place.path.slice(1).join(" ")}`;
    const line = svg("path", { d, class: "line" }), tip = svg("title"), number = svg("text", { class: "number" });
    const group = svg("g", { class: "synapse", "data-part": keyOf(part), onclick: pick(part) },
      tip, svg("path", { d, class: "reach" }), line);
    return { part, key: keyOf(part), place, d, group, line, tip, number };
  }

  function makeNeuron(place, layout, tiled) {
    const r = layout.radius, { x, y, name } = place;
    const shape = (kind, by) => svg("rect", {
      class: kind, x: x - r - by, y: y - r - by, width: 2 * (r + by), height: 2 * (r + by), rx: (tiled ? 0.4 * r : r) + by,
    });
    const body = shape("body", 0), labels = place.labels.map((label) => [label, words(label)]);
    const group = svg("g", {
      class: "neuron", role: "button", tabindex: 0, "data-part": keyOf(name), onclick: pick(name),
      onkeydown: (event) => event.key === "Enter" && app.select(name),
    }, shape("ring", 3), body, labels.map(([, text]) => text));
    const tile = tiled && h("canvas", {
      style: `left: ${percent(x - r, layout.width)}; top: ${percent(y - r, layout.height)}; width: ${percent(2 * r, layout.width)}`,
    });
    return { name, place, group, body, labels, tile };
  }

  function build(layout, tiled) {
    const focused = board.getRootNode().activeElement?.dataset.part;
    synapses = layout.synapses.map(makeSynapse);
    neurons = layout.neurons.map((place) => makeNeuron(place, layout, tiled));
    flows = svg("g", { class: "flows" });
    board.style.setProperty("--wide", layout.width);
    board.style.setProperty("--high", layout.height);
    refill(board,
      neurons.map(({ tile }) => tile),
      svg("svg", { viewBox: `0 0 ${layout.width} ${layout.height}`, role: "group" },
        synapses.map(({ group }) => group), flows, synapses.map(({ number }) => number),
        layout.dots.map(([cx, cy]) => svg("circle", { cx, cy, r: 1.3, class: "dot" })),
        layout.labels.map(words), neurons.map(({ group }) => group)),
    );
    if (focused) neurons.find(({ name }) => keyOf(name) === focused)?.group.focus();
  }

  function dressSynapse({ place, d, line, tip, number }, look) {
    set(line, { stroke: look.color, "stroke-width": look.width, "stroke-dasharray": look.dash.join(" ") || "none" });
    write(tip, `${look.source} → ${look.dest}: ${look.value}`);
    const spot = place.spots[look.spot];
    write(number, spot ? look.value : "");
    if (spot) set(number, { transform: `translate(${spot[0]} ${spot[1]}) rotate(${spot[2]})` });
    if (!look.flow) return;
    const [x, y, heading] = place.arrow, turn = heading + (look.flow < 0 ? 180 : 0);
    flows.append(
      svg("path", { d, class: look.flow > 0 ? "flow forward" : "flow backward" }),
      svg("path", { d: "M6 0L-4 4.6V-4.6z", class: "arrow", transform: `translate(${x} ${y}) rotate(${turn})` }),
    );
  }

  function dressNeuron({ place, group, body, labels, tile }, look, tiles) {
    const cells = tile && !look.dropped && tiles.cells.get(look.name);
    if (cells) paintCells(tile, cells, tiles.palette);
    set(body, { fill: cells ? "transparent" : look.fill, stroke: look.outline });
    set(group, { "aria-label": `${look.name}, ${place.role} neuron ${look.value}` });
    for (const state of ["acting", "dropped", "frozen"]) group.classList.toggle(state, look[state]);
    for (const [label, text] of labels) {
      write(text, label.text || look[label.kind]);
      if (!label.inside) continue;
      text.style.fill = cells ? "var(--ink)" : look.ink;
      set(text, { y: look.value ? label.y : place.y }); // or the name has the neuron to itself
    }
  }

  // Picking a part dims all but its own connections.
  function dim(part) {
    const key = keyOf(part);
    board.classList.toggle("choosing", part !== null);
    for (const { name, group } of neurons) group.classList.toggle("chosen", name === part);
    for (const each of synapses) {
      const own = each.key === key || each.part.includes(part);
      each.group.classList.toggle("chosen", each.key === key);
      for (const node of [each.group, each.number]) node.classList.toggle("own", own);
    }
  }

  const scale = (title, limit, colors) => h("span", { class: "scale" }, title, h("span", {}, limit && `−${limit}`),
    h("i", { style: `background: linear-gradient(90deg, ${colors})` }), h("span", {}, limit));
  const showLegend = whenChanged((lines, fills, theme, tiled, note) => refill(legend,
    scale(lines.title, brief(lines.limit), theme.lines),
    tiled ? h("span", { class: "tiles" }, "tiles: output, by input") : fills && scale(fills.title, brief(fills.limit), theme.fills),
    h("span", {}, "θ threshold"), h("span", { class: "error" }, "δ error"), note && h("span", {}, note),
  ));

  function show({ scene: { id, layout, look, about }, results, inspector, theme }) {
    const tiles = results?.chart?.tiles, version = `${id} ${Boolean(tiles)}`;
    if (drawn !== version) build(layout, Boolean(tiles));
    drawn = version;
    set(board.lastChild, { "aria-label": about });
    board.classList.toggle("close-up", look.neurons.some((each) => each.acting));
    flows.replaceChildren();
    look.synapses.forEach((each, i) => dressSynapse(synapses[i], each));
    const maps = tiles && { cells: new Map(tiles.cells), palette: tiles.palette };
    look.neurons.forEach((each, i) => dressNeuron(neurons[i], each, maps));
    dim(inspector?.part ?? chosen);
    showLegend(look.synapse_scale, look.neuron_scale, theme, Boolean(tiles), layout.note);
    follow();
  }

  // When zoomed in, bring the acting neuron back if it is out of sight.
  function follow() {
    const box = zoom > 1 && board.querySelector(".acting")?.getBoundingClientRect(), seen = box && view.getBoundingClientRect();
    if (!box || (box.top > seen.top && box.bottom < seen.bottom && box.left > seen.left && box.right < seen.right)) return;
    view.scrollBy((box.left + box.right - seen.left - seen.right) / 2, (box.top + box.bottom - seen.top - seen.bottom) / 2);
  }

  function zoomBy(factor) {
    const middle = (start, part, whole) => (start + part / 2) / whole;
    const x = middle(view.scrollLeft, view.clientWidth, view.scrollWidth);
    const y = middle(view.scrollTop, view.clientHeight, view.scrollHeight);
    zoom = Math.min(8, Math.max(1, zoom * factor));
    board.style.setProperty("--zoom", zoom);
    view.scrollTo(x * view.scrollWidth - view.clientWidth / 2, y * view.scrollHeight - view.clientHeight / 2);
    follow();
  }

  const tools = h("div", { class: "tools" },
    app.kind !== "replay" && button("Add neuron", () => app.send({ do: "add_neuron" }),
      { title: "Beside the chosen hidden neuron, or across the chosen synapse" }),
    button("−", () => zoomBy(1 / 1.5), { "aria-label": "Zoom out", title: "Zoom out" }),
    button("+", () => zoomBy(1.5), { "aria-label": "Zoom in", title: "Zoom in" }),
  );
  const view = h("div", { class: "view", onclick: () => app.select(null) }, board);
  return { node: h("section", { class: "stage", "aria-label": "Network" }, view, h("div", { class: "under" }, legend, tools)), show };
}

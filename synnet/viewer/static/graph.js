// Neurons and synapses. Python gives their order, colours and words; spacing.js gives their places.

import { button, h, keyOf, paintCells, refill, set, svg, whenChanged, write } from "./dom.js";
import { makeBlocks } from "./blocks.js";
import { along, pathOf, route, space, textWidth } from "./spacing.js";

const SPOTS = [0.3, 0.4, 0.22, 0.5, 0.14, 0.6, 0.7]; // along a synapse, in order of choice
const NEURON_COST = 30; // pixels that the tip will move to leave a neuron in sight

// A box is the x and y of its middle, its width and its height.
const overlap = ([x, y, wide, high], [x2, y2, wide2, high2]) =>
  Math.abs(x - x2) < (wide + wide2) / 2 && Math.abs(y - y2) < (high + high2) / 2;

export function makeGraph(app) {
  const node = h("div", { class: "board", role: "group" }), tip = h("div", { class: "tip", hidden: true });
  const flows = svg("g", { class: "flows" }), numbers = svg("g", { class: "numbers" });
  let neurons = new Map(), synapses = [], at, layout, blocks, family, look, chosen = null, pointed = null;

  const point = (part) => () => {
    if (!synapses.every((each) => each.look)) return; // the board is being built
    pointed = part;
    annotate();
  };
  const reacting = (part) => ({
    "data-part": keyOf(part), onpointerenter: point(part), onpointerleave: point(null),
    onclick(event) {
      event.stopPropagation();
      app.select(part, event.detail === 0);
    },
  });

  app.light = (part) => {
    for (const { key, group } of synapses) group.classList.toggle("lit", key === keyOf(part));
    node.classList.toggle("pointing", Boolean(part));
  };

  function makeNeuron([name, text, role, column, height, traits], tiled) {
    const [x, y] = [at.x(column), at.y(height)], hidden = role === "hidden" || layout.unrolled;
    const [value, threshold, error] = ["value", "threshold", "error"].map((kind) => h("span", { class: kind }));
    const room = role === "input" ? at.left : at.right, tile = tiled && h("canvas");
    const fits = textWidth(text, at.font + 1, family) <= room - 9;
    const label = h("span", { class: "name", title: text, style: hidden ? null : `max-width: ${room - 8}px` },
      fits || hidden ? text : text.replace(/^[\p{L}\w ]+=/u, ""));
    const inside = hidden && at.detail === 2 && textWidth(text, at.font, family) < 2 * at.radius - 4;
    const body = h("button", {
      type: "button", class: `neuron ${hidden ? "hidden" : role} ${tiled ? "tiled" : ""}`, style: `left: ${x}px; top: ${y}px`,
      ...reacting(name), onfocus: point(name), onblur: point(null),
    }, tile, (inside || !hidden) && label, at.detail > 0 && value,
      at.detail === 2 && role !== "input" && h("span", { class: "under" }, threshold, error));
    return { name, text, role, traits, column, x, y, body, tile, value, threshold, error, complete: at.detail === 2 && !traits.length && (inside || !hidden) };
  }

  function makeSynapse([source, dest, lanes]) {
    const part = [source, dest], [from, to] = part.map((name) => neurons.get(name));
    const passes = lanes.map((y, i) => [at.x(from.column + 1 + i), at.y(y)]);
    const curves = route(from, to, passes, at, layout.unrolled ? from.role === "input" : from.y > to.y), d = pathOf(curves);
    const line = svg("path", { d, class: "line" });
    const group = svg("g", { class: "synapse", ...reacting(part) }, svg("path", { d, class: "reach" }), line);
    return { part, key: keyOf(part), curves, d, group, line };
  }

  function heading({ title, lines, fold, depth, size, peer, alone }, column) {
    const roomy = at.gap >= 70, x = at.x(column), editable = app.kind !== "replay" && Boolean(peer);
    const fits = (text) => textWidth(text, `bold ${Math.min(at.font, 14)}`, family) < at.gap;
    const titled = layout.columns.every((each) => fits(each.title)), brief = title.replace("time ", "").replace("Hidden ", "H").replace(/.* pool/, "Pool");
    const change = (label, name, command, disabled) => roomy && editable &&
      button(label, (event) => (event.stopPropagation(), app.send(command)), { "aria-label": `${name} ${title}`, title: `${name} ${title}`, disabled });
    return [
      title && h("div", { class: "heading", title: [title, ...lines].join(", "), style: `left: ${x}px; top: ${at.headingTop}px; width: ${Math.min(at.gap, 110)}px` },
        h("b", {}, titled ? title : fits(brief) ? brief : "\u00a0"),
        size && h("div", {},
          change("−", "Remove a neuron from", { do: "shrink", layer: depth }, alone),
          h("span", {}, size),
          change("+", "Add a neuron to", { do: "add_neuron", near: peer, select: false })),
        at.gap >= 50 && h("span", {}, lines.join(", "))),
      fold && h("div", { class: "fold", title: fold[1], style: `left: ${x}px; top: ${at.y(fold[0])}px` }, roomy ? fold[1] : "⋮"),
    ];
  }

  function build(tiled, width, height) {
    const focused = node.getRootNode().activeElement, identity = (each) => each.dataset.part ?? each.ariaLabel;
    const hadFocus = node.contains(focused) && identity(focused);
    family = getComputedStyle(node).fontFamily;
    at = space(layout, width, height, family);
    pointed = null;
    node.classList.toggle("tight", at.radius < 2 * at.font);
    node.style = `width: ${at.width}px; height: ${at.height}px; --radius: ${at.radius}px; --font: ${at.font}px`;
    neurons = new Map(layout.neurons.map((place) => [place[0], makeNeuron(place, tiled)]));
    synapses = layout.synapses.map(makeSynapse);
    const every = [...neurons.values()];
    blocks = makeBlocks(app, layout, at, every.filter(({ column }) => column === layout.blocks.at(-1)?.column + 1), annotate);
    const rows = layout.unrolled ? [...new Map(every.map(({ text, y }) => [text, y]))] : [];
    refill(node,
      svg("svg", { width: at.width, height: at.height }, blocks.lines, synapses.map(({ group }) => group), flows, numbers),
      layout.columns.map(heading),
      rows.map(([text, y]) => h("div", { class: "row-name", title: text, style: `top: ${y}px; width: ${at.x(0) - at.radius - 6}px` }, text)),
      blocks.nodes, every.map(({ body }) => body), tip);
    if (hadFocus) [...node.querySelectorAll("button")].find((each) => identity(each) === hadFocus)?.focus();
  }

  const rebuild = whenChanged(build);

  function dressSynapse(synapse, own) {
    const { d, line, curves } = synapse, width = own.width * Math.min(1.5, Math.max(0.7, at.radius / 20));
    set(line, { stroke: own.color, "stroke-width": width.toFixed(2), "stroke-dasharray": own.dash.join(" ") || "none" });
    synapse.look = own;
    if (!own.flow) return;
    const [[x, y], [x2, y2]] = [0.66, 0.68].map((t) => along(curves.at(-1), t));
    const turn = (Math.atan2(y2 - y, x2 - x) * 180) / Math.PI + (own.flow < 0 ? 180 : 0);
    flows.append(
      svg("path", { d, class: own.flow > 0 ? "flow forward" : "flow backward" }),
      svg("path", { d: "M6 0L-4 4.6V-4.6z", class: "arrow", transform: `translate(${x} ${y}) rotate(${turn})` }),
    );
  }

  function dressNeuron(neuron, own, tiles) {
    const { body, tile } = neuron, cells = tile && !own.dropped && tiles.cells.get(own.name);
    neuron.look = own;
    if (cells) paintCells(tile, cells, tiles.palette);
    if (tile) tile.hidden = !cells;
    Object.assign(body.style, cells ? { background: "", color: "" } : { background: own.fill, color: own.ink });
    set(body, { "aria-label": `${own.name}, ${neuron.role} neuron ${own.value}` });
    for (const state of ["acting", "dropped", "frozen"]) body.classList.toggle(state, own[state]);
    for (const kind of ["value", "threshold", "error"]) write(neuron[kind], own[kind]);
  }

  function words({ name, role, traits, look: own, x, y }) {
    const numbers = role !== "input" && [own.threshold, own.error].filter(Boolean).join("  ");
    return { lines: [[name, own.value].filter(Boolean).join(" = "), numbers, ...traits].filter(Boolean), x, y, reach: at.radius };
  }

  // Number the synapses of a neuron, or one synapse, where there is room. Return the numbers' boxes.
  function showNumbers(subject, acting, bodies) {
    const taken = [];
    numbers.replaceChildren();
    for (const { part, key, curves, look: own } of synapses) {
      if (key !== keyOf(subject) && !(part.includes(subject) && (subject !== acting || own.spot))) continue;
      const wide = textWidth(own.value, at.font, family) + 4, high = at.font + 2;
      const spots = SPOTS.map((t) => (part[0] === subject ? along(curves[0], 1 - t) : along(curves.at(-1), t)));
      const spot = spots.find((each) => ![...taken, ...bodies].some((box) => overlap([...each, wide, high], box)));
      if (!spot) continue;
      const [x, y] = spot;
      taken.push([x, y, wide, high]);
      numbers.append(svg("rect", { x: x - wide / 2, y: y - high / 2, width: wide, height: high, rx: 4 }), svg("text", { x, y }, own.value));
    }
    return taken;
  }

  // The tip stands as near to its part as it can without covering that part or a number.
  function showTip({ lines, x, y, reach }, taken, bodies) {
    refill(tip, lines.map((line) => h("div", {}, line)));
    const wide = tip.offsetWidth, high = tip.offsetHeight, own = [x, y, 2 * reach + 8, 2 * reach + 8];
    const within = (low, value, most) => Math.max(low, Math.min(most, value));
    const boxes = [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6].flatMap((down) => [0, 1, -1, 2, -2].map((across) => [
      within(wide / 2, x + (across * (wide / 2 + reach + 7)) / 2, at.width - wide / 2),
      within(at.headingBottom + high / 2, y + (down * (high / 2 + reach + 7)) / 2, at.height - high / 2),
      wide, high,
    ]));
    const covered = (box, others) => others.filter((other) => overlap(box, other)).length;
    const cost = (box) => 1e4 * covered(box, [own, ...taken]) + NEURON_COST * covered(box, bodies) + Math.hypot(box[0] - x, box[1] - y);
    const [left, top] = boxes.reduce((best, box) => (cost(box) < cost(best) ? box : best));
    tip.style = `left: ${left - wide / 2}px; top: ${top - high / 2}px`;
  }

  // Show what there is no room for on all: on the part that is pointed at, acting or chosen.
  function annotate() {
    const acting = look.neurons.findLast((each) => each.acting)?.name ?? look.acting, subject = pointed ?? (acting || chosen);
    const neuron = neurons.get(subject), told = blocks.annotate(subject) ?? (neuron && !neuron.complete && words(neuron));
    const bodies = [...neurons.values()].map(({ x, y }) => [x, y + at.under / 2, 2 * at.radius, 2 * at.radius + at.under]);
    const taken = showNumbers(subject, acting, bodies);
    tip.hidden = !told;
    if (told) showTip(told, taken, bodies);
  }

  // Picking a part dims all but its own connections.
  function dim() {
    node.classList.toggle("choosing", chosen !== null);
    for (const { name, body } of neurons.values()) body.classList.toggle("chosen", app.own(name) === chosen);
    for (const { part, group } of synapses) {
      const own = app.own(part), same = keyOf(own) === keyOf(chosen);
      group.classList.toggle("chosen", same);
      group.classList.toggle("own", same || own.includes(chosen));
    }
  }

  function show({ scene, results, theme }, part, width, height) {
    const tiles = scene.show === "weights" && results?.chart?.tiles;
    [layout, look, chosen] = [scene.layout, scene.look, part];
    rebuild(Boolean(tiles), width, height, layout);
    set(node, { "aria-label": scene.about });
    node.classList.toggle("close-up", Boolean(look.acting));
    flows.replaceChildren();
    look.synapses.forEach((each, i) => dressSynapse(synapses[i], each));
    const maps = tiles && { cells: new Map(tiles.cells), palette: tiles.palette };
    for (const each of look.neurons) dressNeuron(neurons.get(each.name), each, maps);
    blocks.dress(look.blocks ?? [], theme.shades);
    dim();
    annotate();
  }

  return { node, show };
}

// The chosen neuron or synapse: its numbers and history, and what can be done with it.

import { button, closer, field, h, menuOf, picker, plot, pointsOf, refill, set, svg, textBox, tick, whenChanged, write } from "./dom.js";

const LABELS = { threshold_frozen: "frozen" };

export function makeInspector(app) {
  const node = h("section", { class: "card inspector", "aria-label": "Inspector", tabindex: "-1", hidden: true });
  const curve = svg("polyline"), [high, low, span, numbers] = ["high", "low", "span", "values"].map((name) => h("div", { class: name }));
  const hasFocus = () => node.contains(node.getRootNode().activeElement);
  let editors = {}, stops = {}, watched, shown;

  function editor(part, name, isFlag) {
    const send = (value) => app.send({ do: "set", part, field: name, value });
    if (isFlag) return tick(LABELS[name] ?? name, send);
    const control = name === "gate" ? picker(send) : textBox(send);
    return { node: field(name, control, { class: `field ${name}` }), show: control.show };
  }

  const build = whenChanged((part, title, kind, editable, flags, breakpoints, synapses) => {
    const make = (names, maker) => Object.fromEntries(names.map((name) => [name, maker(name)]));
    const nodes = (made) => Object.values(made).map((each) => each.node), focused = hasFocus();
    editors = make(editable, (name) => editor(part, name, flags.includes(name)));
    stops = make(breakpoints, (name) => tick(name, () => app.send({ do: "toggle_breakpoint", kind: name, part })));
    watched = picker((name) => app.send({ do: "select", part, field: name }), { "aria-label": "History of" });
    const connect = () => {
      app.connect(part);
      if (hasFocus()) app.focusPart(part);
    };
    refill(node,
      h("h2", {}, title, h("small", {}, kind === "synapse" ? kind : `${kind} neuron`), closer("Close", () => app.select(null))),
      editable.length > 0 && h("div", { class: "row" }, nodes(editors)),
      numbers,
      h("div", { class: "history" }, watched, span, high, low, h("div", { class: "track" }, plot(curve))),
      breakpoints.length > 0 && h("div", { class: "row", role: "group", "aria-label": "Breakpoints" }, h("span", {}, "Stop if it"), nodes(stops)),
      h("div", { class: "row" },
        synapses.length > 0 && menuOf("Synapses", synapses.map((ends) => ends.join(" → ")), (i) => app.select(synapses[i])),
        ["input", "hidden"].includes(kind) && button("Connect to…", connect),
        kind === "synapse" && button("Add neuron", () => app.send({ do: "add_neuron", near: part }), { title: "A new neuron that bridges this synapse" }),
        ["synapse", "hidden"].includes(kind) && button("Remove", () => app.send({ do: "remove", part })),
      ),
    );
    if (focused) node.focus();
    node.scrollIntoView({ block: "nearest" });
  });

  function show({ inspector: it, setup }) {
    if (!it && hasFocus()) app.focusPart(shown);
    node.hidden = !it;
    if (!it) return;
    shown = it.part;
    const editable = Object.keys(it.editable), flags = editable.filter((name) => typeof it.editable[name] === "boolean");
    build(it.part, it.title, it.kind, editable, flags, Object.keys(it.breakpoints), it.synapses);
    for (const [name, each] of Object.entries(editors)) each.show(it.editable[name], setup.lists[it.kind === "output" ? "output_gate" : "gate"]);
    for (const [name, each] of Object.entries(stops)) each.show(it.breakpoints[name]);
    watched.show(it.field, it.fields);
    refill(numbers, Object.entries(it.numbers).map(([name, value]) =>
      h("span", { title: name }, h("span", {}, name.replace("memory.", "").replaceAll("_", " ")), h("b", {}, value))));
    set(curve, { points: pointsOf(it.history?.points ?? []) });
    write(high, it.history?.high ?? "");
    write(low, it.history?.low ?? "");
    write(span, it.history ? `over ${it.history.span}` : "");
  }

  return { node, show };
}

// How well the network does, whether it is in trouble, and the lists of breakpoints and edits.

import { button, closer, enlarger, h, refill, whenChanged, write } from "./dom.js";
import { makeChart } from "./chart.js";

const TROUBLES = { stalled: "Learning has stalled", diverged: "Learning has diverged" };

export function makeResults(app) {
  const [title, scores, health, stops, edits] = ["h2", "table", "div", "ul", "ul"].map((tag) => h(tag));
  const chart = makeChart(app);
  scores.className = "scores";

  const drawScores = whenChanged((metric, guess, rows) => refill(scores,
    h("tr", {}, h("th", { scope: "col" }, metric), h("th", { scope: "col" }, "network"), h("th", { scope: "col" }, "guess")),
    rows.map(([on, value, count, baseline]) => h("tr", { title: `on ${count.toLocaleString("en")} rows` },
      h("th", { scope: "row" }, on), h("td", {}, h("b", {}, value)), h("td", {}, baseline))),
    h("caption", {}, `The guess is always ${guess}.`),
  ));

  const drawHealth = whenChanged((state, blames) => {
    health.className = state ? "health trouble" : "health";
    refill(health,
      state && h("h3", { role: "status" }, TROUBLES[state]),
      blames && h("p", {}, `It followed your edit: ${blames}.`),
      blames && button("Undo that edit", () => app.move({ do: "undo" })),
      button("Diagnose", () => app.move({ do: "diagnose" }), { title: "Look for the cause, and try remedies on a copy" }),
    );
  });

  const drawStops = whenChanged((names) => refill(stops, names.map((name, index) => h("li", {}, h("span", {}, name),
    app.kind !== "replay" && closer(`Clear: ${name}`, () => app.send({ do: "clear_breakpoint", index }))))));
  const drawEdits = whenChanged((names) => refill(edits, names.map((name) => h("li", {}, name))));

  function show(frame) {
    drawStops(frame.breakpoints);
    drawEdits(frame.edits);
    if (frame.health) drawHealth(frame.health.state, frame.health.blames);
    if (!frame.results) return;
    const { target, metric, guess } = frame.results;
    write(title, `Its answers for ${target}`);
    chart.show(frame);
    drawScores(metric, guess, frame.results.scores);
  }

  const node = h("section", { class: "panel results", "aria-label": "Results" },
    h("div", { class: "bar" }, title, enlarger(app, "the answers")),
    chart.node,
    h("div", { class: "figures" }, scores, health,
      h("div", { class: "list stops" }, h("h3", {}, "Breakpoints"), stops),
      h("div", { class: "list edited" }, h("h3", {}, "Latest edits"), edits)),
  );
  return { node, show };
}

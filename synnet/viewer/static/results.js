// How well the network does, why it may not, and the lists of breakpoints and edits.

import { button, field, h, paintCells, refill, textBox, whenChanged } from "./dom.js";

const SIZE = 520; // pixels along each side of the points' canvas
const TITLES = { plane: "Its answer for", scatter: "Predicted against true:", confusion: "Its answers for" };

export function makeResults(app) {
  const [title, figure, scores, findings, stops, edits] = ["h2", "div", "div", "div", "ul", "ul"].map((tag) => h(tag));
  const surface = h("canvas"), dots = h("canvas", { width: SIZE, height: SIZE }), marker = h("i", { class: "marker" });

  const drawPoints = whenChanged((points, diagonal, colors) => {
    const pen = dots.getContext("2d"), radius = Math.max(5, Math.min(16, 85 / Math.sqrt(points.length)));
    pen.clearRect(0, 0, SIZE, SIZE);
    Object.assign(pen, { lineWidth: 1.5, strokeStyle: colors.muted });
    if (diagonal) pen.stroke(new Path2D(`M0 ${SIZE}L${SIZE} 0`));
    pen.strokeStyle = colors.paper;
    for (const [x, y, color] of points) {
      pen.beginPath();
      pen.arc(x * SIZE, (1 - y) * SIZE, radius, 0, 2 * Math.PI);
      pen.fillStyle = color;
      pen.fill();
      pen.stroke();
    }
  });

  const axis = (side, [name, low, high]) => h("div", { class: `axis ${side}` }, h("span", {}, low), h("b", { title: name }, name), h("span", {}, high));
  const swatch = ([name, color]) => h("span", {}, h("i", { style: `background: ${color}` }), name);

  function confusion(classes, counts) {
    const cell = (count, truth, said) => {
      const share = Math.round((60 * count) / Math.max(1, counts[truth].reduce((a, b) => a + b)));
      const color = truth === said ? "--positive" : "--negative";
      return h("td", { style: `background: color-mix(in srgb, var(${color}) ${count ? 10 + share : 0}%, var(--paper))` }, count);
    };
    const name = (text, scope) => h("th", { scope, title: text }, h("span", {}, text));
    return h("table", { class: classes.length > 5 ? "confusion dense" : "confusion" },
      h("caption", {}, "true class down, predicted across"),
      h("tr", {}, h("td"), classes.map((text) => name(text, "col"))),
      counts.map((row, truth) => h("tr", {}, name(classes[truth], "row"), row.map((count, said) => cell(count, truth, said)))),
    );
  }

  const drawFigure = whenChanged((kind, axes, legend, classes, counts) => {
    if (!axes) return refill(figure, kind && confusion(classes, counts));
    const square = h("div", { class: "square", role: "img", "aria-label": `${axes[1][0]} against ${axes[0][0]}` },
      kind === "plane" && surface, dots, marker);
    refill(figure, h("div", { class: "chart" }, axis("up", axes[1]), square, axis("across", axes[0])),
      legend && h("div", { class: "swatches" }, legend.map(swatch)));
  });

  const drawFindings = whenChanged((diagnosis, stalled) => refill(findings,
    diagnosis ? h("div", { class: "diagnosis", role: "status" },
      h("h3", {}, stalled ? "Learning has stalled" : "Diagnosis"),
      diagnosis.map(({ message, remedy }) => h("p", {}, message, remedy && h("span", {}, remedy))),
    ) : app.kind !== "replay" && button("Diagnose", () => app.send({ do: "diagnose" }), { class: "link", title: "Look for neurons in trouble" }),
  ));

  const drawStops = whenChanged((names) => refill(stops, names.map((name, index) =>
    h("li", {}, h("span", {}, name), button("×", () => app.send({ do: "clear_breakpoint", index }), { "aria-label": `Clear: ${name}` })))));
  const drawEdits = whenChanged((names) => refill(edits, names.map((name) => h("li", {}, name))));

  function show({ results, row, theme, breakpoints, ...frame }) {
    drawStops(breakpoints);
    drawEdits(frame.edits);
    if (!results) return;
    const chart = results.chart ?? {};
    title.textContent = `${TITLES[chart.kind] ?? TITLES.confusion} ${results.target}`;
    drawFigure(chart.kind, chart.axes, chart.legend, chart.classes, chart.counts);
    if (chart.surface) paintCells(surface, chart.surface.cells, chart.surface.palette);
    if (chart.points) drawPoints(chart.points, chart.kind === "scatter", theme.colors);
    marker.hidden = !row?.at;
    if (row?.at) marker.style = `left: ${100 * row.at[0]}%; bottom: ${100 * row.at[1]}%`;
    refill(scores, results.scores.map(([on, value, rows]) =>
      h("p", { class: "score", title: `on ${rows.toLocaleString("en")} rows` }, `${on} ${results.metric} `, h("b", {}, value))));
    drawFindings(results.diagnosis, results.stalled);
  }

  const loss = textBox(async (value) => {
    if (value && !(await app.send({ do: "break_on_loss", value })).error) loss.value = "";
  }, { inputmode: "decimal", placeholder: "0.01" });
  const lists = h("div", { class: "lists" },
    app.kind !== "replay" && h("div", {}, h("h3", {}, "Breakpoints"), stops, field("Stop at a loss below", loss, { class: "field inline" })),
    h("div", { class: "edited" }, h("h3", {}, "Latest edits"), edits),
  );
  const node = h("section", { class: "results", "aria-label": "Results" }, h("div", {}, title, figure), h("div", {}, scores, findings, lists));
  return { node, show };
}

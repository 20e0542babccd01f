// Why it does not learn, and a button for each remedy that helped a copy.

import { button, closer, h, refill, whenChanged } from "./dom.js";

export function makeDiagnosis(app) {
  const node = h("section", { class: "card diagnosis", "aria-label": "Diagnosis", role: "status", hidden: true });
  const draw = whenChanged((found) => {
    node.hidden = !found;
    if (!found) return;
    refill(node,
      h("h2", {}, "Diagnosis", closer("Close the diagnosis", () => app.send({ do: "dismiss" }))),
      found.findings.map((text) => h("p", {}, text)),
      h("p", { class: "note" }, found.summary),
      found.remedies.length > 0 && h("h3", {}, "These helped a copy, best first"),
      found.remedies.map(([label, share], index) =>
        button([h("span", {}, label), h("small", {}, `explains ${share}`)], () => app.move({ do: "remedy", index }), { class: "remedy" })),
    );
    node.scrollIntoView({ block: "nearest" });
  });
  return { node, show: ({ health }) => draw(health?.diagnosis) };
}

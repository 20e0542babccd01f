// Parse a flowchart with Mermaid, and print its nodes' text and its edges as JSON.
// Usage: node parse_mermaid.mjs NODE_MODULES FILE
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [modules, file] = process.argv.slice(2);
const require = createRequire(`${modules}/`);
globalThis.window = new (require("jsdom").JSDOM)("").window;
globalThis.document = window.document;
const mermaid = (await import(pathToFileURL(`${modules}/mermaid/dist/mermaid.esm.min.mjs`))).default;

const source = readFileSync(file, "utf8");
await mermaid.parse(source);
const { db } = await mermaid.mermaidAPI.getDiagramFromText(source);

const names = {};
for (const [id, { text }] of db.getVertices()) {
  const label = document.createElement("div");
  // Mermaid holds entity codes in these placeholders until it draws.
  label.innerHTML = text.replaceAll("ﬂ°°", "&#").replaceAll("¶ß", ";").split(/<br\/?>/)[0];
  names[id] = label.textContent;
}
const edges = db.getEdges().map(({ start, end }) => [names[start], names[end]]);
console.log(JSON.stringify({ names: Object.values(names), edges }));

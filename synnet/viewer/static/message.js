// The line for messages. It has a place of its own, so it covers nothing.

import { closer, h, menuOf, refill } from "./dom.js";

export function makeMessage(app) {
  const node = h("div", { class: "message" });
  const bold = (text) => h("b", {}, text);
  const hint = h("span", {}, bold("Play"), " lets it learn. ", bold("Step"), " shows one neuron’s arithmetic.",
    app.kind !== "replay" && h("span", { class: "roomy" }, " Click a neuron or a line to change it. Drag along the curve to go back."));

  app.say = (text, type = "notice", control = null) => {
    if (!text && node.contains(hint)) return;
    node.className = text ? `message ${type}` : "message";
    const words = h("span", { role: type === "error" ? "alert" : "status" }, text);
    refill(node, text ? [words, control, closer("Dismiss", () => app.say(""))] : hint);
  };

  // A command failed for want of one option. Ask for it, and send the command again.
  app.question = (text, { option, label, values }, command, upload) =>
    app.say(text, "error", menuOf(label, values, (i) => app.move({ ...command, [option]: values[i] }, upload)));

  app.say("");
  return { node, show() {} };
}

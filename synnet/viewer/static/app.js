// The page: it sends commands through `ask`, one at a time, and shows each frame that comes back.

import { button, bytesOf, h, refill } from "./dom.js";
import { makeControls } from "./controls.js";
import { makeInspector } from "./inspector.js";
import { makeResults } from "./results.js";
import { makeSetup } from "./setup.js";
import { makeStage } from "./stage.js";
import { makeTimeline } from "./timeline.js";
import { makeWorking } from "./working.js";

const IDLE = 200; // milliseconds before the slow parts of a frame are asked for
const PATIENCE = 400; // before a wait is shown

export function mount(host, { ask, sheet, kind, dark, maxUpload, onTheme }) {
  const app = { kind, maxUpload, theme: dark ? "dark" : "light", frame: null, version: null };
  const root = (app.root = h("div", { class: `app ${kind} ${app.theme}`, tabindex: "-1" }));
  const message = h("div", { class: "message", hidden: true });
  const lost = h("div", { class: "lost", role: "alert", hidden: true },
    "The connection to Python is lost. If synnet view has stopped, start it again and open its new address.");
  const queue = [];
  let idle;

  app.say = (text, type = "notice", control = null) => {
    message.hidden = !text;
    message.className = `message ${type}`;
    const words = h("span", { role: type === "error" ? "alert" : "status" }, text);
    refill(message, words, control, button("×", () => app.say(""), { "aria-label": "Dismiss" }));
  };

  // A held key or a drag makes commands faster than they can run, so only the latest one waits.
  app.send = (command, upload) =>
    new Promise((resolve) => {
      const last = queue.length > 1 && queue.at(-1);
      if (last && last.command.do === command.do && (command.do === "seek" || queue.length > 20)) {
        queue.pop().resolve({});
      }
      queue.push({ command, upload, resolve });
      if (queue.length === 1) drain();
    });

  async function drain() {
    while (queue.length) {
      const { command, upload, resolve } = queue[0];
      const slow = setTimeout(() => root.classList.add("waiting"), PATIENCE);
      const reply = await ask({ ...command, theme: app.theme }, upload).catch(() => null);
      clearTimeout(slow);
      root.classList.remove("waiting");
      lost.hidden = reply !== null;
      try {
        if (reply) app.receive(reply, !["look", "ping", "play", "pause"].includes(command.do));
      } catch (error) { // or the queue would never move again
        reportError(error);
        app.say(`The page could not show this: ${error.message}`, "error");
      }
      queue.shift();
      resolve(reply ?? { stop: true });
    }
  }

  app.receive = (reply, fresh = false) => {
    if (reply.error) app.say(reply.error, "error");
    else if (reply.notice || fresh) app.say(reply.notice ?? "");
    if (reply.file) save(reply.file);
    if (!reply.frame) return;
    Object.assign(app, { frame: reply.frame, version: reply.version });
    show(reply.frame);
    clearTimeout(idle);
    if (reply.frame.stale) idle = setTimeout(app.refresh, IDLE);
  };

  app.refresh = () => queue.length || app.playing || app.send({ do: "look" });

  app.setTheme = (theme) => {
    app.theme = theme;
    onTheme?.(theme);
    app.send({ do: "look" });
  };

  function show(frame) {
    root.classList.remove("light", "dark");
    root.classList.add(frame.theme.name);
    for (const [name, color] of Object.entries(frame.theme.colors)) root.style.setProperty(`--${name}`, color);
    for (const part of parts) part.show(frame);
    root.dataset.position = frame.position;
  }

  const parts = [makeSetup, makeStage, makeResults, makeInspector, makeWorking, makeControls, makeTimeline]
    .map((make) => make(app));
  const [setup, stage, results, inspector, working, controls, timeline] = parts.map((part) => part.node);
  const side = h("div", { class: "side" }, inspector, working);
  root.append(setup, lost, h("main", {}, stage, side, results), h("footer", {}, message, controls, timeline));

  // The shadow root keeps this page's styles and a notebook's apart.
  host.attachShadow({ mode: "open" }).append(h("style", {}, sheet), h("div", { class: "frame" }, root));
  (kind === "widget" ? root : document).addEventListener("keydown", (event) => app.onKey(event));
  return app;
}

// Mount on a page of its own, in the theme last chosen there, or else the system's.
export function mountPage(options) {
  const chosen = history.state?.theme;
  return mount(document.getElementById("synnet"), {
    sheet: document.getElementById("sheet").content.textContent,
    dark: chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches,
    onTheme: (theme) => history.replaceState({ theme }, ""),
    ...options,
  });
}

function save({ name, base64 }) {
  const href = URL.createObjectURL(new Blob([bytesOf(base64)]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

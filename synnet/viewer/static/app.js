// The page: it sends commands through `ask`, one at a time, and shows each frame that comes back.

import { bytesOf, h } from "./dom.js";
import { makeControls } from "./controls.js";
import { makeHeader } from "./header.js";
import { makeMessage } from "./message.js";
import { makeResults } from "./results.js";
import { makeSide } from "./side.js";
import { makeStage } from "./stage.js";
import { makeTimeline } from "./timeline.js";

const IDLE = 200; // milliseconds before the slow parts of a frame are asked for
const PATIENCE = 400; // before a wait is shown
const UNASKED = ["look", "ping", "play", "pause"]; // these leave a message where it is

export function mount(host, { ask, sheet, kind, dark, maxUpload, onTheme, onFrame, extras = {} }) {
  // `extras` has what one kind of page does differently: its own `tabs` and `aboutInstall`.
  const app = { kind, maxUpload, extras, theme: dark ? "dark" : "light", frame: null, version: null };
  const root = (app.root = h("div", { class: `app ${kind} ${app.theme}`, tabindex: "-1" }));
  const lost = h("div", { class: "lost", role: "alert", hidden: true },
    "The connection to Python is lost. If synnet view has stopped, start it again and open the address that it prints.");
  const queue = [];
  let idle;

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
        if (reply) app.receive(reply, command, upload);
        if (!reply?.frame && app.frame && !UNASKED.includes(command.do)) show(app.frame); // it was not done
      } catch (error) { // or the queue would never move again
        reportError(error);
        app.say(`The page could not show this: ${error.message}`, "error");
      }
      queue.shift();
      resolve(reply ?? { stop: true });
      if (reply?.more && !queue.some(({ command }) => command.do === "resume")) setTimeout(goOn, 0, reply.version);
    }
  }

  const goOn = (version) => app.version === version && app.send({ do: "resume" });

  app.receive = (reply, command = { do: "look" }, upload = undefined) => {
    const elsewhere = kind === "live" && command.do === "look" && reply.frame && reply.version !== app.version;
    if (reply.question) app.question(reply.error, reply.question, command, upload);
    else if (reply.error) app.say(reply.error, "error");
    else if (reply.notice || elsewhere || !UNASKED.includes(command.do)) app.say(reply.notice ?? "");
    if (reply.file) save(reply.file);
    if (!reply.frame) return;
    Object.assign(app, { frame: reply.frame, version: reply.version });
    show(reply.frame);
    onFrame?.(reply.frame);
    clearTimeout(idle);
    if (reply.frame.stale) idle = setTimeout(app.refresh, IDLE);
  };

  app.refresh = () => (queue.length || app.playing ? undefined : app.send({ do: "look" }));

  app.follow = (link) => app.move({ do: "follow" }, new Blob([link]));

  app.setTheme = (theme) => {
    app.theme = theme;
    onTheme?.(theme);
    app.send({ do: "look" });
  };

  // Give one panel all the room, or give it back.
  app.enlarge = (panel) => {
    const before = root.querySelector(".large");
    before?.classList.remove("large");
    if (panel !== before) panel?.classList.add("large");
    root.classList.toggle("enlarged", Boolean(root.querySelector(".large")));
    root.classList.toggle("curve-only", Boolean(root.querySelector(".timeline.large")));
    for (const each of root.querySelectorAll(".enlarge")) each.ariaPressed = Boolean(each.closest(".large"));
    if (kind !== "widget") return;
    if (root.querySelector(".large")) root.requestFullscreen().catch(() => {}); // a frame may forbid it
    else if (root.matches(":fullscreen")) document.exitFullscreen();
  };
  root.addEventListener("fullscreenchange", () => root.matches(":fullscreen") || app.enlarge(null));

  function show(frame) {
    root.classList.toggle("light", frame.theme.name === "light");
    root.classList.toggle("dark", frame.theme.name === "dark");
    for (const [name, color] of Object.entries(frame.theme.colors)) root.style.setProperty(`--${name}`, color);
    for (const part of parts) part.show(frame);
    root.dataset.position = frame.position;
    root.toggleAttribute("data-stale", Boolean(frame.stale));
  }

  const parts = [makeMessage, makeHeader, makeSide, makeResults, makeControls, makeTimeline, makeStage]
    .map((make) => make(app));
  const [message, header, side, results, controls, timeline, stage] = parts.map((part) => part.node);
  root.append(header, lost, h("main", {}, side, stage, results), message, h("footer", {}, controls, timeline));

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
    onTheme: (theme) => history.replaceState({ ...history.state, theme }, ""),
    ...options,
  });
}

function save({ name, base64 }) {
  const href = URL.createObjectURL(new Blob([bytesOf(base64)]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The page of `synnet site`: commands go to Python in a worker, and no request leaves the site.

import { followLinks, showAddress } from "./address.js";
import { mountPage } from "./app.js";
import { button, h, recorded } from "./dom.js";
import { startPython } from "./site_python.js";
import { makeRule } from "./site_rule.js";

const PATIENCE = 1500; // milliseconds before a command can be stopped
const STOPPED = "stopped";
const NO_SERVER = "A browser runs Python only from a web server. In this page’s folder, run: python3 -m http.server";

const site = await recorded();
let python, started, rule, isReady = false, hasRunCode = false;
let afterStop; // the reply to commands that were waiting, which might loop as well

const aboutInstall = (what) => h("p", { class: "note install" }, `${what} need the full synnet. Download `,
  h("a", { href: `${site.synnet}/${site.wheel}`, download: true }, "its package"), ", and run ",
  h("code", {}, `pip install ${site.wheel}`));

// While Python starts or works, this stands in the place of the messages.
const words = h("span", { role: "status" });
const stop = button("Stop", () => python.stop(STOPPED));
const busy = h("div", { class: "message notice busy", hidden: true }, h("progress", { "aria-label": "Working" }), words, stop);

function showBusy(text, canStop = false) {
  words.textContent = text;
  busy.hidden = !text;
  stop.hidden = !canStop;
}

async function start(text) {
  showBusy(text);
  isReady = false;
  try {
    python = startPython(site);
    await python.ready;
    isReady = true;
  } finally {
    showBusy("");
  }
}

// Python's memory is gone with its worker, so a new one follows a link to the last moment.
async function recover(cause, theme) {
  const { address, rule: { setup } } = app.frame;
  await (started = start("Starting Python again…"));
  const reply = await python.ask({ do: "follow", theme }, new Blob([address || setup]));
  const what = cause.message === STOPPED ? "Python was stopped" : `Python crashed (${cause.message.slice(0, 200)})`;
  afterStop = { stop: true, notice: `${what}, and has started again with the built-in rule. Your text is kept.` };
  setTimeout(() => (afterStop = null));
  hasRunCode = false;
  return { ...reply, ...afterStop };
}

async function ask(command, upload) {
  if (afterStop) return afterStop;
  try {
    await started;
    hasRunCode ||= "text" in command;
    const doubt = hasRunCode ? " If your rule has an endless loop, stop it." : "";
    const slow = setTimeout(showBusy, PATIENCE, `Python is still working.${doubt}`, hasRunCode);
    const reply = await python.ask(command, upload).finally(() => clearTimeout(slow)).catch((cause) => recover(cause, command.theme));
    showBusy("");
    rule.hear(command, reply);
    return reply;
  } catch (error) {
    if (location.protocol === "file:") return { stop: true, error: NO_SERVER };
    return { stop: true, error: `Python could not start, so reload the page. The cause: ${error.message}` };
  }
}

const app = mountPage({
  ask,
  kind: "site",
  sheet: document.getElementById("sheet").content.textContent + site.sheet,
  maxUpload: 0,
  onFrame: (frame) => isReady && showAddress(frame), // until then, the address is the visitor's link
  extras: { aboutInstall, tabs: (app) => ({ Rule: (rule = makeRule(app, site.starters)) }) },
});
app.root.querySelector(".message").before(busy);
app.receive(site.first[app.theme]);
started = start(`Python is starting${location.hash ? ", to open your link" : ""}. A first visit loads about 12 MB.`);
await followLinks(app, false);

// Only now, or the same files would be loaded twice at once. A host without HTTPS has no such worker.
if (isReady) navigator.serviceWorker?.register(site.offline).catch(() => {}); // or the browser stores nothing

// The bar on top: the three settings that matter most, Undo, the downloads and the theme.

import { button, h, icon, refill, whenChanged } from "./dom.js";
import { makeFields } from "./fields.js";

const HALF_MOON = "M8 1a7 7 0 100 14A7 7 0 008 1zm0 1.5v11a5.5 5.5 0 010-11z";
const DOWN = "M7 1h2v7l2.5-2.5L13 7l-5 5-5-5 1.5-1.5L7 8zM2 13h12v2H2z";

export function makeHeader(app) {
  const fields = makeFields(app, ["rate", "gate", "optimizer"]);
  const again = button("Start over", () => app.move({ do: "restart" }), { title: "A new run with these settings" });
  const undo = button("Undo", () => app.move({ do: "undo" }), { title: "The last edit or new start (Ctrl+Z)" });
  const redo = button("Redo", () => app.move({ do: "redo" }), { title: "Return to the run that Undo left" });

  const download = (kind) => () => {
    menu.open = false;
    app.send({ do: "download", kind });
  };
  const drawFiles = whenChanged((labels) => refill(menu.lastChild,
    copy, Object.entries(labels).map(([kind, label]) => button(label, download(kind))), app.extras.aboutInstall?.("PNG, PDF and GIF files")));
  const copy = button("Copy a link to this moment", async () => {
    menu.open = false;
    const { frame } = await app.move({ do: "look" });
    const link = `${location.origin}${location.pathname}#${frame.address}`;
    await navigator.clipboard.writeText(link).then(() => app.say("The link is copied."), () => app.say(link));
  });
  const menu = h("details", {
    class: "menu",
    onfocusout: (event) => event.relatedTarget && !menu.contains(event.relatedTarget) && event.relatedTarget !== app.root && (menu.open = false),
    onkeydown: (event) => event.key === "Escape" && (menu.open = false),
  }, h("summary", { "aria-label": "Download" }, icon(DOWN), h("span", { class: "roomy" }, "Download")), h("div"));
  app.root.addEventListener("pointerdown", (event) => menu.contains(event.target) || (menu.open = false));
  const theme = button(icon(HALF_MOON), () => app.setTheme(app.theme === "dark" ? "light" : "dark"),
    { "aria-label": "Light or dark", title: "Light or dark" });

  function show({ setup, downloads, can_undo, can_redo, address }) {
    if (!setup) return;
    fields.show(setup);
    again.hidden = !setup.data;
    drawFiles(downloads);
    copy.hidden = app.kind === "widget" || address === "";
    undo.disabled = !can_undo;
    redo.hidden = !can_redo;
  }

  const live = app.kind !== "replay";
  const node = h("header", {},
    h("h1", {}, "synnet"),
    live && h("div", { class: "quick" }, fields.nodes),
    h("div", { class: "actions" }, live && [again, undo, redo, menu], theme),
  );
  return { node, show };
}

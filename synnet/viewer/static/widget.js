// The notebook's widget: commands go to the kernel.

import { mount } from "./app.js";

function render({ model, el }) {
  const waiting = new Map(), name = Math.random();
  let count = 0;

  async function ask(command, file) {
    const buffers = file ? [await file.arrayBuffer()] : [];
    return new Promise((resolve) => {
      const id = `${name}-${count++}`; // one model can have several views
      waiting.set(id, resolve);
      model.send({ id, command }, undefined, buffers);
    });
  }

  function receive({ id, reply, changed }) {
    if (changed) app.refresh();
    waiting.get(id)?.(JSON.parse(reply));
    waiting.delete(id);
  }

  const host = el.appendChild(document.createElement("div"));
  host.dataset.lmSuppressShortcuts = "true"; // the keys are ours while the view has the focus
  host.addEventListener("keydown", (event) => event.stopPropagation());
  const { jpThemeLight, vscodeThemeKind } = document.body.dataset;
  const dark = jpThemeLight === "false" || vscodeThemeKind === "vscode-dark";
  // Jupyter's server drops the connection at a message of 10 MB.
  const app = mount(host, { ask, sheet: model.get("sheet"), kind: "widget", dark, maxUpload: 8e6 });
  model.on("msg:custom", receive);
  app.receive(JSON.parse(model.get("opening")));
  app.refresh();
  return () => {
    app.playing = false;
    model.off("msg:custom", receive);
  };
}

export default { render };

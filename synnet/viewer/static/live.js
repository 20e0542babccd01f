// The page of `synnet view`: commands go to the local server.

import { mountPage } from "./app.js";

const HEARTBEAT = 1500; // milliseconds
const token = new URLSearchParams(location.search).get("token");

async function ask(command, body) {
  const query = new URLSearchParams({ token, command: JSON.stringify(command) });
  const response = await fetch(`/?${query}`, { method: "POST", body });
  return response.json(); // a refusal is not JSON, and so counts as a lost connection
}

const app = mountPage({ ask, kind: "live", maxUpload: 100e6 });
await app.send({ do: "look" });

// This notices a lost connection, and what another tab has done.
for (;;) {
  await new Promise((wake) => setTimeout(wake, HEARTBEAT));
  if (document.hidden || app.playing) continue;
  const { version } = await app.send({ do: "ping" });
  if (version !== undefined && version !== app.version) app.refresh();
}

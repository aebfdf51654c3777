// Shows the screen that the address names, once the server has let us in.

import { get, post, request } from "./api.js";
import { build, showScreen, showTrouble } from "./dom.js";
import { onSubmit } from "./forms.js";
import { showHome } from "./home.js";
import { showRun } from "./run.js";

async function start() {
  try {
    const options = await get("/options");
    const runId = location.pathname.match(/^\/runs\/([^/]+)/)?.[1];
    document.getElementById("sign-out").hidden = !options.has_token || Boolean(runId);
    await (runId ? showRun(runId, options) : showHome(options));
  } catch (error) {
    if (error.status === 401) showSignIn();
    else showTrouble(error);
  }
}

function showSignIn() {
  const form = build("sign-in");
  onSubmit(form, async () => {
    await post("/session", { token: form.elements.token.value });
    await start();
  });
  showScreen("Sign in", form);
  form.elements.token.focus();
}

document.getElementById("sign-out").addEventListener("click", () => {
  request("/session", { method: "DELETE" }).then(() => location.reload(), showTrouble);
});

start();

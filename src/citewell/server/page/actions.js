// The top bar of a run's page: downloads, what can be made from the run, and deleting it.

import { post, request } from "./api.js";
import { canChatAbout } from "./chat.js";
import { build, goToRun } from "./dom.js";
import { modelOf, onSubmit } from "./forms.js";
import { isFinished } from "./status.js";
import { formatName } from "./words.js";

const OWN_FORMATS = { brief: ["csv"], podcast: ["mp3"] };
const bar = document.getElementById("actions");

export function showActions(report, options) {
  bar.replaceChildren(build("run-actions"));
  const [followUp, downloads, more] = bar.querySelectorAll("[data-follow-up], .menu");
  followUp.hidden = !canChatAbout(report);
  followUp.addEventListener("click", () => document.querySelector(".chat textarea").focus());
  downloads.hidden = !isFinished(report);
  offerDownloads(downloads, report, options);
  offerMore(more.querySelector("form"), report, options);
}

function offerDownloads(menu, report, options) {
  const formats = [...options.formats, ...(OWN_FORMATS[report.kind] ?? [])];
  const buttons = formats.map((value) => {
    const button = build("download", { name: formatName(value), suffix: `.${value}` });
    return Object.assign(button, { value });
  });
  const form = menu.querySelector("form");
  form.prepend(...buttons);
  onSubmit(form, async (format) => {
    await download(report.id, format);
    menu.open = false;
  });
}

/** Fetched first, as a plain link would not show why the server refused. */
async function download(runId, format) {
  const response = await request(`/runs/${runId}/download/${format}`);
  const named = response.headers.get("Content-Disposition")?.match(/filename="([^"]+)"/);
  const link = document.createElement("a");
  link.download = named?.[1] ?? `${runId}.${format}`;
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function offerMore(form, report, options) {
  const canRetell = ["research", "brief"].includes(report.kind) && report.sections.length > 0;
  const retelling = { run: report.id, model: modelOf(report, options) };
  for (const button of form.querySelectorAll("button:not(.danger)")) button.hidden = !canRetell;
  onSubmit(form, async (action) => {
    if (action === "delete") await deleteRun(report.id);
    else if (action === "podcast") goToRun(await post("/podcasts", retelling));
    else goToRun(await post("/posts", { ...retelling, platform: action }));
  });
}

async function deleteRun(id) {
  if (!confirm("Delete this run, with its chat, audio and uploads?")) return;
  await request(`/runs/${id}`, { method: "DELETE" });
  location.assign("/");
}

document.addEventListener("click", ({ target }) => {
  for (const menu of bar.querySelectorAll("[open]")) menu.open = menu.contains(target);
});

bar.addEventListener("keydown", ({ key, target }) => {
  const menu = target.closest("[open]");
  if (key !== "Escape" || !menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// What stands above a podcast's script or a post: a player, or a button that copies.

import { get, post } from "./api.js";
import { build } from "./dom.js";
import { onSubmit, showProblem } from "./forms.js";

const POLL_MS = 1000;

export function podcastPlayer(report, options) {
  const form = build("player");
  const [audio, state, progress, record] = form.children;
  const path = `/runs/${report.id}/audio`;
  const states = {
    none: options.audio
      ? "The script is ready to be read in two voices."
      : "To record this script, the server needs the “audio” extra or a speech model.",
    recording: "Recording…",
    failed: "The recording failed.",
  };
  const check = () => get(path).then(show, (error) => showProblem(form, error));

  function show({ status, done, total, error }) {
    state.textContent = states[status] ?? "";
    audio.hidden = status !== "ready";
    progress.hidden = status !== "recording";
    record.hidden = !options.audio || !["none", "failed"].includes(status);
    showProblem(form, error && new Error(error));
    if (total) progress.value = done / total;
    if (status === "ready") audio.src = `/api/runs/${report.id}/download/mp3`;
    if (status === "recording") setTimeout(check, POLL_MS);
  }

  onSubmit(form, async () => show(await post(path)));
  check();
  return form;
}

export function postCopier(report) {
  const form = build("post");
  onSubmit(form, async () => {
    if (!navigator.clipboard)
      throw new Error("Your browser allows that only over HTTPS. Select the text instead.");
    await navigator.clipboard.writeText(report.post.text);
    form.querySelector("[role=status]").textContent = "Copied.";
  });
  return form;
}

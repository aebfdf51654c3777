// Follows an unfinished run through its work, its reviews and its stops.

import { get, post } from "./api.js";
import { build, showScreen } from "./dom.js";
import { onSubmit, showProblem } from "./forms.js";
import { reviewForm } from "./review.js";
import { isActive, isFinished } from "./status.js";
import { Timeline } from "./timeline.js";
import { kindName } from "./words.js";

const RETRY_MS = 2000;
const LONG_QUESTION = 140;
// Whoever sent a file knows it by its name alone.
const UPLOAD_FOLDER = /\S*[/\\]uploads[/\\][0-9a-f]{16}[/\\]/g;

/** Resolves when the run is finished. */
export async function watch(report) {
  const screen = build("live", { kind: kindName(report.kind), question: report.question });
  screen.querySelector(".title").classList.toggle("long", report.question.length > LONG_QUESTION);
  const slot = screen.querySelector("[data-slot=state]");
  const timeline = new Timeline(screen);
  const path = `/runs/${report.id}`;
  showScreen(report.question, screen);

  let run = report;
  while (true) {
    const working = workingForm(path, run);
    if (isActive(run)) slot.replaceChildren(working);
    run = await follow(path, timeline, working);
    if (isFinished(run)) return;
    run = await waitForUser(path, run, slot);
    scrollTo(0, 0);
  }
}

/** Shows a stopped run's review, or offers to resume it. Resolves to its entry once it goes on. */
async function waitForUser(path, run, slot) {
  const review = run.status === "awaiting_feedback" && (await get(path)).review;
  return new Promise((goOn) => {
    const send = async (route, body) => goOn(await steer(path, route, body, run.status));
    const form = review
      ? reviewForm(review, (text) => send("feedback", { text }))
      : stoppedForm(run, () => send("resume"));
    slot.replaceChildren(form);
    // Not its button, which a space meant to scroll the page would press.
    Object.assign(form, { tabIndex: -1 }).focus({ preventScroll: true });
  });
}

/** It is no fault if another tab, or the server at its restart, has moved the run on already. */
async function steer(path, route, body, shownStatus) {
  try {
    return await post(`${path}/${route}`, body);
  } catch (error) {
    const now = await get(path);
    if (now.status === shownStatus) throw error;
    return now;
  }
}

/** Shows the run's events as they come. Resolves to its entry when it stops. */
async function follow(path, timeline, working) {
  while (true) {
    // A browser has six connections to a server, so streams in hidden tabs would block the rest.
    while (document.hidden) await new Promise(onVisibilityChange);
    const entry = await stream(path, timeline, working);
    if (entry) return entry;
    if (document.hidden) continue;
    showProblem(working, new Error("The server cannot be reached. Trying again…"));
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    // An EventSource does not say why it failed. This throws for a deleted run or a lost session.
    await get(path).catch((error) => {
      if (error.status >= 400 && error.status < 500) throw error;
    });
  }
}

/** Resolves to the run's entry at the stream's end, or to null if it breaks off or is hidden. */
function stream(path, timeline, working) {
  const events = new EventSource(`/api${path}/events?after=${timeline.lastId}`);
  return new Promise((resolve) => {
    events.onopen = () => showProblem(working, null);
    events.onmessage = ({ data, lastEventId }) => {
      const event = JSON.parse(data);
      timeline.add(event, lastEventId);
      if (["status", "progress"].includes(event.kind)) showDoing(working, event);
      if (event.kind === "query") showDoing(working, { message: "Searching" });
      if (event.kind === "source") showDoing(working, { message: "Weighing the evidence" });
    };
    events.addEventListener("end", ({ data }) => resolve(JSON.parse(data)));
    events.onerror = () => resolve(null);
    onVisibilityChange(() => resolve(null));
  }).finally(() => events.close());
}

function onVisibilityChange(action) {
  document.addEventListener("visibilitychange", action, { once: true });
}

function workingForm(path, run) {
  const form = build("working");
  showDoing(form, { message: run.status === "queued" ? "Waiting to start" : "Working" });
  onSubmit(form, () => post(`${path}/cancel`));
  return form;
}

function showDoing(form, { message, done, total }) {
  const [doing, progress] = form.querySelectorAll(".doing, progress");
  if (doing.textContent !== message) doing.textContent = message;
  if (total && done < total) progress.value = done / total;
  else progress.removeAttribute("value");
}

function stoppedForm({ status, error }, resume) {
  const isCancelled = error === "Cancelled.";
  const title =
    status === "failed"
      ? "This run failed"
      : `This run was ${isCancelled ? "cancelled" : "interrupted"}`;
  const detail = isCancelled ? "" : error?.replace(UPLOAD_FOLDER, "");
  const form = build("stopped", { title, detail });
  onSubmit(form, resume);
  return form;
}

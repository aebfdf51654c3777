// A run's page: its progress until it is finished, and then its report.

import { showActions } from "./actions.js";
import { get, request } from "./api.js";
import { canChatAbout, chatAbout } from "./chat.js";
import { fromServer, showScreen } from "./dom.js";
import { relatedRuns } from "./history.js";
import { watch } from "./live.js";
import { podcastPlayer, postCopier } from "./retelling.js";
import { isFinished } from "./status.js";

export async function showRun(id, options) {
  let report = await get(`/runs/${id}`);
  if (!isFinished(report)) {
    showActions(report, options);
    await watch(report);
    report = await get(`/runs/${id}`);
    scrollTo(0, 0);
  }
  await showReport(report, options);
}

async function showReport(report, options) {
  const [view, related, chat] = await Promise.all([
    request(`/runs/${report.id}/view`)
      .then((response) => response.text())
      .then(fromServer),
    relatedRuns(report.id),
    canChatAbout(report) ? chatAbout(report, options) : "",
  ]);
  const masthead = view.querySelector(".masthead");
  if (report.parent) masthead.querySelector(".kicker").append(linkToParent(report.parent));
  if (report.podcast) masthead.after(podcastPlayer(report, options));
  if (report.post) masthead.after(postCopier(report));
  showScreen(report.question, view, chat, related);
  showActions(report, options);
  // The browser looked for the address's anchor before the report was here.
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

function linkToParent(id) {
  const link = document.createElement("a");
  return Object.assign(link, { href: `/runs/${id}`, textContent: "From an earlier run" });
}

// Lists of runs: the history with its search, and the runs related to one.

import { get } from "./api.js";
import { build } from "./dom.js";
import { isActive } from "./status.js";
import { kindName, statusName, when } from "./words.js";

const PAGE = 20;
const TYPING_PAUSE_MS = 150;
const REFRESH_MS = 3000;

export function showHistory(section) {
  const [search, list, empty, more] = section.querySelectorAll("input, ul, .empty, button");
  let pages = 1;
  let timer;
  let latest;
  let shown;

  const loadIn = (delay) => {
    clearTimeout(timer);
    timer = setTimeout(load, delay);
  };

  async function load() {
    const words = search.value.trim();
    const mine = (latest = fetchPages(words, pages));
    try {
      const { runs, total } = await mine;
      if (mine !== latest) return;
      // An unchanged list is left alone, so that a link in it keeps the focus.
      if (shown !== (shown = JSON.stringify(runs))) list.replaceChildren(...runs.map(entryRow));
      more.hidden = runs.length >= total;
      search.hidden = !total && !search.value && document.activeElement !== search;
      const nothing = words
        ? `No question has the words “${words}”.`
        : "Your runs will be kept here.";
      empty.textContent = total ? "" : nothing;
      if (runs.some(isActive)) loadIn(REFRESH_MS);
    } catch (error) {
      empty.textContent = error.message;
      loadIn(REFRESH_MS);
    }
  }

  search.addEventListener("input", () => {
    pages = 1;
    loadIn(TYPING_PAUSE_MS);
  });
  more.addEventListener("click", () => {
    pages += 1;
    load();
  });
  addEventListener("pageshow", (event) => event.persisted && load());
  load();
}

async function fetchPages(q, count) {
  const page = (_, index) =>
    get(`/runs?${new URLSearchParams({ q, limit: PAGE, offset: index * PAGE })}`);
  const pages = await Promise.all(Array.from({ length: count }, page));
  return { runs: pages.flatMap((one) => one.runs), total: pages[0].total };
}

/** What was made from this run. Resolves to nothing if that is none. */
export async function relatedRuns(runId) {
  const { runs } = await get(`/runs?parent=${runId}`);
  const related = runs.filter((run) => run.kind !== "chat");
  if (!related.length) return "";
  const section = build("related");
  section.querySelector("ul").append(...related.map(entryRow));
  return section;
}

function entryRow(run) {
  const row = build("entry", {
    question: run.question,
    kind: kindName(run.kind),
    status: statusName(run.status),
    when: when(run.created_at),
  });
  row.dataset.status = run.status;
  row.querySelector("a").href = `/runs/${run.id}`;
  row.querySelector("time").dateTime = run.created_at;
  return row;
}

// The page's words for what the API names in codes.

const KINDS = { audit: "Audit", brief: "Brief", chat: "Answer" };
const STATUSES = { complete: "", awaiting_feedback: "Needs review", no_evidence: "No evidence" };
const FORMATS = {
  html: "Web page",
  pdf: "PDF",
  docx: "Word",
  md: "Markdown",
  json: "JSON",
  bib: "BibTeX",
  zip: "Bundle with sources",
  csv: "Table",
  mp3: "Audio",
};
const PROVIDERS = {
  ddgs: "Free search engines",
  arxiv: "arXiv",
  openalex: "OpenAlex",
  openai: "OpenAI",
  searxng: "SearXNG",
};

export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);
export const kindName = (kind) => KINDS[kind] ?? capitalised(kind);
export const statusName = (status) => STATUSES[status] ?? capitalised(status);
export const formatName = (format) => FORMATS[format] ?? format.toUpperCase();
export const providerName = (name) => PROVIDERS[name] ?? capitalised(name);
export const modelName = (model) => (model === "none" ? "None: quotes only" : model);
export const lastPart = (path) => path.split(/[/\\]/).findLast(Boolean) ?? path;

/** The time for today, and the date for any other day. */
export function when(timestamp) {
  const [then, now] = [new Date(timestamp), new Date()];
  if (then.toDateString() === now.toDateString()) {
    return then.toLocaleTimeString([], { timeStyle: "short" });
  }
  const year = then.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return then.toLocaleDateString([], { day: "numeric", month: "short", year });
}

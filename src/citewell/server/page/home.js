// The start page: a form for each kind of run, and the history.

import { ApiError, post } from "./api.js";
import { build, goToRun, showScreen } from "./dom.js";
import { fieldsOf, offerModels, onSubmit, submitOnEnter } from "./forms.js";
import { showHistory } from "./history.js";
import { pickReport, pickSources } from "./sources.js";
import { capitalised, providerName } from "./words.js";

export function showHome(options) {
  const home = build("home");
  const [research, audit, brief] = home.querySelectorAll("form");
  setUpSearching(research, "/runs", options);
  setUpSearching(brief, "/briefs", options);
  setUpAudit(audit, options);
  showScreen("", home);
  addEventListener("hashchange", () => showTab(home));
  showTab(home);
  showHistory(home.querySelector(".history"));
}

function showTab(home) {
  const forms = [...home.querySelectorAll("form")];
  const shown = forms.find((form) => `#${form.dataset.tab}` === location.hash) ?? forms[0];
  for (const form of forms) form.hidden = form !== shown;
  for (const tab of home.querySelectorAll(".tabs a")) {
    tab.ariaCurrent = tab.hash === `#${shown.dataset.tab}` ? "page" : null;
  }
  // On a phone, focus would raise the keyboard over the page.
  if (matchMedia("(hover: hover)").matches) shown.querySelector("textarea").focus();
}

function setUpSearching(form, path, options) {
  const { model, depth } = form.elements;
  offerModels(model, options);
  depth.append(...options.depths.map((name) => new Option(capitalised(name), name)));
  depth.value = "standard";
  const chosenSources = pickSources(form, options, { web: true });
  const chosenProviders = pickProviders(form.querySelector(".providers"), options);
  submitOnEnter(form.querySelector("textarea"));
  onSubmit(form, async () => {
    const body = { ...fieldsOf(form), sources: await chosenSources() };
    // The API would take no sources to mean the web, where this question was not meant to go.
    if (!body.web && !body.sources.length) throw new ApiError("Choose at least one source.");
    if (body.topic && body.model === "none" && !body.competitors) {
      throw new ApiError("Name the competitors, or choose a model to find them.", 0, "competitors");
    }
    if (body.web) body.providers = chosenProviders();
    goToRun(await post(path, body));
  });
}

/** Returns a function that gives the ticked providers, or none where the usual ones stand. */
function pickProviders(fieldset, options) {
  const boxes = options.providers.map((name) => {
    const label = build("provider", { name: providerName(name) });
    const defaultChecked = options.default_providers.includes(name);
    fieldset?.append(label);
    return Object.assign(label.querySelector("input"), { value: name, defaultChecked });
  });
  return () => {
    if (boxes.every((box) => box.checked === box.defaultChecked)) return [];
    const names = boxes.filter((box) => box.checked).map((box) => box.value);
    if (!names.length) throw new ApiError("Choose a search provider under “More options”.");
    return names;
  };
}

function setUpAudit(form, options) {
  offerModels(form.elements.model, options);
  const chosenSources = pickSources(form, options, { web: false });
  const chosenReport = pickReport(form, options);
  onSubmit(form, async () => {
    const { text, ...fields } = fieldsOf(form);
    const upload = await chosenReport();
    if (!upload && !text) throw new ApiError("Paste a report, or upload one.", 0, "text");
    const report = upload ? { upload } : { text };
    goToRun(await post("/audits", { ...fields, ...report, sources: await chosenSources() }));
  });
}

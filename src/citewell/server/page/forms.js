// What all forms share: reading their fields, waiting for the server and showing its refusals.

import { modelName } from "./words.js";

/** Runs `action(value of the pressed button)`, one at a time, and shows what goes wrong. */
export function onSubmit(form, action) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    showProblem(form, null);
    try {
      await action(event.submitter?.value);
    } catch (error) {
      showProblem(form, error);
    } finally {
      form.ariaBusy = "false";
    }
  });
}

export function showProblem(form, error) {
  form.querySelector(".problem").textContent = error?.message ?? "";
  form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  const input = error?.field && form.elements.namedItem(error.field);
  if (!input) return;
  input.ariaInvalid = "true";
  input.closest("details")?.setAttribute("open", "");
  input.focus();
}

/** Enter sends, unless it ends a word being composed. Shift+Enter makes a new line. */
export function submitOnEnter(textarea) {
  textarea.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    textarea.form.querySelector(".primary").click();
  });
}

/** The named fields that are filled in, typed as the API wants them. */
export function fieldsOf(form) {
  const filled = [...form.elements].filter((input) => input.name && input.value.trim());
  return Object.fromEntries(filled.map((input) => [input.name, valueOf(input)]));
}

function valueOf(input) {
  if (input.type === "checkbox") return input.checked;
  if (input.type === "number") return input.valueAsNumber;
  if (!("list" in input.dataset)) return input.value;
  return input.value
    .split(/[,，、]/)
    .map((item) => item.trim())
    .filter(Boolean);
}

export function offerModels(select, options) {
  select.append(...options.models.map((model) => new Option(modelName(model), model)));
  select.value = options.default_model;
}

/** What follows from a run uses its model, so that its sources go nowhere new unasked. */
export function modelOf(report, options) {
  return options.models.includes(report.model) ? report.model : "none";
}

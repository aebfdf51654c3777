// A run's review, as a form. What is changed in it becomes feedback: see docs/runs.md.

import { build } from "./dom.js";
import { onSubmit, submitOnEnter } from "./forms.js";

export function reviewForm(review, answer) {
  const isOfQueries = review.stage === "queries";
  const form = build("review", isOfQueries ? queryTexts(review.round) : SOURCE_TEXTS);
  const rows = isOfQueries ? review.queries.map(queryRow) : review.sources.map(sourceRow);
  form.querySelector("ul").append(...rows.map((row) => row.item));
  // Before the first round there is nothing to write from.
  form.querySelector("[value=write]").hidden = !isOfQueries || !review.sources.length;
  onSubmit(form, (button) => {
    const changes = button === "write" ? ["write"] : rows.map((row) => row.command());
    const commands = [...changes, form.elements.guidance.value.trim()].filter(Boolean);
    return answer(commands.join("\n") || "accept");
  });
  return form;
}

const SOURCE_TEXTS = {
  title: "Review the sources",
  hint: "Untick any that the report should not rest on.",
  accept: "Write the report",
};

function queryTexts(round) {
  const hint = "Reword a query, or untick it to leave it out.";
  return { title: `Review the queries for round ${round}`, hint, accept: "Search" };
}

function queryRow({ number, text, reason }) {
  const item = build("review-query", { reason });
  const [box, input] = item.children;
  box.ariaLabel = `Keep query ${number}`;
  Object.assign(input, { ariaLabel: `Query ${number}`, value: text });
  submitOnEnter(input);
  const command = () => {
    if (!box.checked || !input.value.trim()) return `drop ${number}`;
    // Both of these would end the command.
    return input.value === text ? "" : `edit ${number} ${input.value.replace(/[;\n]/g, " ")}`;
  };
  return { item, command };
}

function sourceRow(source) {
  const item = build("review-source", source);
  const box = item.querySelector("input");
  box.ariaLabel = `Keep ${source.title}`;
  return { item, command: () => (box.checked ? "" : `drop ${source.id}`) };
}

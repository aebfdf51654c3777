// Follow-up questions about a report: answered from its sources, or researched further.

import { get, post } from "./api.js";
import { build, fromServer, goToRun } from "./dom.js";
import { modelOf, offerModels, onSubmit, submitOnEnter } from "./forms.js";
import { isFinished } from "./status.js";

export function canChatAbout(report) {
  const hasText = report.sources.some((source) => source.snapshot_id);
  return hasText && isFinished(report) && ["research", "brief", "audit"].includes(report.kind);
}

export async function chatAbout(report, options) {
  const path = `/runs/${report.id}`;
  const chat = build("chat");
  const [turns, form] = chat.querySelectorAll(".turns, form");
  const { message, model } = form.elements;
  offerModels(model, options);
  model.value = modelOf(report, options);
  submitOnEnter(message);
  form.querySelector("[value=deepen]").hidden = report.kind !== "research";
  onSubmit(form, async (action) => {
    const feedback = { text: message.value, model: model.value };
    if (action === "deepen") goToRun(await post(`${path}/feedback`, feedback));
    else await ask(path, turns, message, model.value);
  });
  try {
    turns.append(...(await get(`${path}/chat`)).turns.map((turn) => fromServer(turn.view)));
  } catch (error) {
    // The report is worth showing without its chat.
    form.querySelector(".problem").textContent = error.message;
  }
  return chat;
}

async function ask(path, turns, input, model) {
  const message = input.value;
  const pending = turns.appendChild(build("pending-turn", { message }));
  input.value = "";
  input.form.scrollIntoView({ block: "nearest" });
  try {
    const turn = await post(`${path}/chat`, { message, model });
    pending.before(fromServer(turn.view));
    input.form.scrollIntoView({ block: "nearest" });
    pending.previousElementSibling.scrollIntoView({ block: "nearest" });
  } catch (error) {
    input.value ||= message;
    throw error;
  } finally {
    pending.remove();
  }
}

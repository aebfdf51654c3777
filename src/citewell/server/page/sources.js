// Choosing what a run may read. Each source is a chip that can be ticked off again.

import { upload } from "./api.js";
import { build } from "./dom.js";
import { showProblem } from "./forms.js";
import { lastPart } from "./words.js";

/** Adds the picker to a form. Returns a function that resolves to the API's `sources`. */
export function pickSources(form, options, { web }) {
  const picker = build("sources");
  const files = picker.querySelector("[type=file]");
  const address = picker.querySelector(".address");
  const chips = [];
  const add = (chip) => {
    chips.push(chip);
    files.parentElement.before(chip.label);
  };
  const addAddress = () => {
    const typed = address.value.trim();
    if (typed) add(chipFor(typed.replace(/^https?:\/\/(www\.)?/, ""), typed));
    address.value = "";
  };
  const addFiles = (list) => [...list].forEach((file) => add(uploadChip(form, file, options)));

  for (const folder of options.folders) add(chipFor(lastPart(folder), folder));
  picker.querySelector("[name=web]").checked = !options.folders.length;
  if (!web) picker.querySelector("[data-web]").remove();
  onFiles(files, addFiles);
  if (web) onDrop(form, addFiles);
  address.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    addAddress();
  });
  form.querySelector("[data-slot=sources]").replaceWith(picker);
  return () => {
    addAddress();
    return Promise.all(chips.filter((chip) => chip.box.checked).map((chip) => chip.value));
  };
}

/** Lets a file stand in for an audit's pasted text. Returns a function that resolves to its id. */
export function pickReport(form, options) {
  const input = form.querySelector("[data-report]");
  let chip;
  const choose = ([file]) => {
    chip?.label.remove();
    chip = uploadChip(form, file, options);
    input.parentElement.before(chip.label);
  };
  onFiles(input, choose);
  onDrop(form, choose);
  return () => (chip?.box.checked ? chip.value : undefined);
}

function chipFor(name, value) {
  const label = build("chip", { name });
  label.title = typeof value === "string" ? value : name;
  return { label, value, box: label.querySelector("input") };
}

function uploadChip(form, file, options) {
  const chip = chipFor(file.name, upload(file, options.limits.upload_bytes));
  chip.label.ariaBusy = "true";
  showProblem(form, null);
  chip.value.then(
    () => (chip.label.ariaBusy = "false"),
    (error) => {
      chip.box.checked = false;
      chip.label.remove();
      showProblem(form, error);
    },
  );
  return chip;
}

function onFiles(input, take) {
  input.addEventListener("change", () => {
    if (input.files.length) take(input.files);
    input.value = "";
  });
}

function onDrop(form, take) {
  form.addEventListener("dragover", (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
  form.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    take(event.dataTransfer.files);
  });
}

// Filling in the templates of index.html.

/** A copy of a template's element, with `texts[name]` in each element marked data-text="name". */
export function build(id, texts = {}) {
  const copy = document.importNode(document.getElementById(id).content, true);
  for (const slot of copy.querySelectorAll("[data-text]")) {
    slot.textContent = texts[slot.dataset.text] ?? "";
  }
  return copy.childElementCount === 1 ? copy.firstElementChild : copy;
}

/** Only for the report view, which the server has rendered with all outside text escaped. */
export function fromServer(html) {
  return document.createRange().createContextualFragment(html);
}

export function showScreen(title, ...parts) {
  document.title = title ? `${title.slice(0, 80)} · Citewell` : "Citewell";
  document.getElementById("screen").replaceChildren(...parts);
}

export function showTrouble(error) {
  const title = error.status === 404 ? "Nothing is here" : "That did not work";
  const trouble = build("trouble", { title, detail: error.message });
  const again = trouble.querySelector("button");
  again.hidden = error.status === 404;
  again.addEventListener("click", () => location.reload());
  showScreen(title, trouble);
}

export function goToRun(entry) {
  location.assign(`/runs/${entry.id}`);
}

// The evidence pane: docked beside the text where the style sheet finds room, else in a sheet.

import { copyQuote } from "./copy.js";

export class Pane {
  #dock;
  #sheet;
  #pane;
  #body;

  /** `onLeave` is called when the reader is done with the pane, to take the focus back. */
  constructor(view, onLeave) {
    this.#dock = view.querySelector(".dock");
    this.#sheet = view.querySelector(".sheet");
    this.#pane = view.querySelector(".pane");
    this.#body = view.querySelector(".pane-body");
    this.#sheet.addEventListener("click", ({ target }) => {
      if (target === this.#sheet || target.closest(".close")) this.#sheet.close();
    });
    this.#sheet.addEventListener("close", () => {
      this.#dock.append(this.#pane);
      onLeave();
    });
    this.#dock.addEventListener("keydown", ({ key }) => key === "Escape" && onLeave());
    this.#body.addEventListener(
      "click",
      ({ target }) => target.matches(".copy") && copyQuote(target),
    );
  }

  get isDocked() {
    return this.#dock.offsetParent !== null;
  }

  show(note, index, total) {
    const copy = note.cloneNode(true);
    copy.removeAttribute("id");
    this.#body.replaceChildren(copy);
    this.#pane.querySelector(".position").textContent = `${index + 1} of ${total}`;
    const [previous, next] = this.#pane.querySelectorAll("[data-step]");
    previous.setAttribute("aria-disabled", index === 0);
    next.setAttribute("aria-disabled", index === total - 1);
    this.#revealQuote();
  }

  open({ byKeyboard }) {
    if (!this.isDocked) {
      this.#sheet.append(this.#pane);
      this.#sheet.showModal();
      this.#revealQuote();
    }
    if (byKeyboard || this.#sheet.open) this.#pane.focus({ preventScroll: true });
  }

  /** Scrolls no further than it takes to show the first quote, so the verdict stays in sight. */
  #revealQuote() {
    const quote = this.#body.querySelector("mark");
    const margin = 48;
    const end = quote ? quote.offsetTop + quote.offsetHeight + margin - this.#body.clientHeight : 0;
    this.#body.scrollTop = Math.min(end, (quote?.offsetTop ?? 0) - margin);
  }
}

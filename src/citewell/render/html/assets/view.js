// <citewell-report>: choosing a sentence shows its evidence. Without this, marks link to endnotes.

import { Pane } from "./pane.js";

const STEP_KEYS = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };

class ReportView extends HTMLElement {
  #pane;
  #chosen;

  connectedCallback() {
    if (this.#pane || !this.querySelector(".claim")) return;
    this.#pane = new Pane(this, () => this.#focusMark());
    this.addEventListener("click", (event) => this.#onClick(event));
    this.addEventListener("keydown", (event) => this.#onKey(event));
    for (const filter of this.querySelectorAll("[data-filter]")) filter.disabled = false;
    // A docked pane should not stand empty. An answer in a chat has none.
    if (this.dataset.kind !== "chat") this.#choose(this.#firstToShow());
  }

  /** The claim that the address names, or else an audit's first problem, or else the first. */
  #firstToShow() {
    const named = [...this.querySelectorAll(".claim")].find(({ id }) => `#${id}` === location.hash);
    return named ?? this.querySelector(".body .claim.bad") ?? this.querySelector(".claim");
  }

  /** What "next" and "previous" go through: the chosen claim's part of the report, as filtered. */
  #tour() {
    const part = this.#chosen.closest(".body, .appendix");
    return [...part.querySelectorAll(part.matches(".filtered") ? ".picked, .chosen" : ".claim")];
  }

  #onClick(event) {
    const within = (selector) => event.target.closest(selector);
    if (within("[data-step]")) this.#step(Number(within("[data-step]").dataset.step));
    if (within("[data-filter]")) this.#filter(within("[data-filter]"));
    if (within('.jumps [href$="-trail"]')) this.querySelector(".trail details").open = true;
    if (within("[data-show]")) {
      event.preventDefault();
      this.#show(document.getElementById(within("[data-show]").hash.slice(1)));
      this.#pane.open({ byKeyboard: true });
    }
    // Dragging over words selects them, and should not also change the pane.
    if (within(".mark") || (within(".claim") && getSelection().isCollapsed)) {
      event.preventDefault();
      this.#choose(within(".claim"));
      const byKeyboard = event.detail === 0;
      this.#focusMark({ preventScroll: true, focusVisible: byKeyboard });
      this.#pane.open({ byKeyboard });
    }
  }

  #focusMark(options) {
    this.#chosen.querySelector(".mark").focus(options);
  }

  #onKey(event) {
    const step = STEP_KEYS[event.key];
    const isOnMark = event.target.matches(".mark");
    if (!step || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (!isOnMark && !this.#chosen) return;
    // Elsewhere the arrows scroll, as they always do.
    if (event.key.startsWith("Arrow") && !isOnMark) return;
    event.preventDefault();
    if (isOnMark) this.#choose(event.target.closest(".claim"));
    this.#step(step);
    if (isOnMark) this.#focusMark({ preventScroll: true });
  }

  #step(by) {
    const tour = this.#tour();
    const next = tour[tour.indexOf(this.#chosen) + by];
    if (next) this.#show(next);
  }

  #show(claim) {
    this.#choose(claim);
    claim.scrollIntoView({ block: this.#pane.isDocked ? "nearest" : "start" });
  }

  #filter(button) {
    const isOn = button.getAttribute("aria-pressed") === "false";
    for (const other of this.querySelectorAll("[data-filter]")) {
      other.setAttribute("aria-pressed", isOn && other === button);
    }
    const body = this.querySelector(".body");
    body.classList.toggle("filtered", isOn);
    for (const claim of body.querySelectorAll(".claim")) {
      claim.classList.toggle("picked", claim.dataset.standing === button.dataset.filter);
    }
    this.#choose(isOn ? body.querySelector(".picked") : this.#chosen);
  }

  #choose(claim) {
    this.#chosen?.classList.remove("chosen");
    this.#chosen?.querySelector(".mark").removeAttribute("aria-current");
    this.#chosen = claim;
    claim.classList.add("chosen");
    const mark = claim.querySelector(".mark");
    mark.setAttribute("aria-current", "true");
    const note = document.getElementById(mark.hash.slice(1));
    const tour = this.#tour();
    this.#pane.show(note, tour.indexOf(claim), tour.length);
  }
}

customElements.define("citewell-report", ReportView);

// <citewell-report>: choosing a sentence shows its evidence. Without this, marks link to endnotes.

import { Pane } from "./pane.js";

const STEP_KEYS = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };

class ReportView extends HTMLElement {
  #pane;
  #chosen;
  #claims;
  // The claims that "next" and "previous" go through: all, or those of the picked verdict.
  #tour;

  connectedCallback() {
    if (this.#claims) return;
    this.#claims = this.#tour = [...this.querySelectorAll(".claim")];
    if (!this.#claims.length) return;
    this.#pane = new Pane(this, () => this.#chosen.querySelector(".mark").focus());
    this.addEventListener("click", (event) => this.#onClick(event));
    this.addEventListener("keydown", (event) => this.#onKey(event));
    for (const filter of this.querySelectorAll("[data-filter]")) filter.disabled = false;
    if (this.#pane.isDocked) this.#choose(this.#firstToShow());
  }

  /** The claim that the address names, or else an audit's first problem, or else the first. */
  #firstToShow() {
    const named = this.#claims.find((claim) => `#${claim.id}` === location.hash);
    return named ?? this.querySelector(".body .claim.bad") ?? this.#claims[0];
  }

  #onClick(event) {
    const target = event.target.closest(".claim, [data-step], [data-filter], .jumps a");
    if (!target) return;
    if (target.dataset.step) this.#step(Number(target.dataset.step));
    else if (target.dataset.filter) this.#filter(target);
    else if (target.hash) this.querySelector(`${target.hash}.trail details`)?.setAttribute("open", "");
    // Dragging over words selects them, and should not also change the pane.
    else if (event.target.closest(".mark") || getSelection().isCollapsed) {
      event.preventDefault();
      this.#choose(target);
      const byKeyboard = event.detail === 0;
      if (!byKeyboard) target.querySelector(".mark").focus({ preventScroll: true });
      this.#pane.open(byKeyboard);
    }
  }

  #onKey(event) {
    const step = STEP_KEYS[event.key];
    const isOnMark = event.target.matches(".mark");
    if (!step || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // Elsewhere the arrows scroll, as they always do.
    if (event.key.startsWith("Arrow") && !isOnMark) return;
    event.preventDefault();
    if (isOnMark) this.#choose(event.target.closest(".claim"));
    this.#step(step);
    if (isOnMark) this.#chosen.querySelector(".mark").focus({ preventScroll: true });
  }

  #step(by) {
    const next = this.#tour[this.#tour.indexOf(this.#chosen) + by];
    if (!next) return;
    this.#choose(next);
    next.scrollIntoView({ block: this.#pane.isDocked ? "nearest" : "start" });
  }

  #filter(button) {
    const isOn = button.getAttribute("aria-pressed") === "false";
    for (const other of this.querySelectorAll("[data-filter]")) {
      other.setAttribute("aria-pressed", isOn && other === button);
    }
    const body = this.querySelector(".body");
    const picked = new Set(body.querySelectorAll(`[data-standing="${button.dataset.filter}"]`));
    body.classList.toggle("filtered", isOn);
    for (const claim of this.#claims) claim.classList.toggle("picked", picked.has(claim));
    this.#tour = isOn ? [...picked] : this.#claims;
    if (this.#pane.isDocked) this.#choose(isOn ? this.#tour[0] : this.#chosen);
  }

  #choose(claim) {
    this.#chosen?.classList.remove("chosen");
    this.#chosen?.querySelector(".mark").removeAttribute("aria-current");
    this.#chosen = claim;
    claim.classList.add("chosen");
    const mark = claim.querySelector(".mark");
    mark.setAttribute("aria-current", "true");
    const note = document.getElementById(mark.hash.slice(1));
    this.#pane.show(note, this.#tour.indexOf(claim), this.#tour.length);
  }
}

customElements.define("citewell-report", ReportView);

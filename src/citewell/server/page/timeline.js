// What a run has done so far: its rounds, queries and sources, and their counts.

import { build } from "./dom.js";

const LISTED = ["round", "query", "source", "remark", "notice"];

export class Timeline {
  /** The id of the last event that was shown, after which a new stream goes on. */
  lastId = 0;
  #counters;
  #list;
  #round;
  // A run that goes on after a stop tells its earlier steps again.
  #rounds = new Map();
  #seen = Object.fromEntries(LISTED.map((kind) => [kind, new Set()]));

  constructor(screen) {
    this.#counters = screen.querySelector(".counters");
    this.#list = screen.querySelector(".rounds");
  }

  add(event, id) {
    const { kind, message } = event;
    this.lastId = id;
    if (kind === "cost") this.#count("cost", message.match(/\$[\d.]+/)?.[0] ?? "Unknown");
    if (kind === "round") this.#enter(message);
    if (!this.#seen[kind] || this.#seen[kind].has(message)) return;
    this.#count(kind, this.#seen[kind].add(message).size);
    if (kind !== "round") this.#append(event);
  }

  /** A round reads: its queries, the sources that they found, and what was made of those. */
  #append(event) {
    const { kind } = event;
    if (!this.#round) this.#enter("Start");
    const found = this.#round.querySelector(".found");
    if (kind === "source") found.append(sourceItem(event));
    else if (kind === "query" || !found.children.length) found.before(build(kind, event));
    else this.#round.append(build(kind, event));
  }

  #enter(name) {
    if (!this.#rounds.has(name)) {
      this.#rounds.set(name, this.#list.appendChild(build("round", { message: name })));
    }
    this.#round = this.#rounds.get(name);
  }

  #count(name, value) {
    const counter = this.#counters.querySelector(`[data-count=${name}]`);
    if (!counter) return;
    counter.textContent = value;
    this.#counters.hidden = false;
  }
}

function sourceItem({ message, detail }) {
  const [, id, title] = message.match(/^(?:\[(S\d+)\] )?(.*)/s);
  return Object.assign(build("source", { id, title }), { title: detail });
}

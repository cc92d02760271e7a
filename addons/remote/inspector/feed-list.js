// The rows of the feed, newest first.
import { badge, digits, h } from "./dom.js";
import { makeChoosable, markChosen } from "./keys.js";
import { summary } from "./values.js";

const MOST_ROWS = 300;

// The rows stay still for this long after the user has reached for one.
const HOLD_MILLISECONDS = 1000;

/** @typedef {{event: FeedEvent, row?: HTMLElement}} Entry */

/** @param {FeedEvent} event */
function outcomeBadge(event) {
  if (event.kind === "sent") return badge("sent");
  if (event.cancelled) return badge("cancelled", "bad");
  if (event.failed) return badge("failed", "warn");
  const edits = event.trace?.steps.some((step) => step.stage === "edit" && step.changes);
  return edits ? badge("edited", "note") : badge("allowed", "good");
}

/** @param {FeedEvent} event */
function rowOf(event) {
  const source = event.source_name ?? (event.source && `#${event.source}`);
  const target = event.target_name ?? (event.target && `#${event.target}`);
  const data = [summary(event.data), ...Object.keys(event.with ?? {})].join(" ");
  return h(
    "li",
    { role: "option" },
    h("span", "tick", digits(event.tick)),
    h("span", "gist", h("b", "", event.type), " ", h("code", "", data)),
    h(
      "span",
      "who",
      source && h("bdi", "", source),
      target && [source ? " → " : "→ ", h("bdi", "", target)],
    ),
    outcomeBadge(event),
  );
}

/**
 * How many rows each type may keep, so that a common one does not push out a rare one.
 * @param {number[]} counts
 */
function fairShare(counts) {
  let room = MOST_ROWS;
  for (const [i, count] of counts.toSorted((a, b) => a - b).entries()) {
    const share = Math.max(1, Math.floor(room / (counts.length - i)));
    if (count > share) return share;
    room -= count;
  }
  return MOST_ROWS;
}

/** @param {(event: FeedEvent) => void} onChoose */
export function feedList(onChoose) {
  const element = h("ul", { className: "rows feed", ariaLabel: "Feed" });
  /** @type {Entry[]} oldest first */
  let entries = [];
  /** @type {Entry | undefined} */
  let chosen;
  /** @type {Entry[]} */
  let drawn = [];
  let heldUntil = 0;

  const hold = () => {
    heldUntil = performance.now() + HOLD_MILLISECONDS;
  };
  element.onpointermove = hold;
  makeChoosable(element, (row) => {
    hold();
    markChosen(element, row);
    chosen = drawn.find((entry) => entry.row === row);
    if (chosen) onChoose(chosen.event);
  });

  function thin() {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const { event } of entries) counts.set(event.type, (counts.get(event.type) ?? 0) + 1);
    const share = fairShare([...counts.values()]);
    entries = entries.filter((entry) => {
      const thisAndNewer = counts.get(entry.event.type) ?? 0;
      counts.set(entry.event.type, thisAndNewer - 1);
      return thisAndNewer <= share || entry === chosen;
    });
  }

  function draw() {
    const kept = new Set(entries);
    for (const entry of drawn) if (!kept.has(entry) && entry !== chosen) entry.row?.remove();
    for (const entry of entries) {
      if (entry.row) continue;
      entry.row = rowOf(entry.event);
      element.prepend(entry.row);
    }
    drawn = chosen && !kept.has(chosen) ? [chosen, ...entries] : [...entries];
  }

  return {
    element,
    draw,
    /** @param {FeedEvent[]} events */
    add(events) {
      entries.push(...events.map((event) => ({ event })));
      thin();
      if (performance.now() >= heldUntil) draw();
    },
    clear() {
      entries = [];
      chosen = undefined;
      markChosen(element, undefined);
      draw();
    },
  };
}

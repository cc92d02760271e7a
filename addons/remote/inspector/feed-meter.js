// Says how much of the game's events the feed has traced, and how much it has skipped.
import { badge, counted, digits, h, redraw } from "./dom.js";

const WINDOW_MILLISECONDS = 2000;

export function feedMeter() {
  const element = h("p", { className: "meter", ariaLabel: "Sampling", role: "note" });
  let traced = 0;
  let skipped = 0;
  /** @type {Map<string, number>} */
  const skippedByType = new Map();
  /** @type {{at: number, traced: number, skipped: number}[]} */
  let samples = [];

  function rates() {
    const now = { at: performance.now(), traced, skipped };
    samples.push(now);
    while (now.at - (samples[1] ?? now).at > WINDOW_MILLISECONDS) samples.shift();
    const then = samples[0] ?? now;
    const seconds = (now.at - then.at) / 1000;
    const lost = skipped - then.skipped;
    const all = traced - then.traced + lost;
    if (!all || seconds < 0.5) return {};
    return {
      all: `${digits(all / seconds)} a second`,
      // Never rounded up to all.
      lost: lost > 0 && `skipping ${Math.floor((1000 * lost) / all) / 10}%`,
    };
  }

  function draw() {
    const { all, lost } = rates();
    const most = [...skippedByType].sort((a, b) => b[1] - a[1]).slice(0, 3);
    const types = most.map(([type, count]) => `${type} ${digits(count)}`).join(", ");
    redraw(element, [traced, skipped, all, lost], () => [
      h("span", "", `${counted(traced, "event")} traced`),
      skipped > 0 && h("span", "", `${digits(skipped)} skipped`, types && ` (${types})`),
      all && h("span", "", all),
      lost && badge(lost, "warn"),
    ]);
  }

  draw();
  return {
    element,
    /** @param {import("./feed.js").Take} take */
    count(take) {
      traced += take.events.length;
      skipped += take.skipped + take.dropped;
      for (const [type, count] of Object.entries(take.skipped_by_type))
        skippedByType.set(type, (skippedByType.get(type) ?? 0) + count);
      draw();
    },
    rest() {
      samples = [];
      draw();
    },
    clear() {
      traced = skipped = 0;
      skippedByType.clear();
      this.rest();
    },
  };
}

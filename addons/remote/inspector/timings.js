// Time by mod and by rule, as a chart.
import { button, counted, h, hint, redraw, region } from "./dom.js";
import { poll } from "./game.js";
import { ruleName, tinted } from "./names.js";
import { call, unlessAway } from "./rpc.js";

const MOST_BARS = 12;

// The game stops measuring this long after the page has stopped asking.
const TIMEOUT_SECONDS = 10;

/** @param {number} nanoseconds */
function duration(nanoseconds) {
  const scale = Math.max(0, Math.min(3, Math.floor(Math.log10(nanoseconds) / 3)));
  const amount = (nanoseconds / 1000 ** scale).toLocaleString("en", {
    maximumSignificantDigits: 3,
  });
  return `${amount} ${["ns", "µs", "ms", "s"][scale]}`;
}

/** @param {string} title @param {Timing[]} timings slowest first @param {number} total */
function chart(title, timings, total) {
  const rows = timings.slice(0, MOST_BARS).map(({ name, calls, own_nanoseconds: time }) => {
    const bar = tinted(h("div", "bar"), name);
    bar.style.width = `${(100 * time) / (timings[0]?.own_nanoseconds || 1)}%`;
    return h(
      "tr",
      { title: `${duration(time / calls)} a call` },
      h("th", { scope: "row" }, ruleName(name)),
      h("td", "track", bar),
      h("td", "", `${((100 * time) / total).toFixed(1)}%`),
      h("td", "", duration(time)),
      h("td", "calls", counted(calls, "call")),
    );
  });
  return h("table", "chart", h("caption", "", title), h("tbody", "", rows));
}

export function timingsPanel() {
  let measuring = false;
  async function toggle() {
    await call("get_timings", { measure: !measuring, timeout: TIMEOUT_SECONDS, limit: 1 }).catch(
      unlessAway,
    );
    readNow();
  }
  const toggler = button("Measure", toggle, { className: "primary" });
  const charts = h("div");
  const element = region(
    "Time",
    "panel",
    h("div", "heading", h("h2", "", "Time"), toggler),
    charts,
  );

  const readNow = poll(element, 1000, async () => {
    const page = await call("get_timings", { limit: MOST_BARS, timeout: TIMEOUT_SECONDS });
    measuring = page.measuring;
    toggler.textContent = measuring ? "Stop measuring" : "Measure";
    toggler.classList.toggle("primary", !measuring);
    const total = page.mods.reduce((sum, mod) => sum + mod.own_nanoseconds, 0);
    redraw(charts, page, () => {
      if (!total)
        return hint(
          measuring ? "Waiting for a rule to run." : "Measuring slows the game a little.",
        );
      return [
        chart("By mod", page.mods, total),
        chart("By rule", page.timings, total),
        hint("A rule's time leaves out the listeners that it sets off."),
      ];
    });
  });
  return { element, readNow };
}

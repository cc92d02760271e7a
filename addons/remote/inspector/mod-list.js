// Each mod's state and errors, and its reload.
import { badge, button, counted, digits, h, redraw, region } from "./dom.js";
import { lookAfresh, mods, poll } from "./game.js";
import { modOf, ruleName } from "./names.js";
import { attempt, notify } from "./notices.js";
import { href } from "./place.js";
import { call } from "./rpc.js";

/** @type {Record<string, string>} */
const TONES = { loaded: "good", failed: "bad", skipped: "warn" };

/** @param {ModError} error */
const errorView = ({ culprit, message, times = 1, tick, warning }) =>
  h(
    "li",
    warning ? "warn" : "bad",
    h("small", "", `${culprit ?? "host"}, ${counted(times, "time")}, last at tick ${digits(tick)}`),
    h("pre", "", message),
  );

/** @param {string} name */
async function reload(name) {
  if (await attempt(call("reload_mod", { name }))) notify(`Reloaded ${name}.`, "good");
  lookAfresh();
}

/** @param {Mod} mod @param {HTMLElement} errors */
function modView({ name, version, state, reason }, errors) {
  const reloader = button("Reload", () => reload(name), {
    className: "quiet writes",
    ariaLabel: `Reload ${name}`,
  });
  const address = href("events", { mod: name }, {});
  const events = h("a", { className: "button quiet", href: address }, "Events");
  const runsOn = state === "loaded" ? "The old version runs on. " : "";
  return h(
    "li",
    { className: "mod", ariaLabel: name },
    h(
      "div",
      "heading",
      h("span", "", ruleName(name), " ", h("small", "", version), " ", badge(state, TONES[state])),
      h("div", "tools", events, name !== "host" && reloader),
    ),
    reason && h("pre", "problem", runsOn + reason),
    errors,
  );
}

export function modList() {
  const list = h("ul");
  const element = region("Mods", "panel", h("h2", "", "Mods, in load order"), list);
  /** @type {Map<string, HTMLElement>} */
  const errorLists = new Map();

  function drawMods() {
    const all = [{ name: "host", version: "", state: "running" }, ...mods.value];
    // Without `restarts`, so that a reload leaves the focus on its button.
    redraw(
      list,
      all.map((/** @type {Mod} */ mod) => ({ ...mod, restarts: 0 })),
      () =>
        all.map((mod) => {
          const errors = h("ul", "errors");
          errorLists.set(mod.name, errors);
          return modView(mod, errors);
        }),
    );
  }

  const readNow = poll(element, 1000, async () => {
    const { errors } = await call("get_errors", {});
    drawMods();
    /** @param {ModError} error */
    const ownerOf = ({ culprit = "" }) =>
      mods.value.find((mod) => mod.name === modOf(culprit))?.name ?? "host";
    const owners = errors.map(ownerOf);
    for (const [name, errorList] of errorLists) {
      const own = errors.filter((_, i) => owners[i] === name);
      redraw(errorList, own, () => own.map(errorView));
    }
  });
  return { element, readNow };
}

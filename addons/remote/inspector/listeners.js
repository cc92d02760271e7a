// Each event's listeners, in run order.
import { badge, digits, field, h, hint, redraw, region, textInput } from "./dom.js";
import { components } from "./game.js";
import { entityLink, ruleName } from "./names.js";
import { requests, settled } from "./pace.js";
import { adjust } from "./place.js";
import { describe, unlessAway } from "./rpc.js";

const MOST_READ = 5000;
const MOST_SHOWN = 200;
const ANY = "Any event";

/** @param {Listener} listener */
function listenerView({ name, stage, match, hears, entity, role, disabled_by, halted }) {
  const usual = stage === "monitor" ? "all" : "uncancelled";
  return h(
    "li",
    disabled_by || halted ? "off" : "",
    badge(stage),
    h(
      "span",
      "",
      ruleName(name),
      " ",
      h("code", "", match),
      hears !== usual && [" ", badge(`hears ${hears}`, "note")],
      entity && [` with ${role} `, entityLink(entity, `#${entity}`)],
      disabled_by && [" ", badge(`disabled by ${disabled_by}`, "warn")],
      halted && [" ", badge("switched off until a reload", "bad")],
    ),
  );
}

/** One that asks for no type is in every group. @param {Listener[]} listeners */
function byEvent(listeners) {
  /** @type {Map<string, Listener[]>} */
  const groups = new Map(listeners.flatMap(({ types = [ANY] }) => types.map((type) => [type, []])));
  for (const listener of listeners)
    for (const type of listener.types ?? groups.keys()) groups.get(type)?.push(listener);
  return [...groups];
}

/** @param {string} type @param {Listener[]} listeners @param {boolean} open */
function groupView(type, listeners, open) {
  const body = h("div");
  const rest = listeners.length - MOST_SHOWN;
  const ontoggle = () =>
    redraw(body, type, () => [
      h("ol", "run-order", listeners.slice(0, MOST_SHOWN).map(listenerView)),
      rest > 0 && hint(`${digits(rest)} more. A filter finds them.`),
    ]);
  if (open) ontoggle();
  const summary = h("summary", "", h("b", "", type), " ", badge(digits(listeners.length)));
  return h("details", { open, ontoggle, ariaLabel: type }, summary, body);
}

export function listenerPanel() {
  const input = textInput({ placeholder: "in a name or a pattern", ariaKeyShortcuts: "/" });
  input.oninput = settled(() => adjust("mods", { filter: input.value }));
  const groups = h("div");
  const title = h("h2", "", "Listeners, in run order");
  const element = region(
    "Listeners",
    "panel",
    h("div", "heading", title, field("Filter", input)),
    groups,
  );
  const begin = requests();
  /** @type {string | undefined} */
  let filter;

  async function read() {
    const isLatest = begin();
    const { items, page } = await describe("listeners", { filter, most: MOST_READ });
    if (!isLatest()) return;
    const total = page.total ?? 0;
    redraw(groups, [items, total], () => [
      ...byEvent(items).map(([type, own]) => groupView(type, own, items.length <= MOST_SHOWN)),
      !total && hint("There are none."),
      total > items.length &&
        hint(`These are the first ${digits(items.length)} of ${digits(total)}.`),
    ]);
  }

  components.watch(() => element.checkVisibility() && read().catch(unlessAway));
  return {
    element,
    /** @param {string | undefined} wanted */
    show(wanted) {
      filter = wanted;
      input.value = filter ?? "";
      read().catch(unlessAway);
    },
  };
}

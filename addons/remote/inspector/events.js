// The Events screen: a live feed with its filters, and the trace of the chosen event.
import {
  button,
  empty,
  field,
  fill,
  h,
  option,
  problem,
  redraw,
  region,
  textInput,
} from "./dom.js";
import { eventDetail } from "./event-detail.js";
import { openFeed } from "./feed.js";
import { feedList } from "./feed-list.js";
import { feedMeter } from "./feed-meter.js";
import { components, mods } from "./game.js";
import { settled } from "./pace.js";
import { adjust } from "./place.js";
import { run } from "./rpc.js";

/** @typedef {import("./place.js").Settings} Settings */

/** @param {Settings} settings @returns {FeedFilter} */
function filterOf({ kind, entity, mod, verdict }) {
  const types = kind?.split(/[\s,|]+/).filter(Boolean);
  const outcome = verdict === "sent" ? { kind: verdict } : { verdict };
  return { types: types?.length ? types : undefined, entity, mod, ...outcome };
}

function filterControls() {
  const verdicts = ["allowed", "cancelled", "failed", "sent"].map((verdict) => option(verdict));
  const controls = {
    kind: textInput({ placeholder: "any", ariaKeyShortcuts: "/" }),
    entity: textInput({ placeholder: "any" }),
    mod: h("select"),
    verdict: h("select", "", option("", "any"), verdicts),
  };
  const kinds = h("datalist", { id: "kinds" });
  controls.kind.setAttribute("list", kinds.id);
  components.watch((known) =>
    fill(
      kinds,
      [...known.keys()].map((name) => option(name)),
    ),
  );

  /** @param {string} chosen */
  function listMods(chosen) {
    const names = new Set(["", "host", ...mods.value.map((mod) => mod.name), chosen]);
    fill(
      controls.mod,
      [...names].map((name) => option(name, name || "any")),
    );
    controls.mod.value = chosen;
  }
  mods.watch(() => listMods(controls.mod.value));

  const all = Object.entries(controls);
  const apply = settled(() =>
    adjust("events", Object.fromEntries(all.map(([name, control]) => [name, control.value]))),
  );
  for (const [, control] of all) control.oninput = apply;
  return {
    fields: [
      field("Kind", controls.kind),
      field("Entity", controls.entity),
      field("Mod", controls.mod),
      field("Verdict", controls.verdict),
      kinds,
    ],
    /** @param {Settings} settings */
    show(settings) {
      listMods(settings.mod ?? "");
      for (const [name, control] of all) control.value = settings[name] ?? "";
    },
  };
}

export function eventsScreen() {
  const keys = ["↑", "↓"].map((key) => h("kbd", "", key));
  const detail = region(
    "Trace",
    "pane detail",
    empty(
      "Choose an event",
      "to see what each listener did to it. ",
      ...keys,
      " move in the feed.",
    ),
  );
  const list = feedList((event) => fill(detail, eventDetail(event)));
  const meter = feedMeter();
  const filters = filterControls();
  const refusal = h("div");
  const waiting = h("div", "when-empty");

  /** @type {FeedFilter | undefined} */
  let filter;
  let paused = false;

  const feedNow = openFeed({
    wanted: () => (paused ? undefined : filter),
    taken(take) {
      list.add(take.events);
      meter.count(take);
    },
    subscribed(error) {
      redraw(refusal, error?.message ?? "", () => error && problem(error));
      redraw(waiting, !error, () => !error && empty("Listening", "Events appear as they happen."));
    },
  });

  function clear() {
    list.clear();
    meter.clear();
  }
  run.watch(() => meter.rest());

  function togglePause() {
    paused = !paused;
    pauser.textContent = paused ? "Resume feed" : "Pause feed";
    pauser.classList.toggle("primary", paused);
    list.draw();
    meter.rest();
    feedNow();
  }
  const pauser = button("Pause feed", togglePause, { ariaKeyShortcuts: "p", title: "Key: p" });

  const bar = h(
    "div",
    "toolbar",
    filters.fields,
    h("div", "actions", pauser, button("Clear", clear)),
  );
  const master = h("div", "pane master", bar, refusal, list.element, waiting, meter.element);
  return {
    element: h("div", "split", master, detail),
    /** @param {Settings} settings */
    show(settings) {
      filters.show(settings);
      const next = filterOf(settings);
      if (JSON.stringify(next) === JSON.stringify(filter)) return;
      filter = next;
      clear();
      redraw(waiting, "changing", () => undefined);
      feedNow();
    },
  };
}

// What the whole page knows of the game: its clock, its mods and its components.
import { repeat } from "./pace.js";
import { describe, link, run, unlessAway } from "./rpc.js";
import { Signal } from "./signal.js";

const PATIENCE_MILLISECONDS = 3000;

export const status = new Signal(/** @type {Status | undefined} */ (undefined));
export const mods = new Signal(/** @type {Mod[]} */ ([]));

// By name. It is a new map after a restart, a reload or a load, so screens read afresh when it is.
export const components = new Signal(/** @type {Map<string, Component>} */ (new Map()));

// The game is there but does not pump, as in a debugger.
export const stalled = new Signal(false);

let edition = "";

async function look() {
  const { items, page } = await describe("mods");
  const now = JSON.stringify([run.value, page.last_component, items]);
  const known = now === edition ? undefined : (await describe("components")).items;
  status.set(page);
  if (!known) return;
  edition = now;
  mods.set(items);
  components.set(new Map(known.map((component) => [component.name, component])));
}

export const lookNow = repeat(250, async () => {
  const timer = setTimeout(() => stalled.set(true), PATIENCE_MILLISECONDS);
  await look().catch(unlessAway);
  clearTimeout(timer);
  stalled.set(false);
});
link.watch(lookNow);

// After a change that may have touched anything.
export function lookAfresh() {
  edition = "";
  lookNow();
}

export const isReadOnly = () => status.value?.read_only ?? true;

/**
 * Repeats `task` while `element` can be seen and the game is there.
 * @param {Element} element @param {number} milliseconds @param {() => Promise<unknown>} task
 */
export function poll(element, milliseconds, task) {
  const now = repeat(milliseconds, async () => {
    if (status.value && !document.hidden && element.checkVisibility())
      await task().catch(unlessAway);
  });
  components.watch(now);
  return now;
}

/** The host or a mod may have taken the short name. @param {string} name */
export const builtIn = (name) => (components.value.has(`evecs:${name}`) ? `evecs:${name}` : name);

/** Whether it is the engine's to add and remove. @param {string} component */
export const isEnginesOwn = (component) =>
  ["Prefab", builtIn("Scheduled"), builtIn("world")].includes(component);

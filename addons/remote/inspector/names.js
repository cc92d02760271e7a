// Shows the names of mods, rules and entities.
import { h } from "./dom.js";
import { href } from "./place.js";
import { call } from "./rpc.js";

export const WORLD = "4294967296"; // EVECS_WORLD_ENTITY

const FRESH_MILLISECONDS = 5000;

/** @param {string} rule "mod:name", "mod (scheduled)" or a mod */
export const modOf = (rule) => rule.replace(/[: ].*/s, "");

/**
 * Gives `element` the colour that a mod has everywhere.
 * @template {HTMLElement} T
 * @param {T} element @param {string} rule
 */
export function tinted(element, rule) {
  let hash = 0;
  for (const letter of modOf(rule)) hash = (hash * 31 + letter.charCodeAt(0)) % 9973;
  element.style.setProperty("--hue", String((hash * 137.5) % 360));
  element.classList.add(modOf(rule) === "host" ? "untinted" : "tinted");
  return element;
}

/** @param {string} rule */
export function ruleName(rule) {
  const mod = modOf(rule);
  return tinted(h("span", "rule", h("b", "", mod), rule.slice(mod.length)), rule);
}

/** @param {{id: string, name?: string}} entity */
export const titleOf = (entity) =>
  entity.name ?? (entity.id === WORLD ? "The world" : `#${entity.id}`);

/** For a field: its name, unless the game would read that as an id. @param {string} id @param {string} [name] */
export const handleOf = (id, name) => (name && !/^#?\d+$/.test(name) ? name : id);

/** @type {Map<string, Promise<string | undefined>>} */
const lookedUp = new Map();

/** @param {string} id */
export function nameOf(id) {
  let name = lookedUp.get(id);
  if (!name) {
    name = call("get_entity", { entity: id, components: ["parent"] }).then(
      (entity) => entity.name,
      () => undefined,
    );
    lookedUp.set(id, name);
    setTimeout(() => lookedUp.delete(id), FRESH_MILLISECONDS);
  }
  return name;
}

/** Without a `title`, it finds out the name. @param {string} id @param {string} [title] */
export function entityLink(id, title) {
  const anchor = h("a", "entity", title ?? `#${id}`);
  // Again on a click, since the search may have changed by then.
  anchor.onclick = () => {
    anchor.href = href("entities", { entity: id });
  };
  anchor.href = href("entities", { entity: id });
  if (!title) nameOf(id).then((name) => name && anchor.replaceChildren(name));
  return anchor;
}

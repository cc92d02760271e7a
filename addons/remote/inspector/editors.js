// Makes a form from a schema. The game checks the values, and says what is wrong with them.
import { button, fill, h, option, textInput } from "./dom.js";
import { components, isEnginesOwn } from "./game.js";
import { defaultOf, isObject, kindOf, resolved } from "./schemas.js";

// A longer list is edited as JSON.
const MOST_ITEMS = 50;

/** @typedef {{element: HTMLElement, read: () => Json}} Editor */

/**
 * An untouched control gives back the very value that it got.
 * @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} element
 * @param {Json} value @param {string} text @param {(text: string) => Json} parse
 * @returns {Editor}
 */
function typed(element, value, text, parse) {
  element.value = text;
  const untouched = element.value;
  return { element, read: () => (element.value === untouched ? value : parse(element.value)) };
}

/** What a double cannot hold stays text. @param {string} text @param {boolean} whole */
function parseNumber(text, whole) {
  const number = text.trim() ? Number(text) : Number.NaN;
  const fits = whole ? Math.abs(number) <= Number.MAX_SAFE_INTEGER : Number.isFinite(number);
  return fits ? number : text.trim();
}

/** @param {string} text @returns {Json} */
function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** @param {Schema} schema @param {Members} value @param {string} path @returns {Editor} */
function membersEditor(schema, value, path) {
  const members = Object.entries(schema.properties ?? {}).map(([name, member]) => {
    const given = Object.hasOwn(value, name) ? value[name] : undefined;
    return { name, ...editor(member, given, `${path}.${name}`) };
  });
  const rows = members.flatMap(({ name, element }) => [h("span", "member", name), element]);
  return {
    element: h("div", "editor", rows),
    read: () => Object.fromEntries(members.map(({ name, read }) => [name, read()])),
  };
}

/** @param {Schema} schema @param {Json[]} value @param {string} path @returns {Editor} */
function itemsEditor(schema, value, path) {
  const itemSchema = schema.items ?? {};
  const grows = schema.maxItems === undefined;
  const element = h("div", "item-editors");
  /** @type {Editor[]} */
  let items = [];
  const read = () => items.map((item) => item.read());
  const adder = button("Add an item", () => resize([...read(), defaultOf(itemSchema)]), {
    ariaLabel: `Add to ${path}`,
  });

  /** @param {Json[]} values */
  function draw(values) {
    items = values.map((item, i) => editor(itemSchema, item, `${path}[${i}]`));
    /** @param {number} i */
    const remover = (i) =>
      button("×", () => resize(read().toSpliced(i, 1)), {
        className: "quiet",
        ariaLabel: `Remove ${path}[${i}]`,
      });
    const rows = items.map((item, i) => h("div", "", item.element, grows && remover(i)));
    fill(element, rows, grows && adder);
  }

  /** @param {Json[]} values */
  function resize(values) {
    draw(values);
    adder.focus();
    element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  draw(value);
  return { element, read };
}

/**
 * @param {Schema} given @param {Json | undefined} start @param {string} path names the controls
 * @returns {Editor}
 */
export function editor(given, start, path) {
  const schema = resolved(given);
  const value = start === undefined ? defaultOf(schema) : start;
  const kind = kindOf(schema);
  const label = { ariaLabel: path };
  if (kind === "object" && schema.properties && isObject(value)) {
    const usual = isObject(schema.default) ? schema.default : {};
    return membersEditor(schema, { ...usual, ...value }, path);
  }
  if (kind === "array" && Array.isArray(value) && value.length <= MOST_ITEMS)
    return itemsEditor(schema, value, path);
  if (kind === "null") return { element: h("span", "faint", "no members"), read: () => null };
  if (kind === "boolean") {
    const element = h("input", { ...label, type: "checkbox", checked: value === true });
    return { element, read: () => element.checked };
  }
  if (kind === "enum") {
    const labels = new Set([...(schema.anyOf?.[0]?.enum ?? []), String(value)]);
    const options = [...labels].map((text) => option(text));
    return typed(h("select", label, options), value, String(value), String);
  }
  if (kind === "integer" || kind === "number")
    return typed(textInput(label), value, String(value), (text) =>
      parseNumber(text, kind === "integer"),
    );
  if (kind === "entity") {
    const input = textInput({ ...label, placeholder: "name or id" });
    return typed(input, value, String(value ?? ""), (text) => text || null);
  }
  if (kind === "string" && typeof value === "string")
    return typed(/\n/.test(value) ? h("textarea", label) : textInput(label), value, value, String);
  return typed(h("textarea", label), value, JSON.stringify(value), parseJson);
}

/**
 * The members of `after` that differ, so that an edit leaves the others to the running game.
 * @param {Schema} schema @param {Json | undefined} before @param {Json} after @returns {Json}
 */
export function difference(schema, before, after) {
  const { properties = {}, type } = resolved(schema);
  if (type !== "object" || !isObject(before) || !isObject(after)) return after;
  return Object.fromEntries(
    Object.entries(after)
      .filter(([name, member]) => JSON.stringify(member) !== JSON.stringify(before[name]))
      .map(([name, member]) => [name, difference(properties[name] ?? {}, before[name], member)]),
  );
}

/** A choice among the components that a user may add. @param {(name: string) => void} add */
export function componentAdder(add) {
  const choice = h("select", { ariaLabel: "Component to add" });
  components.watch((known) => {
    const chosen = choice.value;
    /** @type {Map<string, HTMLOptGroupElement>} */
    const byMod = new Map();
    for (const { name, mod, kind } of known.values()) {
      if (kind === "lifecycle event" || isEnginesOwn(name) || ["source", "target"].includes(name))
        continue;
      const group = byMod.get(mod) ?? h("optgroup", { label: mod });
      byMod.set(mod, group);
      group.append(option(name));
    }
    fill(choice, option("", "Choose a component…"), [...byMod.values()]);
    choice.value = known.has(chosen) ? chosen : "";
  });
  const adder = button("Add", () => {
    if (choice.value) add(choice.value);
    else choice.focus();
    choice.value = "";
  });
  return h("div", "adder", choice, adder);
}

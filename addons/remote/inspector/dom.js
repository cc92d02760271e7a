// Builds elements. A string only ever becomes text or a property, and never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {(Child | Child[])[]} children */
const present = (children) =>
  children.flat().filter((child) => typeof child === "string" || child instanceof Node);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties or just the classes
 * @param {...(Child | Child[])} children
 */
export function h(tag, properties = "", ...children) {
  const element = document.createElement(tag);
  if (typeof properties !== "string") Object.assign(element, properties);
  else if (properties) element.className = properties;
  element.append(...present(children));
  return element;
}

/** @param {Element} parent @param {...(Child | Child[])} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...present(children));
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Fills `parent` only if `data` has changed, so that focus and selected text outlast a poll.
 * @param {Element} parent @param {unknown} data @param {() => Child | Child[]} draw
 */
export function redraw(parent, data, draw) {
  const text = JSON.stringify(data);
  if (drawnFrom.get(parent) === text) return;
  drawnFrom.set(parent, text);
  fill(parent, draw());
}

/**
 * @param {string} label @param {() => unknown} onclick
 * @param {Partial<HTMLButtonElement>} more
 */
export const button = (label, onclick, more = {}) =>
  h("button", { type: "button", onclick, ...more }, label);

/** @param {Partial<HTMLInputElement>} properties */
export const textInput = (properties) =>
  h("input", { type: "text", autocomplete: "off", spellcheck: false, ...properties });

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  control.ariaLabel = label;
  return h("label", "field", h("span", "", label), control);
}

/** @param {string} value @param {string} label */
export const option = (value, label = value) => h("option", { value }, label);

/** @param {string} text @param {string} tone */
export const badge = (text, tone = "") => h("span", `badge ${tone}`, text);

/** @param {...(Child | Child[])} text */
export const hint = (...text) => h("p", "hint", ...text);

/** @param {string} title @param {...Child} text */
export const empty = (title, ...text) => h("div", "empty", h("strong", "", title), hint(...text));

/** @param {unknown} error */
export const problem = (error) => h("p", { className: "problem", role: "alert" }, messageOf(error));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} label @param {string} className @param {...(Child | Child[])} children */
export const region = (label, className, ...children) =>
  h("section", { ariaLabel: label, className }, ...children);

/** @param {number} count */
export const digits = (count) => count.toLocaleString("en", { maximumFractionDigits: 0 });

/** @param {number} count @param {string} one @param {string} many */
export const counted = (count, one, many = `${one}s`) =>
  `${digits(count)} ${count === 1 ? one : many}`;

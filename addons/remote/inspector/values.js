// Shows components' values.
import { digits, h } from "./dom.js";
import { entityLink } from "./names.js";
import { isObject, isOmitted, kindOf, resolved, schemaOf } from "./schemas.js";

const MOST_ITEMS = 50;

/** @param {Json} value @param {Schema} given @returns {HTMLElement} */
function valueView(value, given) {
  const schema = resolved(given);
  const kind = kindOf(schema);
  if (kind === "entity" && typeof value === "string") return entityLink(value);
  if (value === null) return h("span", "faint", kind === "entity" ? "none" : "no members");
  if (Array.isArray(value)) {
    const items = value.slice(0, MOST_ITEMS).map((item) => valueView(item, schema.items ?? {}));
    const rest = value.length - items.length;
    return h("span", "items", items, rest > 0 && h("span", "faint", `${digits(rest)} more`));
  }
  if (isObject(value))
    return h(
      "span",
      "members",
      Object.entries(value).map(([name, member]) =>
        h("span", "", h("i", "", `${name}: `), valueView(member, schema.properties?.[name] ?? {})),
      ),
    );
  if (kind === "string") return h("span", "text", `"${value}"`);
  return h("span", "scalar", String(value));
}

/** Nothing, for a tag. @param {string} component @param {Json} value */
export function componentView(component, value) {
  const schema = schemaOf(component);
  if (isOmitted(value, schema)) return h("span", "faint", "too large to show");
  return isObject(value) && !Object.keys(value).length ? undefined : valueView(value, schema);
}

/** @param {Members} values by component */
export const componentsView = (values) =>
  h(
    "span",
    "values",
    Object.entries(values).map(([name, value]) =>
      h("span", "", h("b", "", name), " ", componentView(name, value)),
    ),
  );

/** A value on one short line. @param {Json} value @returns {string} */
export function summary(value) {
  if (Array.isArray(value))
    return `[${value.slice(0, 8).map(summary).join(", ")}${value.length > 8 ? ", …" : ""}]`;
  if (typeof value === "string") return value.slice(0, 100);
  if (!isObject(value)) return String(value ?? "none");
  const members = Object.entries(value).slice(0, 8);
  const text = members.map(([name, member]) => `${name}: ${summary(member)}`).join(", ");
  return text && `{${text}}`;
}

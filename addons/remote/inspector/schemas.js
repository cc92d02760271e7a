// Reads the JSON Schemas of components.
import { components } from "./game.js";

/** @param {Json | undefined} value @returns {value is Members} */
export const isObject = (value) => typeof value === "object" && !!value && !Array.isArray(value);

/** @param {string} component @returns {Schema} */
export const schemaOf = (component) => components.value.get(component)?.schema ?? {};

/** A nested component's own schema has its default too. @param {Schema} schema */
export const resolved = (schema) =>
  schema.$ref ? schemaOf(schema.$ref.slice("#/$defs/".length)) : schema;

/** @param {Schema} schema */
export function kindOf(schema) {
  if (schema.anyOf?.[0]?.enum) return "enum";
  const [first, second] = [schema.type].flat();
  return first === "string" && second === "null" ? "entity" : (first ?? "unknown");
}

/** @param {Schema} given @returns {Json} */
export function defaultOf(given) {
  const schema = resolved(given);
  if (schema.default !== undefined) return schema.default;
  switch (kindOf(schema)) {
    case "boolean":
      return false;
    case "integer":
    case "number":
      return 0;
    case "string":
      return "";
    case "enum":
      return schema.anyOf?.[0]?.enum?.[0] ?? 0;
    case "array":
      return Array.from({ length: schema.maxItems ?? 0 }, () => defaultOf(schema.items ?? {}));
    case "object":
      return {};
    default:
      return null;
  }
}

/** Too large to have been sent. @param {Json} value @param {Schema} schema */
export const isOmitted = (value, schema) =>
  isObject(value) && "omitted_bytes" in value && !schema.properties?.omitted_bytes;

/** @param {string} component */
export const isTag = (component) => components.value.get(component)?.kind === "tag";

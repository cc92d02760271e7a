// The form in which an event is put together.
import { button, field, fill, h, textInput } from "./dom.js";
import { componentAdder, editor } from "./editors.js";
import { components } from "./game.js";
import { handleOf, nameOf } from "./names.js";
import { schemaOf } from "./schemas.js";

/** An id turns into its name. @param {HTMLInputElement} input */
async function showEntity(input, entity = "") {
  input.value = entity;
  const name = /^\d+$/.test(entity) ? await nameOf(entity) : undefined;
  if (input.value === entity && document.activeElement !== input)
    input.value = handleOf(entity, name);
}

/** @param {() => void} changed */
export function eventForm(changed) {
  const source = textInput({ placeholder: "name or id", ariaKeyShortcuts: "/" });
  const target = textInput({ placeholder: "name or id" });
  const cards = h("div", "cards");
  /** @type {Map<string, import("./editors.js").Editor>} */
  const editors = new Map();

  /** @param {string} name @param {Json} [value] */
  function addCard(name, value) {
    const made = editor(schemaOf(name), value, name);
    editors.set(name, made);
    function remove() {
      editors.delete(name);
      card.remove();
      adder.querySelector("select")?.focus();
      changed();
    }
    const remover = button("×", remove, { className: "quiet", ariaLabel: `Remove ${name}` });
    const card = h("div", "card", h("div", "card-head", h("h3", "", name), remover), made.element);
    cards.append(card);
  }

  const adder = componentAdder((name) => {
    if (!editors.has(name)) addCard(name);
    editors.get(name)?.element.querySelector("input")?.focus();
    changed();
  });

  /** @returns {EventArguments} */
  const read = () => ({
    components: Object.fromEntries([...editors].map(([name, made]) => [name, made.read()])),
    source: source.value || undefined,
    target: target.value || undefined,
  });

  /** @param {EventArguments} event */
  function write(event) {
    showEntity(source, event.source);
    showEntity(target, event.target);
    editors.clear();
    fill(cards);
    for (const [name, value] of Object.entries(event.components)) addCard(name, value);
  }

  components.watch(() => write(read()));
  const roles = h("div", "roles", field("Source", source), field("Target", target));
  return { element: h("div", { oninput: changed }, roles, cards, adder), read, write };
}

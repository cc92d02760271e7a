// One component of an entity: its live value, which can be edited.
import { button, fill, h, problem, redraw } from "./dom.js";
import { difference, editor } from "./editors.js";
import { isEnginesOwn } from "./game.js";
import { attempt } from "./notices.js";
import { call } from "./rpc.js";
import { isOmitted, isTag, schemaOf } from "./schemas.js";
import { componentView } from "./values.js";

/**
 * @param {string} entity @param {string} component
 * @param {() => void} changed in the game, or in whether the card is being edited
 */
export function componentCard(entity, component, changed) {
  const view = h("div", "value");
  const editing = h("div");
  /** @type {Json | undefined} undefined while the entity lacks it */
  let current;

  function stopEditing() {
    fill(editing);
    view.hidden = false;
    editButton.focus();
    changed();
  }

  function edit() {
    const before = current;
    const made = editor(schemaOf(component), before, component);
    const refusal = h("div");
    /** @param {SubmitEvent} event */
    async function onsubmit(event) {
      event.preventDefault();
      const value = difference(schemaOf(component), before, made.read());
      const change =
        value === null && before
          ? call("remove_component", { entity, component })
          : call("set_component", { entity, component, value });
      if (await attempt(change, (error) => fill(refusal, problem(error)))) stopEditing();
    }
    /** @param {KeyboardEvent} event */
    function onkeydown(event) {
      if (event.key === "Escape") stopEditing();
    }
    const apply = h("button", "primary", "Apply");
    const actions = h("div", "actions", apply, button("Cancel", stopEditing));
    fill(editing, h("form", { onsubmit, onkeydown }, made.element, refusal, actions));
    view.hidden = true;
    /** @type {HTMLElement} */ (editing.querySelector("input, select, textarea, button")).focus();
  }

  const remove = () => attempt(call("remove_component", { entity, component })).then(changed);
  const editButton = button("Edit", edit, { className: "quiet", ariaLabel: `Edit ${component}` });
  const remover = button("×", remove, { className: "quiet", ariaLabel: `Remove ${component}` });
  const tools = h("div", "tools writes", !isEnginesOwn(component) && [editButton, remover]);
  return {
    element: h("li", "component", h("b", "", component), h("div", "", view, editing), tools),
    edit,
    isEditing: () => editing.hasChildNodes(),
    /** @param {Json} value */
    show(value) {
      const schema = schemaOf(component);
      current = value;
      editButton.hidden = value === null || isTag(component) || isOmitted(value, schema);
      redraw(view, value, () => componentView(component, value));
    },
  };
}

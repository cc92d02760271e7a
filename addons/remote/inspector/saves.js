// The dialog that saves and loads the world.
import { button, digits, field, fill, h, hint, problem, textInput } from "./dom.js";
import { lookAfresh } from "./game.js";
import { attempt, notify } from "./notices.js";
import { call } from "./rpc.js";

export function savesControl() {
  const name = textInput({ placeholder: "before-the-boss", required: true, autofocus: true });
  const list = h("div");
  const refusal = h("div");
  /** @type {string[]} */
  let saves = [];

  /** @param {unknown} error */
  const refused = (error) => fill(refusal, problem(error));

  /** @param {"save_world" | "load_world"} method @param {string} save @param {string} verb */
  async function use(method, save, verb) {
    const result = await attempt(call(method, { name: save }), refused);
    if (!result) return;
    dialog.close();
    notify(`${verb} ${save}, at tick ${digits(result.tick)}.`, "good");
    lookAfresh();
  }

  /** @param {string} save */
  function saveView(save) {
    const load = () =>
      confirm(`Replace the world with ${save}?`) && use("load_world", save, "Loaded");
    return h(
      "li",
      "heading",
      h("bdi", "", save),
      button("Load", load, { ariaLabel: `Load ${save}` }),
    );
  }

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    const isTaken = saves.includes(name.value.replace(/\.json$/, ""));
    if (!isTaken || confirm(`Write over ${name.value}?`)) use("save_world", name.value, "Saved");
  }

  async function open() {
    fill(refusal);
    try {
      saves = (await call("list_saves", { limit: 1000 })).saves;
      fill(
        list,
        saves.length ? h("ul", "saves", saves.map(saveView)) : hint("There are none yet."),
      );
    } catch (error) {
      fill(list);
      refused(error);
    }
    dialog.showModal();
  }

  const closer = button("×", () => dialog.close(), { className: "quiet", ariaLabel: "Close" });
  const dialog = h(
    "dialog",
    { ariaLabel: "Saves" },
    h("div", "heading", h("h2", "", "Saves"), closer),
    h("form", { onsubmit }, field("Save the world as", name), h("button", "primary", "Save")),
    refusal,
    list,
  );
  return h(
    "span",
    "writes",
    button("Saves", open, { ariaKeyShortcuts: "s", title: "Key: s" }),
    dialog,
  );
}

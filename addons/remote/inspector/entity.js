// Shows one entity, and keeps it up to date.
import { componentCard } from "./component-card.js";
import { button, empty, fill, h, redraw, region } from "./dom.js";
import { componentAdder } from "./editors.js";
import { poll } from "./game.js";
import { holdersView } from "./holders.js";
import { entityLink, handleOf, titleOf, WORLD } from "./names.js";
import { attempt } from "./notices.js";
import { href } from "./place.js";
import { call, Refusal } from "./rpc.js";
import { isTag } from "./schemas.js";

/**
 * @param {string} id @param {HTMLElement} adder
 * @param {() => void} changed @param {() => void} despawned
 */
function entityView(id, adder, changed, despawned) {
  /** @type {Map<string, ReturnType<typeof componentCard>>} */
  const cards = new Map();
  const title = h("h2");
  const list = h("ul", "components");
  const holders = holdersView(id);

  /** @param {string} component */
  function cardOf(component) {
    const card = cards.get(component) ?? componentCard(id, component, changed);
    if (!cards.has(component)) list.append(card.element);
    cards.set(component, card);
    return card;
  }

  async function despawn() {
    if (!confirm("Despawn this entity, and its children with it?")) return;
    if (await attempt(call("despawn_entity", { entity: id }))) despawned();
  }

  const watcher = h("a", "button", "Watch its events");
  const actions = h(
    "div",
    "actions",
    watcher,
    id !== WORLD && button("Despawn", despawn, { className: "danger writes" }),
  );
  return {
    id,
    parts: [h("div", "heading", title, actions), list, adder, holders.element],
    /** @param {string} component */
    add(component) {
      if (isTag(component)) attempt(call("set_component", { entity: id, component })).then(changed);
      else cardOf(component).edit();
    },
    /** @param {Entity} entity */
    async show(entity) {
      watcher.href = href("events", { entity: handleOf(id, entity.name) }, {});
      redraw(title, entity.name ?? "", () => [
        h("bdi", "", titleOf(entity)),
        entity.name && h("small", "", ` #${id}`),
      ]);
      for (const [component, value] of Object.entries(entity.components))
        cardOf(component).show(value);
      for (const [component, card] of cards) {
        if (Object.hasOwn(entity.components, component) || card.isEditing()) continue;
        card.element.remove();
        cards.delete(component);
      }
      await holders.refresh();
    },
  };
}

/** @param {(id: string) => void} found @param {() => void} despawned */
export function entityPane(found, despawned) {
  const element = region("Entity", "pane detail");
  /** @type {string | undefined} an id or a name */
  let wanted;
  /** @type {ReturnType<typeof entityView> | undefined} */
  let view;
  const adder = componentAdder((component) => view?.add(component));
  adder.classList.add("writes");

  /** @param {string} title @param {...import("./dom.js").Child} text */
  function showNone(title, ...text) {
    view = undefined;
    found("");
    fill(element, empty(title, ...text));
  }

  /** @param {Entity} entity */
  async function showEntity(entity) {
    if (view?.id !== entity.id) {
      view = entityView(entity.id, adder, readNow, despawned);
      fill(element, view.parts);
      found(entity.id);
    }
    await view.show(entity);
  }

  /** @type {() => void} */
  const readNow = poll(element, 400, async () => {
    const asked = wanted;
    if (!asked) return;
    try {
      const entity = await call("get_entity", { entity: asked });
      if (asked === wanted) await showEntity(entity);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (asked === wanted)
        showNone("No such entity", `${asked} has been despawned, or never was.`);
    }
  });

  return {
    element,
    /** @param {string | undefined} entity */
    show(entity) {
      wanted = entity;
      if (entity) readNow();
      else
        showNone(
          "Choose an entity",
          "to see its values, its links and what waits for it. ",
          entityLink(WORLD, "The world has one too."),
        );
    },
  };
}

// The Entities screen: a search, and the chosen entity.
import { h } from "./dom.js";
import { entityPane } from "./entity.js";
import { components } from "./game.js";
import { entitySearch } from "./search.js";

export function entitiesScreen() {
  const finder = entitySearch();
  const pane = entityPane(finder.mark, () => finder.search());
  const element = h("div", "split", finder.element, pane.element);
  components.watch(() => element.checkVisibility() && finder.search());
  return {
    element,
    /** @param {import("./place.js").Settings} settings @param {boolean} arriving */
    show(settings, arriving) {
      finder.show(settings, arriving);
      pane.show(settings.entity);
      if (settings.entity) finder.mark(settings.entity);
    },
  };
}

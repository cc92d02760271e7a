// The Mods screen.
import { h } from "./dom.js";
import { listenerPanel } from "./listeners.js";
import { modList } from "./mod-list.js";
import { timingsPanel } from "./timings.js";

export function modsScreen() {
  const list = modList();
  const timings = timingsPanel();
  const listeners = listenerPanel();
  return {
    element: h("div", "panels", list.element, h("div", "", timings.element, listeners.element)),
    /** @param {import("./place.js").Settings} settings */
    show(settings) {
      list.readNow();
      timings.readNow();
      listeners.show(settings.filter);
    },
  };
}

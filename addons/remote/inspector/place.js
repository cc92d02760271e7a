// Where the user is. It lives in the address, as #/entities?entity=rogue, so links keep it.
import { offerCode } from "./rpc.js";
import { Signal } from "./signal.js";

/** @typedef {Record<string, string | undefined>} Settings */
/** @typedef {{screen: string, settings: Settings}} Place */

export const place = new Signal(/** @type {Place} */ ({ screen: "events", settings: {} }));

/** @type {Map<string, Settings>} */
const lastSettings = new Map();

/**
 * The address of a screen as the user left it, with some settings changed.
 * @param {string} screen @param {Settings} changes @param {Settings | undefined} base
 */
export function href(screen, changes = {}, base = lastSettings.get(screen)) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...base, ...changes }))
    if (value) query.set(name, value);
  return `#/${screen}${query.size ? `?${query}` : ""}`;
}

/**
 * Changes settings, such as a filter, with no new entry in the history.
 * @param {string} screen @param {Settings} changes
 */
export function adjust(screen, changes) {
  // A link may have been followed, with its hashchange still to come.
  const now = parseAddress();
  if (now.screen !== screen) return;
  history.replaceState(null, "", href(screen, changes, now.settings));
  readAddress();
}

/** @returns {Place} */
function parseAddress() {
  const [, screen = "events", query] =
    /^#\/(try|entities|mods|events)(?:\?(.*))?$/.exec(location.hash) ?? [];
  return { screen, settings: Object.fromEntries(new URLSearchParams(query)) };
}

function readAddress() {
  const code = /^#code=(\w+)$/.exec(location.hash)?.[1];
  if (code) {
    history.replaceState(null, "", href(place.value.screen));
    offerCode(code);
  }
  const now = parseAddress();
  lastSettings.set(now.screen, now.settings);
  place.set(now);
}

addEventListener("hashchange", readAddress);
readAddress();

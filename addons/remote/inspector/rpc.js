// Calls the endpoint's methods, and finds the game again when it has been away.
import { repeat } from "./pace.js";
import { findRun, post } from "./passes.js";
import { Signal } from "./signal.js";

/** @typedef {"connecting" | "live" | "stopped" | "locked"} Link */

export const link = new Signal(/** @type {Link} */ ("connecting"));

// The name of the game's run, which is another after a restart.
export const run = new Signal("");

let key = "";
let code = "";

// The game has answered, and said no.
export class Refusal extends Error {}

export class Away extends Error {
  message = "The game is not running.";
}

const connectNow = repeat(500, async () => {
  if (link.value === "live" && !code) return;
  const offered = code;
  code = "";
  const found = await findRun(offered).catch(() => null);
  key = found?.key ?? "";
  link.set(found ? "live" : found === null ? "stopped" : "locked");
  if (found) run.set(found.name);
});

/** @param {string} fromLink */
export function offerCode(fromLink) {
  code = fromLink;
  connectNow();
}

/**
 * @template {keyof Methods} Name
 * @param {Name} method @param {Methods[Name][0]} params
 * @returns {Promise<Methods[Name][1]>}
 */
export async function call(method, params) {
  const used = key;
  if (!used) throw new Away();
  const reply = await post("rpc", used, JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }))
    .then((response) => (response.status === 401 ? undefined : response.json()))
    .catch(() => undefined);
  if (reply?.result) return reply.result;
  if (reply?.error) throw new Refusal(reply.error.message);
  if (key === used) {
    key = "";
    link.set("stopped");
  }
  throw new Away();
}

/**
 * Follows one of describe_world's lists through its pages.
 * @template {keyof Lists} Name
 * @param {Name} only @param {{filter?: string, most?: number}} options
 */
export async function describe(only, { filter, most = Infinity } = {}) {
  /** @type {NonNullable<Lists[Name]>[number][]} */
  const items = [];
  for (let cursor; ; ) {
    const page = await call("describe_world", { only, filter, cursor, limit: 1000 });
    items.push(...(page[only] ?? []));
    cursor = /** @type {string | undefined} */ (page.next_cursor);
    if (!cursor || items.length >= most) return { items, page };
  }
}

/** For `catch`: the shell says that the game is away, so no one else need. @param {unknown} error */
export function unlessAway(error) {
  if (!(error instanceof Away)) throw error;
}

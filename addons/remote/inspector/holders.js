// What links to an entity: the events that wait for it, its children, and the rest.
import { badge, button, counted, digits, h, hint, redraw, region } from "./dom.js";
import { builtIn } from "./game.js";
import { entityLink, ruleName, titleOf } from "./names.js";
import { call, unlessAway } from "./rpc.js";
import { isObject } from "./schemas.js";
import { summary } from "./values.js";

const AT_A_TIME = 100;

// The game sorts thousands of holders for each page of a crowd, so that is not polled.
const MOST_POLLED = 1000;

/** @typedef {Entity & {link: string}} Holder */

/** @param {Holder} holder */
function timingOf(holder) {
  const timing = holder.components[builtIn("Scheduled")];
  return isObject(timing) ? timing : undefined;
}

/** @param {Holder} holder */
function waitingView(holder) {
  const { due, every, key, mod } = timingOf(holder) ?? {};
  const gist = Object.entries(holder.components)
    .filter(([name]) => ![builtIn("Scheduled"), "source", "target"].includes(name))
    .map(([name, value]) => `${name} ${summary(value)}`.trim());
  return h(
    "li",
    "",
    entityLink(holder.id, gist.join(", ") || titleOf(holder)),
    ` at tick ${digits(Number(due))}`,
    Number(every) > 0 && `, every ${counted(Number(every), "tick")}`,
    ", by ",
    ruleName(String(mod)),
    !!key && [" ", badge(summary(key))],
    holder.link !== "target" && [" ", badge(`as ${holder.link}`)],
  );
}

/** @param {Holder[]} holders @param {Record<string, number>} counts @param {boolean} partial */
function groupsView(holders, counts, partial) {
  const waiting = holders.filter(timingOf).map(waitingView);
  const groups = Object.entries(counts).map(([link, count]) => {
    const own = holders.filter((holder) => holder.link === link);
    const others = own.filter((holder) => !timingOf(holder));
    const total = Math.max(count - own.length, 0) + others.length;
    if (!total) return undefined;
    const title = link === "parent" ? "Children" : `Linked here by ${link}`;
    const items = others.map((holder) => h("li", "", entityLink(holder.id, titleOf(holder))));
    return region(
      title,
      "",
      h("h3", "", title, " ", badge(digits(total) + (partial ? "+" : ""))),
      h("ul", "chips", items),
    );
  });
  const title = "Scheduled events";
  const none = partial ? "None is among those shown." : "None waits for it.";
  const list = waiting.length ? h("ul", "waiting", waiting) : hint(none);
  return [...groups, region(title, "", h("h3", "", title), list)];
}

/** @param {string} entity */
export function holdersView(entity) {
  const groups = h("div");
  const more = button("Show more", () => read(true).catch(unlessAway), { hidden: true });
  /** @type {Holder[]} */
  let holders = [];
  /** @type {string | undefined} */
  let cursor;
  /** @type {Record<string, number>} */
  let counts = {};
  let total = 0;

  /** @param {boolean} goOn */
  async function read(goOn) {
    const page = await call("get_holders", {
      entity,
      cursor: goOn ? cursor : undefined,
      limit: AT_A_TIME,
    });
    holders = [...(goOn ? holders : []), ...page.holders];
    cursor = page.next_cursor;
    counts = { ...page.counts, ...(goOn && page.partial ? counts : {}) };
    total = page.total ?? Infinity;
    more.hidden = !cursor;
    const shown = holders.map((holder) => (timingOf(holder) ? holder : titleOf(holder)));
    redraw(groups, [shown, counts], () => groupsView(holders, counts, !!page.partial));
  }

  return {
    element: h("div", "", groups, more),
    async refresh() {
      if (total <= MOST_POLLED && holders.length <= AT_A_TIME) await read(false);
    },
  };
}

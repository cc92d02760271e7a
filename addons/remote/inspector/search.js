// Finds entities by name and by pattern, a page at a time.
import { button, counted, field, fill, h, messageOf, problem, textInput } from "./dom.js";
import { makeChoosable, markChosen } from "./keys.js";
import { titleOf } from "./names.js";
import { requests, settled } from "./pace.js";
import { adjust, href } from "./place.js";
import { call, Refusal, unlessAway } from "./rpc.js";

const ROWS_AT_A_TIME = 100;

/** The pattern again, marked where the game found fault. @param {string} pattern @param {unknown} error */
function mistakeView(pattern, error) {
  const [, column, message] = /^pattern, column (\d+): (.*)/.exec(messageOf(error)) ?? [];
  if (!column) return problem(error);
  const letters = [...pattern];
  const before = letters.slice(0, Number(column) - 1).join("");
  const rest = pattern.slice(before.length);
  const word = /^(?:[\p{L}\p{N}_:]+|.)/u.exec(rest)?.[0] ?? " ";
  const marked = h("code", "", before, h("mark", "", word), rest.slice(word.length));
  return h("p", { className: "problem mistake", role: "alert" }, marked, message);
}

export function entitySearch() {
  const name = textInput({ placeholder: "name or id", ariaKeyShortcuts: "/" });
  const pattern = textInput({ placeholder: "Health(points < 10), !Dead", className: "pattern" });
  const mistake = h("div");
  const list = h("ul", { className: "rows found", ariaLabel: "Entities found" });
  const tally = h("span", { role: "status" });
  const more = button("Show more", () => search(true), { hidden: true });
  const begin = requests();

  /** @type {Map<string, HTMLElement>} */
  let rows = new Map();
  /** @type {{name?: string, pattern?: string}} */
  let query = {};
  /** @type {string | undefined} */
  let cursor;
  let chosen = "";

  makeChoosable(list, (row) => {
    const entity = [...rows].find(([, each]) => each === row)?.[0];
    location.hash = href("entities", { entity });
  });

  /** @param {Entity[]} entities */
  function add(entities) {
    for (const entity of entities) {
      if (rows.has(entity.id)) continue;
      const title = h("bdi", entity.name ? "title" : "title faint", titleOf(entity));
      const has = h("span", "has", Object.keys(entity.components).join("  "));
      const row = h("li", { role: "option" }, title, has);
      rows.set(entity.id, row);
      list.append(row);
    }
    markChosen(list, rows.get(chosen));
  }

  // A whole name or an id is found at once, however large the world.
  async function exactMatch() {
    if (!query.name || query.pattern) return [];
    return call("get_entity", { entity: query.name }).then(
      (entity) => [entity],
      () => [],
    );
  }

  /** @param {boolean} goOn @param {() => boolean} isLatest */
  async function readPages(goOn, isLatest) {
    const exact = goOn ? [] : await exactMatch();
    const goal = (goOn ? rows.size : 0) + ROWS_AT_A_TIME;
    for (let fresh = !goOn; fresh || (cursor && rows.size < goal); fresh = false) {
      const paging = { cursor: fresh ? undefined : cursor, limit: ROWS_AT_A_TIME };
      const page = await call("query_entities", { ...query, ...paging });
      if (!isLatest()) return;
      if (fresh) reset();
      add([...exact, ...page.entities]);
      cursor = page.next_cursor;
      tally.textContent = `${counted(rows.size, "entity", "entities")} so far, searching…`;
    }
    tally.textContent = `${cursor ? "The first " : ""}${counted(rows.size, "entity", "entities")}`;
    more.hidden = !cursor;
  }

  /** @param {Refusal} [refusal] */
  function reset(refusal) {
    rows = new Map();
    fill(list);
    fill(tally);
    fill(mistake, refusal && mistakeView(query.pattern ?? "", refusal));
    pattern.ariaInvalid = refusal ? "true" : null;
  }

  async function search(goOn = false) {
    const isLatest = begin();
    if (!goOn) more.hidden = true;
    await readPages(goOn, isLatest).catch((error) => {
      if (!(error instanceof Refusal)) unlessAway(error);
      else if (isLatest()) reset(error);
    });
  }

  const apply = settled(() => adjust("entities", { name: name.value, pattern: pattern.value }));
  const bar = h(
    "div",
    { className: "toolbar", oninput: apply },
    field("Name", name),
    field("Pattern", pattern),
    h(
      "div",
      "actions",
      button("Refresh", () => search()),
    ),
  );
  return {
    element: h("div", "pane master", bar, mistake, list, h("p", "meter", tally, more)),
    search,
    /** @param {import("./place.js").Settings} settings @param {boolean} arriving */
    show(settings, arriving) {
      const isNew = settings.name !== query.name || settings.pattern !== query.pattern;
      if (!isNew && !arriving) return;
      query = { name: settings.name, pattern: settings.pattern };
      name.value = query.name ?? "";
      pattern.value = query.pattern ?? "";
      search();
    },
    /** @param {string} id */
    mark(id) {
      chosen = id;
      markChosen(list, rows.get(id));
    },
  };
}

// Shows which listeners would hear an event as the world stands, and what stops the others.
import { badge, counted, digits, h, hint, region } from "./dom.js";
import { ruleName } from "./names.js";
import { call } from "./rpc.js";

/** Marks the term that fails, which `why` begins with. @param {Explanation} listener */
function patternView({ match = "", why = "" }) {
  const term = /^(.*?) fails/.exec(why)?.[1] ?? "";
  const at = term ? `, ${match},`.indexOf(` ${term},`) - 1 : -1;
  if (at < 0) return h("code", "", match);
  return h("code", "", match.slice(0, at), h("mark", "", term), match.slice(at + term.length));
}

/** @param {Explanation} listener @param {boolean} ran */
const listenerView = (listener, ran) =>
  h(
    "li",
    "",
    h(
      "div",
      "",
      ruleName(listener.name),
      " ",
      patternView(listener),
      listener.runs && [" ", badge("would run", "good")],
      ran && [" ", badge("ran in this fire")],
    ),
    listener.why && hint(listener.why),
  );

/**
 * Beside a trace, it lists only those that would not run.
 * @param {EventArguments} event @param {Trace} [trace]
 */
export async function explanation(event, trace) {
  const page = await call("explain_event", { ...event, limit: 1000 });
  const ran = new Set(trace?.steps.map((step) => step.listener));
  const listed = page.listeners.filter((listener) => !trace || !listener.runs);
  const items = listed.map((listener) => listenerView(listener, ran.has(listener.name)));
  return region(
    "Explanation",
    "explanation",
    h("h3", "", trace ? "Would not run, as the world stands" : "As the world stands"),
    items.length ? h("ul", "", items) : hint(trace ? "Each would run." : "Nobody listens for it."),
    page.next_cursor && hint(`These are among the first 1,000 of ${digits(page.total ?? 0)}.`),
    hint(
      "This judges the event as it is given, before any listener's edit.",
      page.unrelated > 0 && ` Left out: ${counted(page.unrelated, "listener")} for other events.`,
    ),
  );
}

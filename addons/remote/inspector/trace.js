// Shows a fire: each listener in order, what it did, and the fires inside it.
import { badge, counted, h, hint } from "./dom.js";
import { entityLink, ruleName, tinted } from "./names.js";
import { href } from "./place.js";

/** @param {EventArguments} event @param {string} label @param {string} className */
export const tryLink = (event, label, className) =>
  h("a", { className, href: href("try", { event: JSON.stringify(event) }) }, label);

/** @param {Verdict} verdict */
export function verdictView({ cancelled, cancelled_by, reason, failed }) {
  return h(
    "p",
    `verdict ${cancelled ? "bad" : "good"}`,
    h("strong", "", cancelled ? "Cancelled" : "Allowed"),
    cancelled_by && [" by ", ruleName(cancelled_by)],
    reason && [": ", h("q", "", reason)],
    failed && [" ", badge("a listener failed", "warn")],
  );
}

/** @param {Change} change */
function changeView({ what, before, after }) {
  const name = h("span", "what", what);
  if (before === null) return h("li", "", h("ins", "", "+"), " ", name, after && ` ${after}`);
  if (after === null) return h("li", "", h("del", "", "−"), " ", name, before && ` ${before}`);
  return h("li", "", name, " ", h("del", "", before), " → ", h("ins", "", after));
}

/** @param {{omitted?: number}} part */
const omittedView = ({ omitted }) =>
  omitted ? hint(`${counted(omitted, "more item")} left out`) : undefined;

/** @param {Trace} trace */
export function participants({ source, target, again }) {
  return [
    ...(source ? [" from ", entityLink(again?.source ?? source, source)] : []),
    ...(target ? [" at ", entityLink(again?.target ?? target, target)] : []),
  ];
}

/** @param {Trace} trace @returns {HTMLElement} */
function nestedView(trace) {
  return h(
    "details",
    { className: "nested", open: true },
    h(
      "summary",
      "",
      trace.dry_run ? "asks about " : "fires ",
      h("code", "", trace.event),
      participants(trace),
      trace.cancelled && [" ", badge("cancelled", "bad")],
      trace.again && [" ", tryLink(trace.again, "try", "aside")],
    ),
    trace.cancelled && !trace.steps.length && hint(trace.reason),
    stepsView(trace),
  );
}

/** @param {Step} step */
function stepView(step) {
  const { listener, stage, ruling, reason, failure, changes = [], fires = [] } = step;
  const idle = !ruling && !failure && !changes.length && !fires.length;
  const cancels = ruling === "cancelled";
  const item = h(
    "li",
    idle ? "step idle" : "step",
    h("div", "step-head", ruleName(listener), " ", badge(stage)),
    changes.length > 0 && h("ul", "changes-made", changes.map(changeView)),
    cancels && h("p", "ruling bad", "cancels", reason && [": ", h("q", "", reason)]),
    ruling === "uncancelled" && h("p", "ruling good", "un-cancels"),
    failure && h("pre", "ruling warn", `fails: ${failure}`),
    fires.map(nestedView),
    omittedView(step),
  );
  return tinted(item, listener);
}

/** @param {Trace} trace */
export function stepsView(trace) {
  const steps = trace.steps.map(stepView);
  return h(
    "div",
    "",
    steps.length ? h("ol", "steps", steps) : hint("No listener ran."),
    omittedView(trace),
  );
}

// Shows one event of the feed.
import { button, digits, fill, h, hint, problem } from "./dom.js";
import { explanation } from "./explain.js";
import { ruleName } from "./names.js";
import { participants, stepsView, tryLink, verdictView } from "./trace.js";
import { componentsView } from "./values.js";

/** @param {Trace} trace @param {EventArguments} again */
function followUps(trace, again) {
  const answer = h("div");
  const explain = async () => fill(answer, await explanation(again, trace).catch(problem));
  const actions = [
    tryLink(again, "Edit and try again", "button"),
    button("Who would not run?", explain),
  ];
  return [h("div", "actions", actions), answer];
}

/** @param {FeedEvent} event */
export function eventDetail(event) {
  const { trace, type, data } = event;
  const head = [
    h("h2", "", componentsView({ [type]: data, ...event.with })),
    hint(
      `Tick ${digits(event.tick)}, ${event.kind}`,
      event.by && [" by ", ruleName(event.by)],
      trace && participants(trace),
    ),
  ];
  if (!trace)
    return [
      ...head,
      hint("A sent event waits in a queue for the systems that read it. Listeners do not hear it."),
      h(
        "div",
        "actions",
        tryLink({ components: { [type]: data } }, "Edit and try again", "button"),
      ),
    ];
  return [
    ...head,
    verdictView(event),
    stepsView(trace),
    ...(trace.again ? followUps(trace, trace.again) : []),
  ];
}

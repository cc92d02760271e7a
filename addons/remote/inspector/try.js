// The Try it screen: fires an event, or asks what would become of it.
import { button, empty, fill, h, hint, problem, region } from "./dom.js";
import { eventForm } from "./event-form.js";
import { explanation } from "./explain.js";
import { isReadOnly } from "./game.js";
import { attempt } from "./notices.js";
import { requests, settled } from "./pace.js";
import { adjust } from "./place.js";
import { call } from "./rpc.js";
import { isObject } from "./schemas.js";
import { participants, stepsView, verdictView } from "./trace.js";
import { componentsView } from "./values.js";

/** Anyone may have written the address. @param {string} text @returns {EventArguments} */
function parseEvent(text) {
  try {
    const { components, source, target } = JSON.parse(text);
    if (isObject(components))
      return { components, source: String(source ?? ""), target: String(target ?? "") };
  } catch {}
  return { components: {} };
}

/** @template {Done} Result @param {Promise<Result>} change */
async function changeOrThrow(change) {
  await attempt(change, () => {});
  return change;
}

/** @param {EventArguments} event @param {boolean} dry_run */
async function fire(event, dry_run) {
  const outcome = await changeOrThrow(call("fire_event", { ...event, dry_run }));
  const { trace } = outcome;
  return [
    h("h2", "", componentsView(event.components)),
    hint(dry_run ? "A dry run" : "Fired", trace && participants(trace)),
    verdictView(outcome),
    trace && stepsView(trace),
    h("h3", "", "It ended as"),
    h("p", "", componentsView(outcome.components)),
    dry_run && hint("Only the listeners that edit and cancel ran, and the world is as it was."),
  ];
}

/** @param {EventArguments} event */
async function send({ components, source, target }) {
  const [only, another] = Object.entries(components);
  if (!only || another || source || target)
    throw new Error("A sent event is one component, with no source or target.");
  await changeOrThrow(call("send_event", { type: only[0], data: only[1] }));
  return [
    h("h2", "", componentsView(components)),
    hint("Sent. The systems that read it get it in their next tick."),
  ];
}

export function tryScreen() {
  const result = region("Result", "pane detail");
  const begin = requests();
  /** @type {string | undefined} */
  let shown;

  const remember = () => {
    shown = JSON.stringify(form.read());
    adjust("try", { event: shown });
  };
  const form = eventForm(settled(remember));

  /** @param {(event: EventArguments) => Promise<import("./dom.js").Child[] | Node>} action */
  const perform = (action) => async () => {
    const isLatest = begin();
    remember();
    const view = await action(form.read()).catch(problem);
    if (!isLatest()) return;
    fill(result, view);
    result.scrollIntoView({ block: "nearest" });
  };
  const dryRun = perform((event) => fire(event, true));
  const explain = perform(explanation);
  const actions = h(
    "div",
    "actions",
    button("Dry run", dryRun, { className: "primary writes", title: "Key: Enter" }),
    button(
      "Fire",
      perform((event) => fire(event, false)),
      { className: "writes" },
    ),
    button("Send", perform(send), { className: "writes", title: "Queue it for systems" }),
    button("Who would run?", explain),
  );

  const note = h(
    "p",
    "hint when-read-only",
    "The game is read-only, so it runs no listener for you.",
  );
  const pane = region("Event", "pane form", h("h2", "", "An event"), form.element, actions, note);
  pane.onkeydown = ({ key, target }) => {
    if (key === "Enter" && target instanceof HTMLInputElement) (isReadOnly() ? explain : dryRun)();
  };
  return {
    element: h("div", "split", pane, result),
    /** @param {import("./place.js").Settings} settings */
    show({ event = "" }) {
      if (event === shown) return;
      shown = event;
      begin();
      form.write(parseEvent(event));
      fill(result, empty("What would happen?", "Add components, or take an event from the feed."));
    },
  };
}

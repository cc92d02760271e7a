// The game's clock: its tick, and pause, step and speed.
import { badge, button, counted, digits, h, option, redraw } from "./dom.js";
import { status } from "./game.js";
import { attempt } from "./notices.js";
import { call } from "./rpc.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 10];

export function clockControls() {
  const reading = h("span", "reading");
  const toggle = () => attempt(call(status.value?.paused ? "resume" : "pause", {}));
  const pauser = button("Pause", toggle, {
    className: "pauser",
    ariaKeyShortcuts: "k",
    title: "Key: k",
  });

  async function step() {
    if (await attempt(call("pause", {}))) await attempt(call("run_ticks", { count: 1 }));
  }
  const stepper = button("Step", step, { ariaKeyShortcuts: ".", title: "One tick. Key: ." });

  const speed = h("select", { ariaLabel: "Speed" });
  speed.onchange = () => attempt(call("set_speed", { speed: Number(speed.value) }));

  status.watch((now) => {
    if (!now) return;
    redraw(reading, [now.tick, now.paused, now.entity_count, now.read_only], () => [
      h("span", "population", counted(now.entity_count, "entity", "entities")),
      h("span", "", "tick ", h("b", "", digits(now.tick))),
      now.paused && badge("paused", "warn"),
      now.read_only && badge("read-only", "note"),
    ]);
    const label = now.paused ? "Resume" : "Pause";
    redraw(pauser, label, () => label);
    redraw(speed, now.speed, () =>
      [...new Set([...SPEEDS, now.speed])]
        .sort((a, b) => a - b)
        .map((each) =>
          Object.assign(option(`${each}`, `${each}×`), { selected: each === now.speed }),
        ),
    );
  });
  const controls = h("span", "actions writes", pauser, stepper, speed);
  return h("div", { className: "clock", role: "group", ariaLabel: "Clock" }, reading, controls);
}

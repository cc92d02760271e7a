// Says so when the game is away.
import { fill, h } from "./dom.js";
import { stalled } from "./game.js";
import { link } from "./rpc.js";

/** @type {Record<string, [string, string]>} */
const WORDS = {
  stopped: ["The game has stopped.", "This page carries on when it is back."],
  stalled: ["The game is not answering.", "It may be busy, or held in a debugger."],
  locked: [
    "This page needs a new link.",
    "Each works once, and not for long. The game prints one when it starts.",
  ],
};

export function awayBanner() {
  const element = h("p", { className: "banner", role: "status" });
  function draw() {
    const state = link.value === "live" && stalled.value ? "stalled" : link.value;
    const words = WORDS[state];
    document.body.dataset.link = state;
    fill(element, words && [h("strong", "", words[0]), " ", words[1]]);
  }
  link.watch(draw);
  stalled.watch(draw);
  return element;
}

// Changes that the user asks for, and the notices that say how they went.
import { button, h, messageOf } from "./dom.js";
import { lookNow } from "./game.js";

const MOST = 4;

export const notices = h("div", { className: "notices", ariaLive: "polite" });

/** Bad news stays until it is closed. @param {string} text @param {"good" | "bad"} tone */
export function notify(text, tone) {
  const close = () => notice.remove();
  const closer = button("×", close, { className: "quiet", ariaLabel: "Close" });
  const notice = h("div", `notice ${tone}`, h("p", "", text), closer);
  notices.append(notice);
  if (notices.children.length > MOST) notices.firstElementChild?.remove();
  if (tone === "good") setTimeout(close, 5000);
}

/**
 * Returns the change's result, or undefined once its refusal has been shown.
 * @template {Done} Result
 * @param {Promise<Result>} change @param {(error: unknown) => void} refused
 */
export async function attempt(change, refused = (error) => notify(messageOf(error), "bad")) {
  const result = await change.catch(refused);
  for (const error of result?.errors ?? [])
    notify(`${error.culprit ?? "host"}: ${error.message}`, "bad");
  lookNow();
  return result ?? undefined;
}

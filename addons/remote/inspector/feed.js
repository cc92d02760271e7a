// Keeps a subscription to the game's traces open while it is wanted, and takes from it.
import { components } from "./game.js";
import { repeat } from "./pace.js";
import { call, Refusal, run, unlessAway } from "./rpc.js";

const TAKES_IN_A_ROW = 10;

/** @typedef {Methods["take_events"][1]} Take */

/**
 * Returns a function to call when `wanted` has a new answer.
 * @param {object} reader
 * @param {() => FeedFilter | undefined} reader.wanted undefined while no events are
 * @param {(take: Take) => void} reader.taken
 * @param {(refusal?: Refusal) => void} reader.subscribed
 */
export function openFeed({ wanted, taken, subscribed }) {
  /** @type {{subscription: string, run: string, filter: string} | undefined} */
  let open;
  const wantedNow = () => (document.hidden ? undefined : wanted());
  const isStale = () => open?.filter !== JSON.stringify(wantedNow()) || open?.run !== run.value;

  async function close() {
    const closing = open;
    open = undefined;
    // In another run, the same name may be somebody else's subscription.
    if (closing?.run === run.value)
      await call("unsubscribe_events", { subscription: closing.subscription });
  }

  async function subscribe() {
    const filter = wantedNow();
    if (!filter) return;
    const asked = { run: run.value, filter: JSON.stringify(filter) };
    try {
      open = { ...asked, ...(await call("subscribe_traces", filter)) };
      subscribed();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      subscribed(error);
    }
  }

  async function work() {
    if (isStale()) await close();
    if (!open) await subscribe();
    for (let takes = 0; open && !isStale() && takes < TAKES_IN_A_ROW; takes++) {
      const take = await call("take_events", { subscription: open.subscription, limit: 300 });
      if (!isStale()) taken(take);
      if (!take.remaining) break;
    }
  }

  const now = repeat(200, () =>
    work().catch((error) => {
      // It has timed out, as while the computer slept. The next turn opens another.
      if (error instanceof Refusal) open = undefined;
      else unlessAway(error);
    }),
  );
  components.watch(now);
  document.addEventListener("visibilitychange", now);
  addEventListener("pagehide", () => close().catch(() => {}));
  return now;
}

// When work runs: again and again, or only for the latest request.

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/**
 * Runs `task` for ever, one run at a time, with a rest between. Returns a function that cuts the
 * rest short.
 * @param {number} milliseconds @param {() => Promise<unknown>} task
 */
export function repeat(milliseconds, task) {
  let hurry = () => {};
  (async () => {
    for (;;) {
      const hurried = new Promise((wake) => {
        hurry = () => wake(undefined);
      });
      await Promise.resolve().then(task).catch(reportError);
      await Promise.race([hurried, sleep(milliseconds)]);
    }
  })();
  return () => hurry();
}

/** Each call of the result begins a request, and gives a test of whether it is still the last. */
export function requests() {
  let last = 0;
  return () => {
    const own = ++last;
    return () => own === last;
  };
}

/** Runs `task` once calls have stopped for a moment, as in typing. @param {() => void} task */
export function settled(task) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(task, 200);
  };
}

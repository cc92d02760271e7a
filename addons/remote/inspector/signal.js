// A value that others can watch.

/** @template T */
export class Signal {
  /** @type {((value: T) => void)[]} */
  #watchers = [];

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    if (value === this.value) return;
    this.value = value;
    for (const watcher of this.#watchers) watcher(value);
  }

  /** Calls `watcher` now, and after each change. @param {(value: T) => void} watcher */
  watch(watcher) {
    this.#watchers.push(watcher);
    watcher(this.value);
  }
}

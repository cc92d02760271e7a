// Getting in: by a link's code, or by a key that goes only to a server that has said its name.
// passes.c is the other side.

/** @typedef {{name: string, key: string}} Run */

// Only this run's key is stored, for reloads and other tabs. Whatever takes the port later could
// read the storage, but not this list of the runs to come.
const STORED = "evecs-run";
/** @type {Run[]} */
let runs = [];

/** @param {string} path @param {string} secret @param {string} [body] */
export const post = (path, secret, body) =>
  fetch(path, { method: "POST", headers: { Authorization: `Bearer ${secret}` }, body });

/** @param {string} secret @param {Run} [next] the run that the true game would give second */
async function enter(secret, next) {
  const response = await post("enter", secret);
  if (!response.ok) return undefined;
  /** @type {Run[]} */
  const given = (await response.json()).runs;
  if (next && given[1]?.key !== next.key) return undefined;
  runs = given;
  localStorage.setItem(STORED, JSON.stringify(runs[0]));
  return runs[0];
}

/**
 * The run that is serving, or undefined if it is a stranger. Throws if nothing answers.
 * @param {string} code from a link, or ""
 */
export async function findRun(code) {
  const invited = code ? await enter(code) : undefined;
  if (invited) return invited;
  const name = await (await fetch("run")).text();
  const index = runs.findIndex((run) => run.name === name);
  /** @type {Run | null} */
  const known = runs[index] ?? JSON.parse(localStorage.getItem(STORED) ?? "null");
  if (known?.name !== name) return undefined;
  return enter(known.key, index < 0 ? undefined : runs[index + 1]);
}

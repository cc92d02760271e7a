// Starts the real command in scratch folders, and talks to it.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const evecs = process.env.EVECS;

export const MAX_REQUEST = 4 << 20;
export const MODERN = "2026-07-28";

export const meta = (version = MODERN) => ({
  "io.modelcontextprotocol/protocolVersion": version,
  "io.modelcontextprotocol/clientCapabilities": {},
});

export const request = (method, params, id = 1) => ({ jsonrpc: "2.0", id, method, params });

export const toolCall = (name, args, id) =>
  request("tools/call", { name, arguments: args, _meta: meta() }, id);

const root = fs.mkdtempSync(path.join(os.tmpdir(), "evecs-remote-"));
process.on("exit", () => fs.rmSync(root, { recursive: true }));

// A new folder that holds the example mods, or others, as `mods`.
export function scratch(mods = new URL("../example_mods", import.meta.url)) {
  const folder = fs.mkdtempSync(`${root}/`);
  fs.cpSync(mods, `${folder}/mods`, { recursive: true });
  return folder;
}

// Adds a mod with one file besides its manifest.
export function addMod(folder, name, file, contents) {
  fs.mkdirSync(`${folder}/mods/${name}`);
  fs.writeFileSync(`${folder}/mods/${name}/mod.json`, JSON.stringify({ name, version: "1.0.0" }));
  fs.writeFileSync(`${folder}/mods/${name}/${file}`, contents);
}

export async function until(condition) {
  for (const end = Date.now() + 60000; !(await condition()); await sleep(10))
    assert.ok(Date.now() < end, `timed out on ${condition}`);
}

// Runs `evecs mcp` on these lines. Every line that it prints must be a JSON-RPC reply.
export function pipe(folder, args, lines) {
  const input = lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line)));
  const options = { cwd: folder, input: input.join("\n"), encoding: "utf8" };
  const { stdout, stderr, status } = spawnSync(evecs, ["mcp", ...args], options);
  const printed = stdout.split("\n");
  assert.equal(printed.pop(), "");
  const replies = printed.map((line) => JSON.parse(line));
  for (const reply of replies.flat()) {
    assert.equal(reply.jsonrpc, "2.0");
    assert.notEqual("result" in reply, "error" in reply);
  }
  return { replies, stderr, status };
}

// Starts `evecs run mods --serve` or another `command`, which must end with `game.status` when the
// test does.
export async function startGame(t, { folder = scratch(), args = [], command, env } = {}) {
  const [program, ...words] = command ?? [evecs, "run", "mods", "--serve", ...args];
  const child = spawn(program, words, { cwd: folder, env });
  const closed = once(child, "close");
  const game = { folder, file: `${folder}/evecs-endpoint.json`, log: "", child, status: 0 };
  child.stdout.resume();
  child.stderr.on("data", (text) => {
    game.log += text;
  });
  game.stop = async () => {
    game.stopping ??= child.kill("SIGINT");
    assert.deepEqual(await closed, [game.status, null], game.log);
  };
  t.after(game.stop);
  await until(() => /http:.*\n/.test(game.log) || child.exitCode !== null);
  Object.assign(game, JSON.parse(fs.readFileSync(game.file, "utf8")));
  game.port = Number(new URL(game.url).port);

  // A header that is undefined is left out.
  game.post = async (route, body, extra = {}, method = "POST") => {
    const given = Object.entries({ authorization: `Bearer ${game.token}`, ...extra });
    const headers = Object.fromEntries(given.filter(([, value]) => value !== undefined));
    const sent = http.request(game.url + route, { method, headers });
    sent.end(typeof body === "string" ? body : JSON.stringify(body));
    const [[response]] = await Promise.all([once(sent, "response"), once(sent, "finish")]);
    const text = Buffer.concat(await response.toArray()).toString();
    return {
      status: response.statusCode,
      headers: response.headers,
      body: text && JSON.parse(text),
    };
  };
  game.call = async (method, params) => {
    const { body } = await game.post("/rpc", request(method, params));
    assert.ok(body.result, JSON.stringify(body));
    return body.result;
  };
  game.tick = async () => (await game.call("describe_world", { limit: 1 })).tick;
  game.goesOn = async () => {
    const before = await game.tick();
    await until(async () => (await game.tick()) > before);
  };
  return game;
}

// A game that is paused at tick 0, just after its setup.
export async function startPausedGame(t, folder = scratch()) {
  pipe(folder, ["mods"], [toolCall("save_world", { name: "start" })]);
  const game = await startGame(t, { folder });
  await game.call("pause");
  await game.call("load_world", { name: "start" });
  return game;
}

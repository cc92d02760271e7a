// The official MCP clients, in each era and over each transport.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { MAX_REQUEST, MODERN, addMod, evecs, scratch, startPausedGame, until } from "./support.js";

const me = { name: "test", version: "1" };
const newer = (mode, version) => ({
  make: () => new v2.Client(me, { versionNegotiation: { mode } }),
  Stdio: Stdio2,
  Http: v2.StreamableHTTPClientTransport,
  version,
});
const kits = {
  "sdk 1": { make: () => new Client(me), Stdio: Stdio1, Http: StreamableHTTPClientTransport },
  "client 2 with a handshake": newer("legacy", "2025-11-25"),
  "client 2 without one": newer({ pin: MODERN }, MODERN),
  "client 2 left to choose": newer("auto", MODERN),
};

const command = (kit, cwd, ...args) =>
  new kit.Stdio({
    command: evecs,
    args: ["mcp", ...args],
    cwd,
    env: process.env,
    stderr: "ignore",
  });
const overHttp = (kit, { url, token }) =>
  new kit.Http(new URL(`${url}/mcp`), {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
  });
const transports = {
  stdio: (_, kit, folder = scratch()) => command(kit, folder, "mods"),
  attached: async (t, kit, folder) =>
    command(kit, scratch(), "--attach", (await startPausedGame(t, folder)).file),
  http: async (t, kit, folder) => overHttp(kit, await startPausedGame(t, folder)),
};

// With members for odd values, and ticks so slow that a million take minutes.
function oddMods() {
  const folder = scratch();
  const script = `evecs.component("Odd", "x: f64, n: u64, s: string")
    evecs.system { run = function() for _ = 1, 100000 do end end }`;
  addMod(folder, "odd", "init.lua", script);
  return folder;
}

async function connect(t, kit, transport) {
  const client = kit.make();
  await client.connect(transport);
  t.after(() => client.close());
  const call = async (name, args) => {
    const result = await client.callTool({ name, arguments: args });
    assert.equal(result.isError, false, result.content[0].text);
    assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
    return result.structuredContent;
  };
  const refusal = async (name, args) => {
    const result = await client.callTool({ name, arguments: args });
    assert.equal(result.isError, true);
    return result.content[0].text;
  };
  return { client, call, refusal };
}

async function checkTools(client) {
  const { tools } = await client.listTools();
  const having = (hint) => tools.filter((tool) => tool.annotations[hint]).map((tool) => tool.name);
  assert.equal(tools.length, 27);
  assert.equal(
    having("readOnlyHint").join(" "),
    "describe_world query_entities get_entity get_holders get_errors list_saves explain_event",
  );
  assert.equal(
    tools
      .filter(({ annotations }) => !annotations.readOnlyHint && !annotations.destructiveHint)
      .map((tool) => tool.name)
      .join(" "),
    "spawn_entity subscribe_events subscribe_traces send_event",
  );
  assert.deepEqual(tools.find((tool) => tool.name === "run_ticks").inputSchema.required, ["count"]);
}

async function checkDuel(call) {
  const source = (await call("get_entity", { entity: "rogue" })).id;
  const target = (await call("get_entity", { entity: "knight" })).id;
  const { subscription } = await call("subscribe_events", { types: ["Damage", "Died"] });
  assert.deepEqual(await call("run_ticks", { count: 10 }), { ticks_run: 10, tick: 10 });
  const blow = {
    type: "Damage",
    kind: "fired",
    source,
    source_name: "rogue",
    target,
    target_name: "knight",
  };
  const critical = { ...blow, data: { amount: 17 }, with: { Critical: {} }, cancelled: false };
  const verdict = { cancelled: true, reason: "the shield broke", cancelled_by: "armor:block" };
  assert.deepEqual(await call("take_events", { subscription }), {
    events: [
      { tick: 2, ...blow, data: { amount: 10 }, ...verdict },
      { tick: 4, ...critical },
      { tick: 6, ...critical },
      { tick: 6, type: "Died", kind: "sent", data: { who: target } },
    ],
    dropped: 0,
    remaining: 0,
  });
}

for (const [who, kit] of Object.entries(kits))
  for (const [over, open] of Object.entries(transports))
    test(`${who}, ${over}: sees each event of the duel`, async (t) => {
      const { client, call, refusal } = await connect(t, kit, await open(t, kit));
      if (kit.version) assert.equal(client.getNegotiatedProtocolVersion(), kit.version);
      if (kit.version !== MODERN) await client.ping();
      assert.equal(client.getServerVersion().name, "evecs");
      await checkTools(client);
      await checkDuel(call);
      assert.match(await refusal("run_ticks", { cont: 1 }), /Did you mean "count"/);
      assert.match(await refusal("get_entity", { entity: "knight" }), /knight/);
      await assert.rejects(client.callTool({ name: "fly", arguments: {} }), { code: -32602 });
    });

async function checkOddValues(call, refusal) {
  const spawn = async (Odd) => (await call("spawn_entity", { components: { Odd } })).components.Odd;
  assert.deepEqual(await spawn({ x: 1e20, n: 1e19, s: "a\0b\ud83d" }), {
    x: 1e20,
    n: "10000000000000000000",
    s: "a\ufffdb\ufffd",
  });
  assert.match(await refusal("spawn_entity", { components: { Odd: { n: 1e20 } } }), /Odd\.n/);
}

async function checkCancelling(client, call, kit) {
  const tick = async () => (await call("describe_world", { limit: 1 })).tick;
  const stop = new AbortController();
  const params = { name: "run_ticks", arguments: { count: 1000000, timeout: 50 } };
  const options = { signal: stop.signal };
  const running = kit.version
    ? client.callTool(params, options)
    : client.callTool(params, undefined, options);
  await sleep(300);
  stop.abort();
  await assert.rejects(running);
  // Left to run, it would outlast this wait.
  const began = Date.now();
  await until(async () => (await tick()) === (await sleep(100).then(tick)));
  assert.ok(Date.now() - began < 25000);
  assert.ok((await tick()) > 0);
}

for (const [who, kit] of Object.entries(kits))
  for (const [over, open] of Object.entries(transports))
    test(`${who}, ${over}: gets its own answer to odd requests, and can cancel`, async (t) => {
      const { client, call, refusal } = await connect(t, kit, await open(t, kit, oddMods()));
      await checkOddValues(call, refusal);
      const wrong = { code: -32602 };
      await assert.rejects(client.listTools({ cursor: "nonsense" }), wrong);
      await assert.rejects(client.callTool({ name: "pause", arguments: [1] }), wrong);
      if (over !== "http")
        await assert.rejects(call("get_entity", { entity: "x".repeat(MAX_REQUEST) }), /4 MiB/);
      await checkCancelling(client, call, kit);
    });

test("over HTTP, a client cancels its own request and not another's of the same id", async (t) => {
  const kit = kits["sdk 1"];
  const game = await startPausedGame(t, oddMods());
  const [first, second] = [
    await connect(t, kit, overHttp(kit, game)),
    await connect(t, kit, overHttp(kit, game)),
  ];
  const stop = new AbortController();
  const params = { name: "run_ticks", arguments: { count: 1000000, timeout: 2 } };
  const cancelled = first.client.callTool(params, undefined, { signal: stop.signal });
  const other = second.call(params.name, params.arguments);
  await sleep(300);
  stop.abort();
  await assert.rejects(cancelled);
  assert.equal((await other).timed_out, true);
});

test("an agent saves, edits a mod, reloads it and replays", async (t) => {
  const kit = kits["client 2 without one"];
  const folder = scratch();
  const { call, refusal } = await connect(t, kit, command(kit, folder, "mods"));
  const file = `${folder}/mods/crits/init.lua`;
  const script = fs.readFileSync(file, "utf8");
  const healthAfterTwoBlows = async () => {
    assert.equal((await call("load_world", { name: "start" })).tick, 0);
    await call("run_ticks", { count: 4 });
    return (await call("get_entity", { entity: "knight" })).components.Health.points;
  };
  assert.deepEqual(await call("save_world", { name: "start" }), {
    file: "saves/start.json",
    tick: 0,
  });
  assert.equal(await healthAfterTwoBlows(), 13);

  fs.writeFileSync(file, "this is not Lua");
  assert.match(await refusal("reload_mod", { name: "crits" }), /init\.lua:1/);
  assert.equal(await healthAfterTwoBlows(), 13);

  fs.writeFileSync(file, script.replace("* 2", "* 3"));
  assert.deepEqual(await call("reload_mod", { name: "crits" }), { reloaded: "crits" });
  assert.equal(await healthAfterTwoBlows(), 3);
  const { timings } = await call("get_timings", { filter: "duel:attack" });
  assert.equal(timings[0].calls, 2); // since the last load, which restarted its mod
});

test("under --watch, an edit counts from the next call", async (t) => {
  const kit = kits["sdk 1"];
  const folder = scratch();
  const { call } = await connect(t, kit, command(kit, folder, "mods", "--watch"));
  fs.appendFileSync(`${folder}/mods/crits/init.lua`, 'evecs.tag("Lucky")\n');
  assert.equal((await call("describe_world", { filter: "Lucky" })).components[0].mod, "crits");
  fs.writeFileSync(`${folder}/mods/crits/init.lua`, "this is not Lua");
  const [mod] = (await call("describe_world", { filter: "crits" })).mods;
  assert.equal(mod.state, "loaded");
  assert.match(mod.reason, /init\.lua:1/);
});

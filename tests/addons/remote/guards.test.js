// The HTTP endpoint of a running game: each guard gives its refusal, and the game goes on.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import test from "node:test";
import {
  MAX_REQUEST,
  MODERN,
  addMod,
  meta,
  request,
  scratch,
  startGame,
  toolCall,
} from "./support.js";

const pause = request("pause");
const look = request("describe_world", { limit: 1 });

function guardTest(name, body, options) {
  test(name, async (t) => {
    const game = await startGame(t, options);
    await body(game, t);
    await game.goesOn();
  });
}

async function refused(answer, status, words) {
  const response = await answer;
  assert.equal(response.status, status);
  assert.match(response.body.error.message, words);
  return response;
}

async function open(t, game, text = "") {
  const socket = net.connect(game.port, "127.0.0.1");
  t.after(() => socket.destroy());
  await once(socket, "connect");
  socket.on("error", () => {}).write(text);
  return socket;
}

const head = (game, length) =>
  `POST /rpc HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer ${game.token}\r\n` +
  `Content-Length: ${length}\r\n\r\n`;
const whole = (game, message) =>
  head(game, JSON.stringify(message).length) + JSON.stringify(message);

guardTest("curl calls methods, and is told when its body is too large", (game) => {
  const curl = (input) => {
    const options = ["-sS", "--noproxy", "*", "-w", "\n%{http_code}", "--data-binary", "@-"];
    const header = ["-H", `Authorization: Bearer ${game.token}`];
    const output = execFileSync("curl", [...options, ...header, `${game.url}/rpc`], { input });
    return output.toString().split("\n");
  };
  const [body, status] = curl(JSON.stringify(request("get_entity", { entity: "rogue" }, "a")));
  const { id, result } = JSON.parse(body);
  assert.deepEqual([status, id, result.components], ["200", "a", { Health: { points: 20 } }]);
  assert.deepEqual(curl(JSON.stringify({ ...look, id: undefined })), ["", "202"]);
  assert.equal(curl(" ".repeat(MAX_REQUEST + 1))[1], "413");
});

guardTest("it listens on loopback alone", (game) => {
  const port = game.port.toString(16).toUpperCase().padStart(4, "0");
  const listening = fs
    .readFileSync("/proc/net/tcp", "utf8")
    .match(RegExp(`\\w+:${port} 0+:0000 0A`, "g"));
  assert.deepEqual(listening, [`0100007F:${port} 00000000:0000 0A`]);
});

guardTest("a missing or wrong token gets 401", async (game) => {
  const { token } = game;
  const nearly = token.slice(0, -1) + (token.endsWith("0") ? "1" : "0");
  const wrong = ["", nearly, token.slice(0, -1), `${token}0`].map((text) => `Bearer ${text}`);
  for (const route of ["/rpc", "/mcp", "/"])
    for (const authorization of [undefined, token, `Basic ${token}`, ...wrong]) {
      const { headers } = await refused(game.post(route, pause, { authorization }), 401, /token/);
      assert.equal(headers["www-authenticate"], "Bearer");
    }
  assert.equal((await game.post("/rpc", look, { authorization: `bearer ${token}` })).status, 200);
});

guardTest("a foreign Origin or Host gets 403", async (game, t) => {
  const { port } = game;
  const origins = [
    "http://game.example",
    "null",
    `http://localhost:${port + 1}`,
    `${game.url}.example`,
  ];
  const hosts = ["game.example", `localhost.example:${port}`, `127.0.0.1:${port}@game.example`];
  for (const route of ["/rpc", "/mcp"]) {
    for (const origin of origins)
      await refused(game.post(route, pause, { origin }), 403, /foreign/);
    for (const host of hosts) await refused(game.post(route, pause, { host }), 403, /foreign/);
  }
  const nameless = await open(t, game, "POST /rpc HTTP/1.0\r\n\r\n");
  assert.match(String(await once(nameless, "data")), /^HTTP\/1\.1 403/);
  for (const headers of [{ origin: game.url }, { host: `localhost:${port}` }])
    assert.equal((await game.post("/rpc", look, headers)).status, 200);
});

guardTest("other paths and verbs are told where to go", async (game) => {
  await refused(game.post("/", pause), 404, /\/rpc.*\/mcp/);
  for (const verb of ["GET", "DELETE"]) await refused(game.post("/mcp", "", {}, verb), 405, /POST/);
});

guardTest("a body of 4 MiB is served, and one byte more gets 413", async (game, t) => {
  for (const headers of [{}, { "transfer-encoding": "chunked" }]) {
    const post = (message, size) =>
      game.post("/rpc", JSON.stringify(message).padEnd(size), headers);
    assert.ok((await post(look, MAX_REQUEST)).body.result);
    await refused(post(pause, MAX_REQUEST + 1), 413, /4 MiB/);
  }
  const boaster = await open(t, game, head(game, 10 ** 12));
  assert.match(String(await once(boaster, "data")), /^HTTP\/1\.1 413/);
});

guardTest("malformed or deeply nested JSON gets a parse error", async (game) => {
  for (const route of ["/rpc", "/mcp"]) {
    for (const body of ["", '{"jsonrpc": "2.0",', "\0"]) {
      const response = await refused(game.post(route, body), 400, /not JSON/);
      assert.equal(response.body.error.code, -32700);
    }
    await refused(game.post(route, "[".repeat(1000000)), 400, /depth/);
  }
});

guardTest("a save name with a path in it is refused", async (game) => {
  const names = ["../out", "a/b", `${game.folder}/out`, "..", ".hidden", "a\\b", "C:a", "a\nb", ""];
  for (const method of ["save_world", "load_world"])
    for (const name of [...names, "n".repeat(101)])
      await refused(game.post("/rpc", request(method, { name })), 200, /plain name/);
  assert.deepEqual(fs.readdirSync(game.folder).sort(), ["evecs-endpoint.json", "mods"]);
  for (const name of ["n".repeat(100), "día 1.json"]) await game.call("save_world", { name });
  assert.deepEqual(fs.readdirSync(`${game.folder}/saves`).sort(), [
    "día 1.json",
    `${"n".repeat(100)}.json`,
  ]);
  await refused(game.post("/rpc", request("load_world", { name: "none" })), 200, /none\.json/);
});

guardTest(
  "every write is refused under --read-only",
  async (game) => {
    const entity = "rogue";
    const writes = {
      spawn_entity: {},
      despawn_entity: { entity },
      set_component: { entity, component: "Health", value: { points: 1 } },
      remove_component: { entity, component: "Health" },
      run_ticks: { count: 1 },
      pause: {},
      resume: {},
      set_speed: { speed: 0 },
      fire_event: { components: { Damage: { amount: 5 } }, target: entity },
      send_event: { type: "Died", data: { who: entity } },
      save_world: { name: "a" },
      load_world: { name: "a" },
      capture_world: {},
      restore_world: {},
      reload_mod: { name: "duel" },
    };
    for (const [method, params] of Object.entries(writes))
      await refused(game.post("/rpc", request(method, params)), 200, /read-only/);
    assert.equal((await game.call("get_entity", { entity })).components.Health.points, 20);
  },
  { args: ["--read-only"] },
);

guardTest("MCP's headers must repeat the body", async (game) => {
  const right = {
    "mcp-protocol-version": MODERN,
    "mcp-method": "tools/call",
    "mcp-name": "get_timings",
  };
  const outcome = async (message, headers) => {
    const { status, body } = await game.post("/mcp", message, { ...right, ...headers });
    return [status, body.error?.code];
  };
  const call = toolCall("get_timings");
  const encoded = (name) => ({ "mcp-name": `=?base64?${btoa(name)}?=` });
  for (const headers of [{}, encoded("get_timings")])
    assert.deepEqual(await outcome(call, headers), [200, undefined]);
  for (const name of Object.keys(right))
    for (const value of [undefined, "2025-11-25"])
      assert.deepEqual(await outcome(call, { [name]: value }), [400, -32020]);
  for (const name of ["get_timing", "get_timings2"])
    assert.deepEqual(await outcome(call, encoded(name)), [400, -32020]);

  const list = (params, version) =>
    outcome(request("tools/list", params), {
      "mcp-method": "tools/list",
      "mcp-protocol-version": version,
    });
  assert.deepEqual(await list({}, MODERN), [400, -32602]);
  assert.deepEqual(await list({ _meta: meta("2099-01-01") }, "2099-01-01"), [400, -32022]);
  assert.deepEqual(await list({}, "2099-01-01"), [400, -32022]);
  assert.deepEqual(await list({}, undefined), [200, undefined]);
  assert.deepEqual(
    await outcome(request("fly", { _meta: meta() }), { "mcp-method": "fly" }),
    [404, -32601],
  );
  assert.deepEqual(await outcome({ jsonrpc: "2.0", method: "notifications/initialized" }), [
    202,
    undefined,
  ]);
});

guardTest("clients that stall hold nothing up, and are dropped in the end", async (game, t) => {
  const stalled = [];
  for (const text of ["", "POST /rpc HT", `${head(game, 100)}{`])
    stalled.push(await open(t, game, text));
  const deaf = await open(t, game, whole(game, request("describe_world")).repeat(5000));
  deaf.pause();
  await game.goesOn();
  assert.ok(stalled.every((socket) => !socket.closed));
  await Promise.all(stalled.map((socket) => once(socket.resume(), "close")));
});

guardTest("clients that hang up at any point give up their places", async (game, t) => {
  const witness = (await open(t, game)).resume();
  const text = whole(game, look);
  for (const hangUp of ["end", "resetAndDestroy"])
    for (let length = 0; length <= text.length; length++)
      (await open(t, game, text.slice(0, length)))[hangUp]();
  await game.goesOn();
  assert.ok(!witness.readableEnded, "it took the timeout to make room");
});

guardTest("the 129th connection waits for a place", async (game, t) => {
  const others = [];
  while (others.length < 127) others.push(await open(t, game));
  const last = await open(t, game, whole(game, look));
  await once(last, "data");
  const extra = await open(t, game, whole(game, look));
  const answered = once(extra, "data");
  for (let frames = 0; frames < 5; frames++) {
    last.write(whole(game, look));
    await once(last, "data");
  }
  assert.equal(extra.bytesRead, 0);
  for (const socket of others) socket.destroy();
  assert.match(String(await answered), /^HTTP\/1\.1 200/);
});

test("a long run_ticks leaves frames and other clients their turn, and ends with its client", async (t) => {
  const folder = scratch();
  addMod(
    folder,
    "slow",
    "init.lua",
    "evecs.system { run = function() for _ = 1, 100000 do end end }",
  );
  const game = await startGame(t, { folder });
  await game.call("pause");
  assert.equal((await game.call("run_ticks", { count: 200 })).ticks_run, 200);
  assert.equal((await game.call("run_ticks", { count: 1000000, timeout: 0.1 })).timed_out, true);

  const endless = whole(game, request("run_ticks", { count: 1000000, timeout: 50 }));
  const runner = await open(t, game, endless);
  await game.goesOn();
  assert.equal(runner.bytesRead, 0);
  runner.destroy();
  await game.tick();
  const reached = await game.tick();
  assert.equal(await game.tick(), reached);

  // Only the game's own loop can stop it, which it does with a request under way.
  const cutOff = await open(t, game, endless);
  await game.goesOn();
  await game.stop();
  assert.equal(cutOff.bytesRead, 0);
});

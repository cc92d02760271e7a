// `evecs mcp` over a raw pipe, where nothing is skipped as the official clients would skip it.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { MAX_REQUEST, MODERN, addMod, meta, pipe, request, scratch, toolCall } from "./support.js";

const repliesTo = (...lines) => pipe(scratch(), ["mods"], lines).replies;
const hello = (protocolVersion) => request("initialize", { protocolVersion, capabilities: {} });

test("every line is a reply, even while mods print", () => {
  const folder = scratch();
  addMod(folder, "noisy", "mod.so", fs.readFileSync(process.env.NOISY_MOD));
  const { replies, stderr, status } = pipe(
    folder,
    ["mods"],
    [
      hello("2025-11-25"),
      { jsonrpc: "2.0", method: "notifications/initialized" },
      toolCall("run_ticks", { count: 10 }, 2),
      toolCall("reload_mod", { name: "noisy" }, 3),
      request("ping", {}, "last"),
    ],
  );
  assert.deepEqual(
    replies.map((reply) => reply.id),
    [1, 2, 3, "last"],
  );
  for (const text of ["loading noisy", "no newline", "written", "releasing", "knight died"])
    assert.ok(stderr.includes(text), text);
  assert.equal(status, 0);
});

test("the handshake agrees on the client's version, or else offers the latest", () => {
  const known = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
  const replies = repliesTo(...[...known, "1999-01-01", MODERN].map(hello));
  assert.deepEqual(
    replies.map((reply) => reply.result.protocolVersion),
    [...known, "2025-11-25", "2025-11-25"],
  );
  assert.deepEqual(replies[0].result.capabilities, { tools: {} });
});

test("without a handshake, each request gives its version and capabilities", () => {
  const versionOnly = { "io.modelcontextprotocol/protocolVersion": MODERN };
  const replies = repliesTo(
    request("tools/list"),
    request("server/discover"),
    request("tools/list", { _meta: versionOnly }),
    request("tools/list", { _meta: meta("2099-01-01") }),
    request("ping", { _meta: meta() }),
    toolCall("fly", {}),
  );
  assert.deepEqual(
    replies.map((reply) => reply.error.code),
    [-32602, -32602, -32602, -32022, -32601, -32602],
  );
  assert.equal(replies[3].error.data.requested, "2099-01-01");
  assert.ok(replies[3].error.data.supported.includes(MODERN));
});

test("results say that they are complete, and lists how long they keep", () => {
  const [discovery, list, call, mistake] = repliesTo(
    request("server/discover", { _meta: meta() }),
    request("tools/list", { _meta: meta() }),
    toolCall("pause"),
    toolCall("run_ticks", { count: "ten" }),
  ).map((reply) => reply.result);
  for (const result of [discovery, list, call, mistake]) {
    assert.equal(result.resultType, "complete");
    assert.equal(result._meta["io.modelcontextprotocol/serverInfo"].name, "evecs");
  }
  for (const { ttlMs, cacheScope } of [discovery, list])
    assert.deepEqual([ttlMs, cacheScope], [3600000, "private"]);
  assert.equal(discovery.supportedVersions[0], MODERN);
  assert.equal(mistake.isError, true);
});

test("notifications, replies and blank lines get no answer and run nothing", () => {
  const replies = repliesTo(
    { ...toolCall("run_ticks", { count: 5 }), id: undefined },
    { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } },
    { jsonrpc: "2.0", id: 9, result: {} },
    "",
    " \r",
    `${JSON.stringify(toolCall("run_ticks", { count: 0 }))}\r`,
  );
  assert.deepEqual(
    replies.map((reply) => reply.result.structuredContent),
    [{ ticks_run: 0, tick: 0 }],
  );
});

test("whole numbers may be written with a point", () => {
  const line = JSON.stringify(toolCall("run_ticks", { count: 7 }, 7)).replaceAll(":7", ":7.0");
  const [{ id, result }] = repliesTo(line);
  assert.deepEqual([id, result.structuredContent.tick], [7, 7]);
});

test("a batch, which 2025-03-26 allows, gets a batch", () => {
  const [, batch] = repliesTo(hello("2025-03-26"), [request("ping", {}, 2), request("fly", {}, 3)]);
  assert.deepEqual([batch[0].result, batch[1].error.code], [{}, -32601]);
});

test("a bad line gets its error and the next is served", () => {
  const ping = JSON.stringify(request("ping"));
  const replies = repliesTo(
    "not JSON",
    "[".repeat(100000),
    ping.padEnd(MAX_REQUEST + 1),
    request("ping", {}, null),
    ping.padEnd(MAX_REQUEST),
  );
  assert.deepEqual(
    replies.map((reply) => reply.error?.code),
    [-32700, -32700, -32600, -32600, undefined],
  );
  assert.match(replies[2].error.message, /4 MiB/);
  assert.ok(!("id" in replies[0]));
});

test("--read-only lists and runs only what reads", () => {
  const [list, write, read] = pipe(
    scratch(),
    ["mods", "--read-only"],
    [
      request("tools/list", { _meta: meta() }),
      toolCall("despawn_entity", { entity: "knight" }),
      toolCall("get_entity", { entity: "knight" }),
    ],
  ).replies.map((reply) => reply.result);
  assert.equal(list.tools.filter((tool) => tool.annotations.readOnlyHint).length, 7);
  assert.equal(list.tools.length, 12);
  assert.match(write.content[0].text, /read-only/);
  assert.equal(read.structuredContent.components.Health.points, 30);
});

test("a broken mod's errors reach the caller, and the exit status", () => {
  const folder = scratch();
  addMod(folder, "garbled", "init.lua", "this is not Lua");
  addMod(
    folder,
    "clumsy",
    "init.lua",
    'evecs.system { name = "trip", run = function() error("oops") end }',
  );
  const { replies, status } = pipe(
    folder,
    ["mods"],
    [toolCall("describe_world", { filter: "garbled" }), toolCall("run_ticks", { count: 1 })],
  );
  const [{ mods }, { errors }] = replies.map((reply) => reply.result.structuredContent);
  assert.equal(mods[0].state, "failed");
  assert.match(mods[0].reason, /init\.lua:1/);
  assert.equal(errors[0].culprit, "clumsy:trip");
  assert.match(errors[0].message, /init\.lua:1: oops/);
  assert.equal(status, 1);
});

// `evecs mcp --attach`, and the file that it reads.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { evecs, pipe, scratch, startGame, toolCall } from "./support.js";

const attach = (game, file, line, ...more) =>
  pipe(game.folder, ["--attach", file, ...more], [line]);

test("the file is its owner's alone, has a new token each time, and goes with the game", async (t) => {
  const folder = scratch();
  fs.writeFileSync(`${folder}/evecs-endpoint.json`, "left over", { mode: 0o666 });
  const first = await startGame(t, { folder });
  assert.equal(fs.statSync(first.file).mode & 0o777, 0o600);
  assert.match(first.url, /^http:\/\/127\.0\.0\.1:\d+$/);
  assert.match(first.token, /^[0-9a-f]{64}$/);
  assert.ok(!first.log.includes(first.token));

  const second = await startGame(t, { folder });
  assert.notEqual(second.token, first.token);
  await first.stop();
  assert.ok(fs.existsSync(second.file));
  await second.stop();
  assert.deepEqual(fs.readdirSync(folder), ["mods"]);
});

test("only the endpoint's own form of address is followed", async (t) => {
  const game = await startGame(t);
  const { url, token, port } = game;
  for (const contents of [
    { url: `http://localhost:${port}`, token },
    { url: `https://127.0.0.1:${port}`, token },
    { url: `${url}@127.0.0.1:${port}`, token },
    { url: `http://127.0.0.1:${port + 65536}`, token },
    { url, token: `${token}\r\nX: y` },
    { url },
  ]) {
    fs.writeFileSync(`${game.folder}/other.json`, JSON.stringify(contents));
    const { replies, stderr, status } = attach(game, "other.json", toolCall("pause"));
    assert.deepEqual([replies, status], [[], 2]);
    assert.match(stderr, /other\.json is not an endpoint's file/);
  }
  assert.match(attach(game, "missing.json", "").stderr, /missing\.json.*--serve/);
  await game.goesOn();
});

test("the game's refusals come through", async (t) => {
  const game = await startGame(t);
  const text = (...args) => attach(game, ...args).replies[0].result.content[0].text;
  fs.writeFileSync(
    `${game.folder}/old.json`,
    JSON.stringify({ url: game.url, token: "0".repeat(64) }),
  );
  assert.match(text("old.json", toolCall("pause")), /token is missing or wrong/);
  assert.match(text(game.file, toolCall("pause"), "--read-only"), /read-only/);
  await game.goesOn();
});

test("a client outlives a restart of the game", async (t) => {
  const game = await startGame(t);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: evecs, args: ["mcp", "--attach", game.file] }),
  );
  t.after(() => client.close());
  await game.stop();
  const { isError, content } = await client.callTool({ name: "pause" });
  assert.ok(isError);
  assert.match(content[0].text, /while it serves/);
  const again = await startGame(t, { folder: game.folder });
  await client.callTool({ name: "pause" });
  assert.equal((await again.call("describe_world")).paused, true);
});

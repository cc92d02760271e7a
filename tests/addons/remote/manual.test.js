// Runs what docs/remote.md shows.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { meta, pipe, request, scratch, startGame, toolCall } from "./support.js";

const read = (file) => fs.readFileSync(new URL(`../../../docs/${file}`, import.meta.url), "utf8");
const page = read("remote.md");

test("both client configurations start a server", async (t) => {
  const { folder } = await startGame(t);
  const servers = Object.values(JSON.parse(read("examples/mcp.json")).mcpServers);
  assert.equal(servers.length, 2);
  for (const { command, args } of servers) {
    assert.deepEqual([command, args[0]], ["evecs", "mcp"]);
    const filled = args.slice(1).map((word) => word.replace("/path/to", folder));
    const { replies } = pipe(scratch(), filled, [toolCall("get_entity", { entity: "rogue" })]);
    assert.equal(replies[0].result.structuredContent.name, "rogue");
  }
});

test("the curl command works", async (t) => {
  const { folder } = await startGame(t);
  const [, script] = page.match(/```sh\n(url=.*?)```/s);
  const printed = execSync(script, { cwd: folder, env: { ...process.env, no_proxy: "*" } });
  assert.deepEqual(JSON.parse(printed).result.components, { Health: { points: 20 } });
});

for (const name of ["debugging", "feed"])
  test(`the ${name} example gets the answers that it shows`, () => {
    // Calls and their results take turns, with blank lines between.
    const values = read(`examples/${name}-session.txt`)
      .trim()
      .split("\n\n")
      .map((text) => JSON.parse(text));
    const calls = values
      .filter((_, i) => i % 2 === 0)
      .map((call) => toolCall(call.name, call.arguments));
    assert.deepEqual(
      pipe(scratch(), ["mods"], calls).replies.map((reply) => reply.result.structuredContent),
      values.filter((_, i) => i % 2 === 1),
    );
  });

test("the table of methods has each with its arguments", () => {
  const { replies } = pipe(scratch(), ["mods"], [request("tools/list", { _meta: meta() })]);
  for (const { name, inputSchema } of replies[0].result.tools) {
    const words = Object.keys(inputSchema.properties).map((word) =>
      inputSchema.required.includes(word) ? word : `${word}?`,
    );
    const row = `\`${name} {${words.join(", ")}}\``;
    assert.ok(page.includes(row), row);
  }
});

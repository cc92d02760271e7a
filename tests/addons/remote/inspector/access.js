// Who gets in, what the page gives away, and how it finds a restarted game.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import test from "node:test";
import { request, until } from "../support.js";
import {
  feedRows,
  follow,
  inspect,
  listening,
  newPage,
  region,
  shows,
  startInspected,
} from "./browser.js";

const banner = (page) => page.locator(".banner");
const codeOf = (link) => link.trim().split("#code=")[1];
const as = (secret) => ({ authorization: `Bearer ${secret}` });
const enter = (game, secret) => game.post("/enter", "", as(secret));
const look = async (game, secret) =>
  (await game.post("/rpc", request("get_errors"), as(secret))).status;
const runsOf = async (game) => (await enter(game, game.token)).body.runs;

// A server of the test's own, on the port that its game has left. It claims to be the run `name`.
async function takePort(t, port, name) {
  const heard = [];
  const server = http.createServer((asked, answer) => {
    heard.push(`${asked.url} ${JSON.stringify(asked.headers)}`);
    answer.writeHead(asked.url === "/rpc" ? 401 : 200, { connection: "close" });
    const made = { name: "a", key: "b" };
    answer.end(asked.url === "/run" ? name() : JSON.stringify({ runs: [made, made] }));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const leave = () => new Promise((left) => server.close(left).closeAllConnections());
  t.after(leave);
  return { heard, leave };
}

test("a link lets one browser in, which keeps its place and never sees the token", async (t) => {
  const game = await startInspected(t);
  const page = await newPage(t);
  const asked = [];
  page.on("request", (made) => asked.push(made));
  await page.goto(game.link);
  await feedRows(page).first().waitFor();
  assert.equal(page.url(), `${game.url}/#/events`);

  await page.goto(`${game.url}/#/entities?entity=knight`);
  await shows(region(page, "Entity").locator("h2"), /^knight/);
  await page.reload();
  await shows(region(page, "Entity").locator("h2"), /^knight/);
  const tab = await page.context().newPage();
  await tab.goto(`${game.url}/#/entities?entity=monk`);
  await shows(region(tab, "Entity").locator("h2"), /^monk/);

  const stored = await page.evaluate(() => JSON.stringify(localStorage));
  const [now, next] = await runsOf(game);
  assert.ok(stored.includes(now.key) && !stored.includes(next.key));
  for (const text of [game.log, stored, JSON.stringify(asked.map((made) => made.headers()))])
    assert.ok(!text.includes(game.token));
  assert.ok(!game.log.includes(now.key));
  assert.ok(asked.every((made) => made.url().startsWith(game.url) && !made.headers().referer));

  const other = await newPage(t);
  await other.goto(game.link);
  await shows(banner(other), /needs a new link/);
  const manual = fs.readFileSync(new URL("../../../../docs/inspector.md", import.meta.url), "utf8");
  const [, script] = manual.match(/```sh\n(url=.*?)```/s);
  await follow(other, "Mods");
  await other.goto(
    `${execSync(script, { cwd: game.folder, env: { ...process.env, no_proxy: "*" } })}`,
  );
  await shows(region(other, "Mods"), /base 2\.1\.0 loaded/);
});

test("the browser is opened with a link of its own, and a code opens nothing else", async (t) => {
  const game = await startInspected(t);
  await until(() => game.opened().endsWith("\n"));
  for (const code of [game.opened(), game.link].map(codeOf)) {
    assert.equal(await look(game, code), 401);
    assert.equal((await game.post("/link", "", as(code))).status, 401);
    assert.equal((await game.post("/enter", "", { ...as(code), origin: "null" })).status, 403);
    const [now, next] = (await enter(game, code)).body.runs;
    assert.equal((await enter(game, code)).status, 401);
    assert.deepEqual([await look(game, now.key), await look(game, next.key)], [200, 401]);
    assert.equal(await look(game, now.name), 401);
  }
  assert.equal((await enter(game, "")).status, 401);
});

test("a link that is not used in time stops working", async (t) => {
  const game = await startInspected(t, { command: [process.env.CROWD, "1e-9"] });
  assert.equal((await enter(game, codeOf(game.link))).status, 401);
});

test("the page's files are guarded, and allow nothing but each other", async (t) => {
  const game = await startInspected(t);
  const { headers, status } = await fetch(game.url);
  assert.equal(status, 200);
  assert.match(headers.get("content-security-policy"), /^default-src 'none'; script-src 'self';/);
  assert.equal(headers.get("referrer-policy"), "no-referrer");
  for (const route of ["/", "/main.js", "/run"])
    for (const foreign of [{ host: "game.example" }, { origin: "http://game.example" }])
      assert.equal((await game.post(route, "", foreign, "GET")).status, 403);
  for (const route of ["/evecs-endpoint.json", "/tsconfig.json", "/enter", "/link"])
    assert.equal((await fetch(game.url + route)).status, 401);

  const page = await (await newPage(t)).context().newPage();
  await page.goto(game.url);
  page.context().removeAllListeners("console");
  const markUp = () => {
    document.body.innerHTML = "<b>bold</b>";
  };
  await assert.rejects(page.evaluate(markUp), /TrustedHTML/);
});

test("the page outlives restarts, and gives a stranger on the port no key that works", async (t) => {
  const { game, page } = await inspect(t);
  const { folder, port } = game;
  const runs = await runsOf(game);
  await game.stop();
  await shows(banner(page), /The game has stopped/);

  let claimed = "0".repeat(64);
  const stranger = await takePort(t, port, () => claimed);
  await shows(banner(page), /needs a new link/);
  assert.ok(stranger.heard.every((line) => line.startsWith("/run") && !/authorization/.test(line)));
  claimed = runs[0].name; // which anyone could have asked for
  await until(() => stranger.heard.filter((line) => line.startsWith("/enter")).length > 1);
  await shows(banner(page), /needs a new link/);
  for (const { name, key } of runs.slice(1))
    assert.ok(!stranger.heard.some((line) => line.includes(name) || line.includes(key)));
  await stranger.leave();

  // The page misses one run whole.
  await page.context().setOffline(true);
  await (await startInspected(t, { folder })).stop();
  await page.context().setOffline(false);
  const again = await startInspected(t, { folder });
  assert.equal(again.port, port);
  await shows(banner(page), "");
  await feedRows(page).first().waitFor();
  assert.deepEqual(
    await Promise.all(runs.slice(0, 3).map(({ key }) => look(again, key))),
    [401, 401, 200],
  );
  await again.call("pause");
  await page.reload();
  await listening(page);
});

test("earlier keys are void on another port, from a file that others can read, or after read-only", async (t) => {
  const first = await startInspected(t, { args: ["--read-only"] });
  const { folder } = first;
  let game = first;
  async function survives(between) {
    const [, next] = await runsOf(game);
    await game.stop();
    await between?.();
    game = await startInspected(t, { folder });
    return (await look(game, next.key)) === 200;
  }
  const file = `${first.file}.inspector`;
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);
  assert.equal(await survives(), false);
  assert.equal(await survives(), true);
  assert.equal(await survives(() => fs.chmodSync(file, 0o644)), false);
  assert.equal(await survives(() => fs.writeFileSync(file, '{"runs": [7')), false);
  assert.equal(await survives(() => takePort(t, game.port, () => "")), false);
});

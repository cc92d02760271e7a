// The Events screen.
import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { control, feedRows, follow, inspect, listening, press, region, shows } from "./browser.js";

const STAB = /Damage \{amount: 6, kind: blunt\} rogue → knight edited$/;
const SWING = /Damage \{amount: 3, kind: blunt\} knight → monk cancelled$/;
const POISON = /Poison \{strength: 1\} monk allowed$/;
const NOISE = /Noise \{loudness: 7\} sent$/;

const tick = (game) => game.call("run_ticks", { count: 1 });

test("an event's trace shows each listener, change, cancel and nested fire", async (t) => {
  const { game, page } = await inspect(t);
  const trace = region(page, "Trace");
  await tick(game);
  await shows(feedRows(page), [NOISE, POISON, SWING, STAB]);

  await feedRows(page).last().click();
  await shows(trace.locator(".verdict"), "Allowed");
  await shows(trace.locator(":scope > div > ol > li"), [
    "crits:backstab edit + Critical",
    "crits:double edit Damage.amount 6 → 12",
    "armor:soak edit Damage.amount 12 → 8",
    /^base:wound effect fires Bleeding at knight cancelled/,
  ]);
  await shows(trace.locator("details li"), "armor:bandage edit cancels: it is only a scratch");

  await page.keyboard.press("ArrowUp");
  await shows(trace.locator(".verdict"), "Cancelled by peace:protect: holy ground");
  await press(page, "Who would not run?");
  const explanation = region(page, "Explanation");
  await shows(explanation.locator("mark"), [
    "target.Shield",
    "source.Sneaking",
    "Critical",
    "target.Armor",
  ]);
  await shows(explanation.locator("li").first(), /^armor:block .* monk has no Shield$/);

  await follow(page, "monk");
  await shows(region(page, "Entity").locator("h2"), /^monk/);
  await page.goBack();
  await shows(feedRows(page), [NOISE, POISON, SWING, STAB]);
});

test("the feed is filtered by kind, entity, mod and verdict, and can be paused", async (t) => {
  const { game, page } = await inspect(t);
  await tick(game);
  async function filtered(change, rows) {
    await feedRows(page).first().waitFor();
    await change();
    await listening(page);
    await tick(game);
    await shows(feedRows(page), rows);
  }
  await filtered(() => control(page, "Kind").fill("Damage, Poison"), [POISON, SWING, STAB]);
  await filtered(() => control(page, "Entity").fill("monk"), [POISON, SWING]);
  await filtered(() => control(page, "Verdict").selectOption("allowed"), [POISON]);
  await filtered(() => page.reload(), [POISON]);
  assert.equal(await control(page, "Entity").inputValue(), "monk");
  await filtered(() => page.goto(`${game.url}/#/events?verdict=sent`), [NOISE]);
  await filtered(() => page.goto(`${game.url}/#/events?kind=Damage`), [SWING, STAB]);
  await filtered(() => control(page, "Mod").selectOption("crits"), [STAB]);

  const answered = (method) =>
    page.waitForResponse((response) => response.request().postData()?.includes(`"${method}"`));
  await Promise.all([answered("unsubscribe_events"), press(page, "Pause feed")]);
  await game.call("run_ticks", { count: 5 });
  await Promise.all([answered("subscribe_traces"), press(page, "Resume feed")]);
  const reached = (await tick(game)).tick;
  const at = (when) => RegExp(`^${when.toLocaleString("en")} Damage`);
  await shows(feedRows(page), [at(reached), at(reached - 6)]);

  await control(page, "Kind").fill("Damgae");
  await shows(page.getByRole("alert"), /did you mean 'Damage'/);
});

test("markup in a name, a reason, a value and an error stays text", async (t) => {
  const { game, page } = await inspect(t);
  const name = '<img src=x onerror="alert(1)">&amp;';
  const words = "</q><script>alert(2)</script><h1>no</h1>";
  const components = { Vow: { words }, parent: "castle" };
  await game.call("spawn_entity", { name, components });
  const blow = { components: { Damage: {} }, source: name, target: name };
  await game.call("fire_event", blow);
  const literally = (text) => RegExp(text.replace(/[()]/g, "\\$&"));

  await shows(feedRows(page), literally(`${name} → ${name}`));
  await feedRows(page).click();
  await shows(region(page, "Trace").locator("q"), [words, words]);
  await follow(page, name);
  await shows(region(page, "Entity").locator("h2 bdi"), name);
  await shows(region(page, "Entity").locator(".text"), `"${words}"`);
  await follow(page, "castle");
  await shows(region(page, "Children").getByRole("link"), ["knight", "monk", name]);

  const gift = JSON.stringify({ components: { Gift: {} }, target: name });
  await page.goto(`${game.url}/#/try?event=${encodeURIComponent(gift)}`);
  await press(page, "Fire");
  await shows(region(page, "Result").locator(".ruling"), literally(words));
  await shows(page.locator(".notice"), literally(words));
  await page.keyboard.press("4");
  await shows(page.locator(".errors pre"), literally(words));
  assert.equal(await page.locator("main :is(img, h1), body script").count(), 0);
  game.status = 1;
});

test("the demo keeps its arena going under the inspector", async (t) => {
  const command = [process.env.ARENA, "--inspect", `${path.dirname(process.env.ARENA)}/mods`];
  const { game, page } = await inspect(t, { command });
  await game.call("run_ticks", { count: 600 });
  await feedRows(page).filter({ hasText: "knight → monk" }).first().click();
  await shows(region(page, "Trace").locator(".verdict"), /by safe_zone:protect: holy ground$/);
  await follow(page, "monk");
  await shows(region(page, "Scheduled events").locator("li"), /^Heal/);
  assert.equal((await game.call("get_entity", { entity: "rogue" })).name, "rogue");
});

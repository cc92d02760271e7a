// The Mods screen.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { control, follow, inspect, press, region, shows } from "./browser.js";

test("mods show their state and errors, and are reloaded", async (t) => {
  const { game, page } = await inspect(t);
  const mod = (name) => control(region(page, "Mods"), name);
  const order = control(region(page, "Listeners"), "Damage").locator(".rule");
  await follow(page, "Mods");
  await shows(mod("base"), /^base 2\.1\.0 loaded/);
  const before = ["armor:block", "crits:backstab", "crits:double", "armor:soak", "peace:protect"];
  await shows(order, [...before, "base:wound"]);

  for (let i = 0; i < 2; i++)
    await game.call("fire_event", { components: { Gift: {} }, target: "monk" });
  await shows(mod("peace").locator("li"), /^peace:refuse, 2 times, .* holy ground/);

  const file = `${game.folder}/mods/crits/init.lua`;
  const code = fs.readFileSync(file, "utf8");
  fs.writeFileSync(file, `${code}\nthis is no Lua`);
  await press(page, "Reload crits");
  await shows(mod("crits").locator(".problem"), /^The old version runs on\. .*init\.lua/);
  fs.writeFileSync(file, `${code}\nevecs.disable("armor:soak") evecs.tag("Lucky")`);
  await press(page, "Reload crits");
  await shows(mod("crits").locator(".problem"), []);
  await control(page, "Filter").fill("soak");
  await shows(region(page, "Listeners").locator("li"), /armor:soak .* disabled by crits/);
  await follow(page, "Try it");
  await control(page, "Component to add").selectOption("Lucky");
  game.status = 1;
});

test("time is charted by mod and by rule", async (t) => {
  const { game, page } = await inspect(t);
  const row = (chart, name) =>
    page.getByRole("table", { name: chart }).getByRole("row").filter({ hasText: name });
  await follow(page, "Mods");
  await press(page, "Measure");
  await shows(region(page, "Time"), /Waiting/);
  await game.call("run_ticks", { count: 7 });
  await shows(row("By mod", "crits"), /^crits [\d.]+% [\d.]+ .?s 14 calls$/);
  await shows(row("By rule", "base:brawl"), / 7 calls$/);
  await press(page, "Stop measuring");
  await shows(region(page, "Time").getByRole("button"), "Measure");

  const { mods, measuring } = await game.call("get_timings");
  assert.equal(measuring, false);
  const bars = page.getByRole("table", { name: "By mod" }).locator(".bar");
  const widths = await bars.evaluateAll((all) => all.map((bar) => parseFloat(bar.style.width)));
  assert.equal(widths.length, 4);
  for (const [i, mod] of mods.entries())
    assert.ok(Math.abs(widths[i] - (100 * mod.own_nanoseconds) / mods[0].own_nanoseconds) < 0.01);
});

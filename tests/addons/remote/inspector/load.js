// A million entities and 100,000 fires a second, in a game that calls evecs_remote_start.
import assert from "node:assert/strict";
import test from "node:test";
import { until } from "../support.js";
import { control, feedRows, follow, foundRows, inspect, press, region, shows } from "./browser.js";

test("under load it counts all that it skips, keeps a rare event, and still works", async (t) => {
  const { game, page } = await inspect(t, { command: [process.env.CROWD] });
  const meter = control(page, "Sampling");
  await shows(page.locator(".population"), "1,000,000 entities");

  // Of any 60 ticks, one rings the bell.
  assert.equal((await game.call("run_ticks", { count: 60, timeout: 50 })).ticks_run, 60);
  const total = meter.evaluate.bind(meter, (line) => {
    const [traced, skipped] = line.innerText.replaceAll(",", "").match(/\d+/g).map(Number);
    return traced + (skipped ?? 0);
  });
  await until(async () => (await total()) >= 60 * 1667 + 1);
  assert.equal(await total(), 60 * 1667 + 1);
  await shows(meter, /skipped \(Damage [\d,]+\)/);
  await shows(feedRows(page).filter({ hasText: "Bell" }), /Bell/);

  await press(page, "Resume");
  await shows(meter, /[\d,]+ a second skipping [\d.]+%/);
  await until(async () => (await feedRows(page).count()) === 300);
  await control(page, "Feed").press("End");
  await press(page, "Pause feed");
  await feedRows(page).filter({ hasText: "Damage" }).first().click();
  await shows(region(page, "Trace"), /host:sharpen edit Damage\.amount 10 → 20 .* 20 → 17/);
  await press(page, "Resume feed");

  await follow(page, "Entities");
  await shows(page.getByRole("status").last(), "The first 100 entities");
  await press(page, "Show more");
  await shows(page.getByRole("status").last(), "The first 200 entities");
  await control(page, "Name").fill("the last in line");
  await shows(foundRows(page), "the last in line Health");
  await control(page, "Name").fill("LAST");
  await press(page, "Pause");
  await shows(page.getByRole("status").last(), "1 entity");
  await shows(foundRows(page), "the last in line Health");
});

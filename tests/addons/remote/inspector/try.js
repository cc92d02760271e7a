// The Try it screen.
import assert from "node:assert/strict";
import test from "node:test";
import { until } from "../support.js";
import {
  addComponent,
  control,
  feedRows,
  follow,
  inspect,
  press,
  region,
  shows,
} from "./browser.js";

test("an event from the feed is edited, dry-run and fired", async (t) => {
  const { game, page } = await inspect(t);
  const result = region(page, "Result");
  const health = async () =>
    (await game.call("get_entity", { entity: "knight" })).components.Health;
  await game.call("run_ticks", { count: 1 });
  await feedRows(page).filter({ hasText: "rogue" }).click();
  await follow(page, "Edit and try again");
  assert.equal(await control(page, "Damage.amount").inputValue(), "6");
  await until(async () => (await control(page, "Source").inputValue()) === "rogue");

  await control(page, "Damage.kind").selectOption("fire");
  await control(page, "Damage.amount").fill("5");
  await page.keyboard.press("Enter");
  await shows(
    result,
    /A dry run from rogue at knight Allowed .* 10 → 6 It ended as Damage amount: 6/,
  );
  assert.equal((await health()).points, 20);

  await page.reload();
  await press(page, "Fire");
  await shows(result, /Fired .* target\.Health\.points 20 → 14/);
  assert.equal((await health()).points, 14);

  await control(page, "Target").fill("monk");
  await press(page, "Dry run");
  await shows(result.locator(".verdict"), "Cancelled by peace:protect: holy ground");
  await control(page, "Damage.amount").fill("lots");
  await press(page, "Fire");
  await shows(result.getByRole("alert"), /amount/);
});

test("the form has a control for each kind of member", async (t) => {
  const { game, page } = await inspect(t);
  const { subscription } = await game.call("subscribe_events", { types: ["Gift"] });
  await follow(page, "Try it");
  await addComponent(page, "Gift");
  for (const name of ["ring", "sock", "pie"]) {
    await press(page, "Add to Gift.items");
    await page
      .getByLabel(/^Gift\.items\[\d\]\.name$/)
      .last()
      .fill(name);
  }
  await press(page, "Remove Gift.items[1]");
  await control(page, "Gift.items[1].count").fill("3");
  await control(page, "Gift.wrapped").check();
  await control(page, "Gift.at[1]").fill("-1.5");
  await control(page, "Gift.from").fill("rogue");
  await control(page, "Gift.worth").fill("18446744073709551615");
  await press(page, "Send");
  await shows(region(page, "Result"), /Sent/);
  const { events } = await game.call("take_events", { subscription });
  assert.deepEqual(events[0].data, {
    items: [
      { name: "ring", count: 1 },
      { name: "pie", count: 3 },
    ],
    wrapped: true,
    at: [0, -1.5],
    from: (await game.call("get_entity", { entity: "rogue" })).id,
    worth: "18446744073709551615",
  });
});

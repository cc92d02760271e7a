// The Entities screen.
import assert from "node:assert/strict";
import test from "node:test";
import {
  addComponent,
  control,
  follow,
  foundRows,
  inspect,
  press,
  region,
  shows,
} from "./browser.js";

test("entities are found by name and by pattern, and lead to each other", async (t) => {
  const { game, page } = await inspect(t);
  const titles = foundRows(page).locator("bdi");
  const title = region(page, "Entity").locator("h2 bdi");
  await follow(page, "Entities");
  await follow(page, "The world has one too.");
  await game.call("set_component", { entity: "world", component: "Noise", value: { loudness: 2 } });
  await shows(region(page, "Entity"), /^The world .* Noise loudness: 2/);
  await control(page, "Pattern").fill("Health(points < 10)");
  await shows(titles, "monk");
  await control(page, "Pattern").fill("Health, parent.Helth, !Armor");
  await shows(page.getByRole("alert"), /did you mean 'Health'/);
  await shows(page.getByRole("alert").locator("mark"), "Helth");
  await control(page, "Pattern").fill("");
  await control(page, "Name").fill("NIG");
  await shows(titles, "knight");

  await foundRows(page).click();
  await shows(
    region(page, "Scheduled events").locator("li"),
    "Poison {strength: 2} at tick 900,000, by base venom",
  );
  await follow(page, "sword");
  await shows(title, "sword");
  await shows(region(page, "Linked here by weapon").getByRole("link"), "knight");
  await page.goBack();
  await follow(page, "castle");
  await shows(region(page, "Children").getByRole("link"), ["knight", "monk"]);
  await control(page, "Name").fill("swo");
  await shows(titles, "sword");
  await follow(page, "monk");
  await shows(title, "monk");
  assert.equal(await control(page, "Name").inputValue(), "swo");
});

test("an edit changes only what was edited, and values follow the game", async (t) => {
  const { game, page } = await inspect(t);
  const entity = region(page, "Entity");
  const values = async () => (await game.call("get_entity", { entity: "rogue" })).components;
  await page.goto(`${game.url}/#/entities?entity=rogue`);
  await press(page, "Edit Health");
  await control(page, "Health.most").fill("3.5");
  await press(page, "Apply");
  await shows(entity.getByRole("alert"), /most/);
  await control(page, "Health.most").clear();
  await page.keyboard.type("35");
  await game.call("set_component", { entity: "rogue", component: "Health", value: { points: 7 } });
  await page.keyboard.press("Enter");
  await shows(entity.locator(".members"), "points: 7 most: 35");

  await addComponent(page, "Shield");
  await addComponent(page, "weapon");
  await control(page, "weapon").fill("sword");
  await press(page, "Apply");
  await press(page, "Remove Sneaking");
  await shows(entity.locator(".component > b"), ["Health", /Shield|weapon/, /Shield|weapon/]);
  await shows(entity.locator(".component a"), "sword");
  const weapon = (await game.call("get_entity", { entity: "sword" })).id;
  assert.deepEqual(await values(), { Health: { points: 7, most: 35 }, Shield: {}, weapon });

  await press(page, "Despawn");
  await shows(entity, /No such entity/);
  await shows(page.locator(".population"), "5 entities");
});

test("each item of a list keeps its closing bracket", async (t) => {
  const { game, page } = await inspect(t);
  const items = [{ name: "gem" }, { name: "key" }];
  await game.call("set_component", { entity: "rogue", component: "Gift", value: { items } });
  await page.goto(`${game.url}/#/entities?entity=rogue`);
  const shown = region(page, "Entity").locator(".items").first();
  await shows(shown, /gem/);
  assert.match(await shown.ariaSnapshot(), /gem.*count: 1}, {name.*key.*count: 1}]/);
});

test("the arrows reach the list after a field is left", async (t) => {
  const { page } = await inspect(t);
  await follow(page, "Entities");
  await control(page, "Name").fill("monk");
  await shows(foundRows(page).locator("bdi"), "monk");
  await page.keyboard.press("Escape");
  await page.keyboard.press("ArrowDown");
  await shows(region(page, "Entity").locator("h2 bdi"), "monk");
});

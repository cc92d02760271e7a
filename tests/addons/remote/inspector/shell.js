// What all screens share: the clock, saves, the keyboard, themes, narrow windows and read-only mode.
import assert from "node:assert/strict";
import test from "node:test";
import { until } from "../support.js";
import {
  control,
  feedRows,
  follow,
  foundRows,
  inspect,
  newPage,
  press,
  region,
  shows,
  startInspected,
} from "./browser.js";

const showsTick = (page, tick) => shows(page.locator(".reading b"), tick.toLocaleString("en"));

test("the clock steps, resumes and changes speed, and a save brings its tick back", async (t) => {
  const { game, page } = await inspect(t);
  const clock = () => game.call("describe_world", { only: "mods" });
  const start = await game.tick();
  await press(page, "Step");
  await showsTick(page, start + 1);

  await press(page, "Saves");
  await control(page, "Save the world as").fill("../out");
  await press(page, "Save");
  await shows(page.getByRole("alert"), /plain name/);
  await control(page, "Save the world as").fill("calm");
  await press(page, "Save");
  await shows(page.locator(".notice p"), /^Saved calm/);

  await control(page, "Speed").selectOption("4×");
  await press(page, "Resume");
  await until(async () => (await clock()).speed === 4 && (await game.tick()) > start + 1);
  await press(page, "Pause");
  await until(async () => (await clock()).paused);
  await showsTick(page, await game.tick());

  await press(page, "Saves");
  await press(page, "Load calm");
  await showsTick(page, start + 1);
});

test("it says so while the game is held up", async (t) => {
  const { game, page } = await inspect(t);
  game.child.kill("SIGSTOP");
  try {
    await shows(page.locator(".banner"), /not answering/);
  } finally {
    game.child.kill("SIGCONT");
  }
  await shows(page.locator(".banner"), "");
});

test("the keyboard alone gets about, in both themes and in a narrow window", async (t) => {
  const { page } = await inspect(t);
  const keys = async (...all) => {
    for (const key of all) await page.keyboard.press(key);
  };
  await keys(".");
  await shows(feedRows(page), [/Noise/, /Poison/, /Damage/, /Damage/]);
  await keys("/", "Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "End");
  await shows(region(page, "Trace"), /crits:backstab/);
  await keys("3");
  await foundRows(page).first().waitFor();
  await keys("/", "k", "n");
  await shows(foundRows(page), /^knight/);
  await keys("Tab", "Tab", "Tab", "ArrowDown");
  await shows(region(page, "Entity").locator("h2"), /^knight/);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await press(page, "Switch between light and dark");
  assert.equal(await background(), light);

  await page.setViewportSize({ width: 360, height: 640 });
  for (const screen of ["Events", "Try it", "Entities", "Mods"]) {
    await follow(page, screen);
    await shows(page.locator("[aria-current]"), screen);
    const tooWide = await page
      .locator("html, header, main > *, .pane, .panel")
      .evaluateAll((all) => all.filter((box) => box.scrollWidth > box.clientWidth).length);
    assert.equal(tooWide, 0, screen);
  }
});

test("in read-only mode it offers no change", async (t) => {
  const game = await startInspected(t, { args: ["--read-only"] });
  const page = await newPage(t);
  const offers = (...names) => shows(page.getByRole("button"), ["", ...names]);
  await page.goto(game.link);
  await shows(control(page, "Clock"), /read-only$/);
  await page.keyboard.press("p");
  await page.keyboard.press("k");
  await offers("Resume feed", "Clear");

  await page.goto(`${game.url}/#/try?event={"components":{"Damage":{}},"target":"monk"}`);
  await control(page, "Damage.amount").press("Enter");
  await shows(region(page, "Explanation"), /peace:protect Damage, target\.Vow would run/);
  await offers("×", "Add", "Who would run?");
  await page.goto(`${game.url}/#/entities?entity=knight`);
  await shows(region(page, "Entity"), /rating: 4/);
  await offers("Refresh");
  await follow(page, "Mods");
  await shows(region(page, "Mods"), /loaded/);
  await offers("Measure");
  await shows(page.locator(".notice"), []);
});

// Opens the inspector of a real game in Chromium. All tests share one browser.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { scratch, startGame } from "../support.js";

const PATIENCE_MILLISECONDS = 60000;

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

export const newFolder = () => scratch(new URL("mods", import.meta.url));

// In place of the user's browser, a game starts a script that notes the link in `opened`.
export async function startInspected(t, { folder = newFolder(), args = [], command } = {}) {
  const opener = `${folder}/xdg-open`;
  fs.writeFileSync(opener, `#!/bin/sh\necho "$1" >>"${folder}/opened"\n`, { mode: 0o700 });
  const env = { ...process.env, BROWSER: opener, PATH: `${folder}:${process.env.PATH}` };
  const game = await startGame(t, { folder, args: ["--inspect", ...args], command, env });
  game.link = /the inspector is at (\S+)/.exec(game.log)[1];
  game.opened = () =>
    fs.existsSync(`${folder}/opened`) ? fs.readFileSync(`${folder}/opened`, "utf8") : "";
  return game;
}

// A browser with nothing stored. The test fails on an exception or a breach of the page's policy.
export async function newPage(t, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1200, height: 700 }, ...options });
  const faults = [];
  context.setDefaultTimeout(PATIENCE_MILLISECONDS);
  context.on("weberror", (fault) => faults.push(fault.error().stack));
  context.on("console", (line) => /Content Security/.test(line.text()) && faults.push(line.text()));
  context.on("dialog", (dialog) => dialog.accept());
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return context.newPage();
}

// A paused game, and its page at the empty feed.
export async function inspect(t, options) {
  const game = await startInspected(t, options);
  await game.call("pause");
  const page = await newPage(t);
  await page.goto(game.link);
  await listening(page);
  return { game, page };
}

export const listening = (page) => page.getByText("Listening").waitFor();

export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const control = (page, name) =>
  page.getByLabel(name, { exact: true }).filter({ visible: true });
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();
export const feedRows = (page) => control(page, "Feed").getByRole("option");
export const foundRows = (page) => control(page, "Entities found").getByRole("option");

export async function addComponent(page, name) {
  await control(page, "Component to add").selectOption(name);
  await press(page, "Add");
}

// Waits until what `locator` finds reads as `wanted`: a string or a RegExp each, or one alone.
export async function shows(locator, wanted) {
  const all = [wanted].flat();
  for (const end = Date.now() + PATIENCE_MILLISECONDS; ; await sleep(20)) {
    const texts = await locator.evaluateAll((elements) =>
      elements.map((element) => {
        // The browser lays out no row that is out of sight, and so gives it no innerText.
        const cells = element.role === "option" && [...element.children];
        const text = cells ? cells.map((cell) => cell.textContent).join(" ") : element.innerText;
        return text.replace(/\s+/g, " ").trim();
      }),
    );
    const fits = (text, i) => (all[i] instanceof RegExp ? all[i].test(text) : text === all[i]);
    if (texts.length === all.length && texts.every(fits)) return;
    if (Date.now() > end) assert.deepEqual(texts, all);
  }
}

// No test: it prints how the game of crowd.c and its page keep up, for docs/benchmarks.md.
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { control, follow, newPage, shows, startInspected } from "./browser.js";

const MILLISECONDS = 5000;

async function ticksASecond(game, during) {
  const [first, began] = [await game.tick(), performance.now()];
  await during();
  const ticks = (await game.tick()) - first;
  return ((1000 * ticks) / (performance.now() - began)).toFixed(1);
}

// Runs in the page, and gives the milliseconds between its frames.
async function frameGaps(milliseconds) {
  const times = [];
  while (!(times.at(-1) - times[0] > milliseconds))
    times.push(await new Promise(requestAnimationFrame));
  return times.slice(1).map((time, i) => time - times[i]);
}

test("a million entities and 100,000 fires a second", async (t) => {
  const game = await startInspected(t, { command: [process.env.CROWD] });
  const page = await newPage(t);
  console.log(`no page: ${await ticksASecond(game, () => sleep(MILLISECONDS))} ticks a second`);

  await page.goto(game.link);
  await shows(control(page, "Sampling"), /skipping/);
  let gaps;
  const watched = await ticksASecond(game, async () => {
    gaps = await page.evaluate(frameGaps, MILLISECONDS);
  });
  console.log(`the feed: ${watched} ticks a second`);
  console.log(
    `  the page draws ${((1000 * gaps.length) / MILLISECONDS).toFixed(0)} frames a second`,
  );
  console.log(`  its longest takes ${Math.max(...gaps).toFixed(0)} ms`);
  console.log(`  it says: ${(await control(page, "Sampling").innerText()).replaceAll("\n", "; ")}`);

  await follow(page, "Entities");
  const began = performance.now();
  const searched = await ticksASecond(game, async () => {
    await control(page, "Name").fill("LAST");
    await shows(page.getByRole("status").last(), "1 entity");
  });
  const seconds = ((performance.now() - began) / 1000).toFixed(1);
  console.log(`a search of all names, in ${seconds} s: ${searched} ticks a second`);
});

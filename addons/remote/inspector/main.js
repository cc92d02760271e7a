// Puts the page together, and shows the screen that the address names.
import { awayBanner } from "./banner.js";
import { clockControls } from "./clock.js";
import { badge, digits, fill, h, redraw } from "./dom.js";
import { entitiesScreen } from "./entities.js";
import { eventsScreen } from "./events.js";
import { isReadOnly, mods, status } from "./game.js";
import { pressShortcut } from "./keys.js";
import { modsScreen } from "./mods.js";
import { notices } from "./notices.js";
import { href, place } from "./place.js";
import { savesControl } from "./saves.js";
import { themeButton } from "./theme.js";
import { tryScreen } from "./try.js";

const trouble = h("span", { title: "Errors, and mods that did not load", ariaHidden: "true" });

const screens = [
  { name: "events", title: "Events", ...eventsScreen() },
  { name: "try", title: "Try it", ...tryScreen() },
  { name: "entities", title: "Entities", ...entitiesScreen() },
  { name: "mods", title: "Mods", ...modsScreen() },
].map((screen, i) => {
  const key = { ariaKeyShortcuts: `${i + 1}`, title: `Key: ${i + 1}` };
  screen.element.hidden = true;
  return { ...screen, tab: h("a", key, screen.title, screen.name === "mods" && trouble) };
});

fill(
  document.body,
  h(
    "header",
    "",
    h("h1", "", h("img", { src: "icon.svg", alt: "" }), h("span", "", "evecs")),
    h(
      "nav",
      "",
      screens.map((screen) => screen.tab),
    ),
    clockControls(),
    h("div", "actions", savesControl(), themeButton()),
  ),
  awayBanner(),
  h(
    "main",
    "",
    screens.map((screen) => screen.element),
  ),
  notices,
);

status.watch((now) => {
  document.body.classList.toggle("read-only", isReadOnly());
  const count = (now?.error_count ?? 0) + mods.value.filter((mod) => mod.reason).length;
  const text = count > 99 ? "99+" : digits(count);
  redraw(trouble, text, () => count > 0 && badge(text, "bad"));
});

place.watch(({ screen: name, settings }) => {
  const chosen = screens.find((screen) => screen.name === name);
  for (const screen of screens) {
    const arriving = screen.element.hidden === true;
    screen.element.hidden = screen !== chosen;
    screen.tab.ariaCurrent = screen === chosen ? "page" : null;
    screen.tab.href = href(screen.name);
    if (screen === chosen) screen.show(settings, arriving);
  }
  document.title = `${chosen?.title} · evecs`;
});

addEventListener("keydown", pressShortcut);

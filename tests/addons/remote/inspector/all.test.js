// In one process, so that they share a browser.
import "./access.js";
import "./events.js";
import "./try.js";
import "./entities.js";
import "./mods.js";
import "./shell.js";
import "./load.js";

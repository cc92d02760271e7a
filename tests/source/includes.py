"""Includes point one way, and an add-on sees nothing private but its own, common and system."""
import os
import re
import sys
from pathlib import Path

# Each may include what comes before it.
ENGINE = [
    "core",
    "archetype/include",
    "archetype/storage",
    "archetype/links",
    "archetype/entities",
    "archetype/query",
    "listeners/include",
    "listeners/rules",
    "listeners/queues",
    "listeners/match",
    "listeners/fire",
    "listeners/systems",
    "listeners/timers",
    "listeners/mods",
    "listeners/copies",
    "listeners/inspect",
    "listeners",
]
# Each may include the public headers of the engine and of these.
ADDONS: dict[str, list[str]] = {
    "addons/common": [],
    "addons/system": [],
    "addons/json": [],
    "addons/mods": ["addons/json"],
    "addons/lua": ["addons/json", "addons/mods"],
    "addons/remote": ["addons/json", "addons/mods"],
    "addons/cli": ["addons/json", "addons/mods", "addons/lua", "addons/remote"],
}
# Likewise, the folders of addons/lua. Its own files come last.
LUA = ["include", "runtime", "values", "stdlib", "storage", "api", "hosts", ""]
TOPS = ["core", "archetype", "listeners", *ADDONS]
# The sum of the structs of listeners/, through which its sources reach their own.
WORLD = Path("listeners/world.h")
# The steps of a fire, which are inlined into the sources of their folder.
LOOP = [Path("listeners/fire/loop.h"), Path("listeners/fire/matches.h")]


def resolve(source: Path, name: str) -> Path | None:
    """The project's file that an include names."""
    for folder in [source.parent, Path()] + [Path(top, "include") for top in TOPS]:
        if (folder / name).is_file():
            return Path(os.path.normpath(folder / name))
    return None


def is_public(path: Path) -> bool:
    return "include" in path.parts


def part_of(path: Path) -> str:
    return next(part for part in [*ENGINE, *ADDONS] if path.is_relative_to(part))


def lua_layer(path: Path) -> int:
    return next(i for i, folder in enumerate(LUA) if path.is_relative_to(f"addons/lua/{folder}"))


def allowed(source: Path, header: Path) -> bool:
    own, other = part_of(source), part_of(header)
    if is_public(source) and not is_public(header):
        return False
    if own == other == "addons/lua":
        return lua_layer(header) <= lua_layer(source)
    if own in ADDONS:
        below = other in ENGINE or other in ADDONS[own]
        return other in (own, "addons/common", "addons/system") or (below and is_public(header))
    if header == WORLD and (source.suffix == ".c" or source in LOOP):
        return source.is_relative_to("listeners")
    return other in ENGINE and ENGINE.index(other) <= ENGINE.index(own)


def main() -> bool:
    os.chdir(sys.argv[1])
    checked = faults = 0
    for source in sorted(path for top in TOPS for path in Path(top).rglob("*.[ch]")):
        for name in re.findall(r'^\s*#\s*include\s*[<"](.+?)[>"]', source.read_text(), re.M):
            header = resolve(source, name)
            checked += header is not None
            if header and not allowed(source, header):
                print(f"{source} must not include {header}")
                faults += 1
    print(f"{checked} includes, {faults} wrong")
    return faults > 0 or checked == 0


sys.exit(main())

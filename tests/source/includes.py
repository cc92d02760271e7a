"""Includes point one way, and an add-on sees nothing private but its own and SHARED."""
import os
import re
import sys
from pathlib import Path

ENGINE = ["core", "archetype", "listeners"]
BELOW = {
    "core": [],
    "archetype": ["core"],
    "listeners": ["core", "archetype"],
    "addons/common": ENGINE,
    "addons/json": ENGINE,
    "addons/mods": ENGINE + ["addons/json"],
    "addons/lua": ENGINE + ["addons/json", "addons/mods"],
    "addons/remote": ENGINE + ["addons/json", "addons/mods"],
    "addons/cli": ENGINE + ["addons/json", "addons/mods", "addons/lua", "addons/remote"],
}
SHARED = ["addons/common"]


def resolve(source, name):
    """The project's file that an include names, or None."""
    for folder in [source.parent, Path()] + [Path(part, "include") for part in BELOW]:
        if (folder / name).is_file():
            return Path(os.path.normpath(folder / name))
    return None


def is_public(path):
    return "include" in path.parts


def allowed(part, source, header):
    if is_public(source) and not is_public(header):
        return False
    if header.is_relative_to(part):
        return True
    if part not in ENGINE and any(header.is_relative_to(shared) for shared in SHARED):
        return True
    if not any(header.is_relative_to(lower) for lower in BELOW[part]):
        return False
    return part in ENGINE or is_public(header)


def main():
    os.chdir(sys.argv[1])
    checked = faults = 0
    for part in BELOW:
        for source in sorted(Path(part).rglob("*.[ch]")):
            for name in re.findall(r'^\s*#\s*include\s*[<"](.+?)[>"]', source.read_text(), re.M):
                header = resolve(source, name)
                checked += header is not None
                if header and not allowed(part, source, header):
                    print(f"{source} must not include {header}")
                    faults += 1
    print(f"{checked} includes, {faults} wrong")
    return faults > 0 or checked == 0


sys.exit(main())

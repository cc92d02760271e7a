"""The engine and the add-ons make no call that takes memory behind the host's allocator."""
import os
import re
import sys
from pathlib import Path

CALL = re.compile(
    r"(?<![\w.>])(malloc|calloc|realloc|reallocarray|free|aligned_alloc|posix_memalign|strn?dup"
    r"|v?asprintf|qsort|qsort_r|getline|open_memstream|json_dumps|luaL_newstate)\("
)
DOOR = Path("core/memory.c")
TOPS = ["core", "archetype", "listeners", "addons"]
# A program, which sets no allocator.
COMMAND = "addons/cli"


def main() -> bool:
    os.chdir(sys.argv[1])
    faults = 0
    for source in sorted(path for top in TOPS for path in Path(top).rglob("*.[ch]")):
        if source == DOOR or source.is_relative_to(COMMAND):
            continue
        for number, line in enumerate(source.read_text().splitlines(), 1):
            if call := CALL.search(line.split("//")[0]):
                print(f"{source}:{number}: use evecs's own in place of {call[1]}")
                faults += 1
    return faults > 0 or not CALL.search(DOOR.read_text())


sys.exit(main())

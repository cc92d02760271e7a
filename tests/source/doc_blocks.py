"""Each block of code, JSON or output in the manual stands, indentation aside, in a tested file."""
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

BLOCK = re.compile(r"^ *```(?:c|cpp|lua|json|text)(?: [^\n]*)?\n(.*?)^ *```", re.M | re.S)
SESSION = re.compile(r"^```console\n(.*?)^```", re.M | re.S)


def unindented(text: str) -> str:
    return "\n" + "".join(line.strip() + "\n" for line in text.splitlines())


def tested_texts() -> Iterator[str]:
    # tests/manual/tutorial.py runs these.
    yield from map(unindented, SESSION.findall(Path("docs/tutorial.md").read_text()))
    for top in ["docs/examples", "tests", "listeners/fire"]:
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [name for name in subfolders if name != "node_modules"]
            for name in names:
                yield unindented(Path(folder, name).read_text(errors="replace"))


def main() -> bool:
    os.chdir(sys.argv[1])
    tested = list(tested_texts())
    checked = faults = 0
    for page in sorted([*Path().glob("README.md"), *Path("docs").glob("*.md")]):
        text = page.read_text()
        for block in BLOCK.finditer(text):
            checked += 1
            wanted = unindented(block[1])
            if not any(wanted in candidate for candidate in tested):
                line = text.count("\n", 0, block.start()) + 1
                print(f"{page}:{line}: this block is in no file that the tests build")
                faults += 1
    print(f"{checked} blocks, {faults} untested")
    return faults > 0 or checked == 0


sys.exit(main())

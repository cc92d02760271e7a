"""Each link in the manual leads to a file and a heading, and the README lists every page."""
import os
import re
import sys
from pathlib import Path

FENCED = re.compile(r"^ *```.*?^ *```", re.M | re.S)
LINK = re.compile(r"`[^`\n]*`|\]\(([^)#\s]*)#?([^)\s]*)\)")
HEADING = re.compile(r"^#+ (.*)", re.M)


def prose_of(page: Path) -> str:
    return FENCED.sub(lambda block: "\n" * block[0].count("\n"), page.read_text())


def anchors_of(page: Path) -> set[str]:
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in HEADING.findall(prose_of(page))}


def main() -> bool:
    os.chdir(sys.argv[1])
    readme = Path("README.md")
    unlisted = {page.resolve() for page in Path("docs").glob("*.md")}
    checked, faults = 0, []
    for page in sorted([*Path().glob("*.md"), *Path("docs").glob("*.md")]):
        text = prose_of(page)
        for link in LINK.finditer(text):
            path, anchor = link.groups()
            if path is None or "://" in path:
                continue
            checked += 1
            target = page.parent / path if path else page
            if page == readme:
                unlisted.discard(target.resolve())
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                line = text.count("\n", 0, link.start()) + 1
                faults.append(f"{page}:{line}: {link[0][2:-1]} leads nowhere")
    faults += [f"{readme}: no link to docs/{page.name}" for page in sorted(unlisted)]
    print(*faults, f"{checked} links, {len(faults)} faults", sep="\n")
    return bool(faults) or checked == 0


sys.exit(main())

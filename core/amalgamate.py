"""Usage: amalgamate.py FOLDER. Writes the engine there as evecs.c and evecs.h."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ["core", "archetype", "listeners"]
# So that the macros of stb_ds's code and of the system's headers reach no other file.
LAST = [ROOT / "core/containers.c", ROOT / "core/platform.c"]

INCLUDE = re.compile(r'^#include [<"](.+?)[>"].*\n', re.M)
TOKEN = re.compile(r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|->|\w+|\S""")
DIRECTIVE = re.compile(r"^ *#(?:.*\\\n)*.*", re.M)
WORD = re.compile(r"[A-Za-z]\w*")

PROLOGUE = """\
// Asks for POSIX under -std=c11. It has to come before every system header.
#if !defined(_WIN32) && !defined(_DEFAULT_SOURCE)
#define _DEFAULT_SOURCE
#endif
#define EVECS_BUILDING
#include "evecs.h"
"""


def find_header(name: str, source: Path) -> Path | None:
    for folder in [source.parent, ROOT, *(ROOT / layer / "include" for layer in LAYERS)]:
        if (folder / name).is_file():
            return (folder / name).resolve()
    return None


def with_headers(text: str, source: Path, seen: set[Path]) -> str:
    """Each of the engine's headers takes the place of its first include."""

    def replace(include: re.Match[str]) -> str:
        header = find_header(include[1], source)
        if not header:
            return include[0]
        if header in seen:
            return ""
        seen.add(header)
        return with_headers(header.read_text("utf-8").replace("#pragma once\n", ""), header, seen)

    return INCLUDE.sub(replace, text)


def in_context(text: str) -> Iterator[tuple[re.Match[str], str, str, list[str]]]:
    """Each word, the tokens before and after it, and what opened each bracket around it."""
    tokens = [token for token in TOKEN.finditer(text) if token[0][:2] not in ("//", "/*")]
    texts = ["", "", *(token[0] for token in tokens), ""]
    brackets: list[str] = []
    for i, token in enumerate(tokens):
        earlier, before, this, after = texts[i:i + 4]
        if this == "{":
            kinds = {earlier, before} & {"struct", "union", "enum"}
            brackets.append(kinds.pop() if kinds else this)
        elif this in "([":
            brackets.append(before if before == "offsetof" else this)
        elif this in ")]}":
            brackets.pop()
        elif WORD.fullmatch(this):
            yield token, before, after, brackets


def local_names(text: str) -> set[str]:
    """What a source declares at file scope, but for the engine's exported names."""
    names = set()
    for token, before, after, brackets in in_context(DIRECTIVE.sub("", text)):
        word = token[0]
        constant = brackets == ["enum"] and before in "{,"
        tag = not brackets and after == "{" and before in ("struct", "union", "enum")
        declared = not brackets and after in "(=[;," and before != "=" and not word.isupper()
        if (constant or tag or declared) and not word.startswith(("evecs_", "stbds_")):
            names.add(word)
    return names - {"void", "sizeof"}


def with_own_names(text: str, names: set[str], suffix: str) -> str:
    """Gives each of those names the suffix, except where it names a member."""
    pieces, done = [], 0
    includes = [include.span() for include in INCLUDE.finditer(text)]
    for token, before, after, brackets in in_context(text):
        within = brackets[-1] if brackets else ""
        declares = within in ("struct", "union") and after in ";,[:"
        points = brackets[-2:] == ["struct", "("] and before == "*" and after == ")"
        names_member = before in (".", "->") or (within == "offsetof" and before == ",")
        if token[0] not in names or declares or points or names_member:
            continue
        if not any(start <= token.start() < end for start, end in includes):
            pieces += [text[done:token.end()], suffix]
            done = token.end()
    return "".join(pieces) + text[done:]


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    licence = "".join(
        f"// {line}".rstrip() + "\n" for line in (ROOT / "LICENSE").read_text().splitlines()
    )
    notice = f"// Written by `./dev amalgamate`; edit the sources instead.\n//\n{licence}\n"

    seen: set[Path] = set()
    header = with_headers("#include <evecs.h>\n", ROOT / "dev", seen)
    (folder / "evecs.h").write_text(f"{notice}#pragma once\n\n{header}", "utf-8")

    files = [path for layer in LAYERS for path in sorted((ROOT / layer).rglob("*.[ch]"))]
    headers = "".join(path.read_text("utf-8") for path in files if path.suffix == ".h")
    shared_tags = set(re.findall(r"\bstruct (\w+)", headers))  # that some source completes
    shared_tags -= set(re.findall(r"\bstruct (\w+) {", headers))
    code = notice + PROLOGUE
    sources = [path for path in files if path.suffix == ".c" and path not in LAST] + LAST
    for number, source in enumerate(sources):
        text = source.read_text("utf-8")
        name, suffix = source.relative_to(ROOT).as_posix(), f"__{number}"
        own = with_own_names(text, local_names(text) - shared_tags, suffix)
        code += f"\n// ---- {name}, whose own names end in {suffix}\n"
        code += with_headers(own, source, seen)
        macros = dict.fromkeys(re.findall(r"^#define ([A-Za-z]\w*)", text, re.M))
        code += "".join(f"#undef {macro}\n" for macro in macros)
    (folder / "evecs.c").write_text(code, "utf-8")


main()

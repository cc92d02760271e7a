"""Only the compiler's header and the system layers know of any compiler or system.

All of it compiles as pedantic C11, and the engine with no definitions, with and without GNU C.
"""
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

ENGINE = ["core", "archetype", "listeners"]
COMPILER = [Path("core/include/evecs/compiler.h"), Path("core/lanes.h")]
SYSTEM = [Path("core/platform.c"), Path("addons/system")]
# The only place that runs jansson's reader and writer, since it sets their locale.
JANSSON = Path("addons/common/plain_json.h")

PEDANTIC = ["-std=c11", "-pedantic", "-Wvla", "-Werror", "-fsyntax-only"]
STANDARD = (
    "assert ctype errno float inttypes limits math setjmp stdalign stdarg stdatomic stdbool stddef "
    "stdint stdio stdlib string time"
).split()
LIBRARIES = ["evecs", "stb_ds", "stb/stb_ds", "jansson", "lua", "lauxlib", "lualib", "microhttpd"]
# Names that are reserved for compilers and systems, but for those that C and C++ define.
RESERVED = (
    r"\b(?!__VA_ARGS__|__cplusplus|__FILE__|__LINE__|__func__|__STDC|__cpp_)__\w+"
    r"|\b(?!_Align|_Atomic|_Bool|_Generic|_Noreturn|_Static_assert|_Thread_local|_IO.BF)_[A-Z]\w+"
    r"|\b(?:typeof|asm)\b|#\s*pragma (?!once)\w+"
)
# These take paths in a code page on Windows.
NARROW = r"(?<![\w.>])(?:fopen|freopen|rename|tmpfile|luaL_loadfilex?|luaL_dofile)\("
COMMENTS_AND_TEXT = r"""//.*|/\*[\s\S]*?\*/|'(?:\\.|[^'\\])+'|"(?:\\[\s\S]|[^"\\])*\""""


def is_portable(header: str) -> bool:
    stem = header.removesuffix(".h")
    return stem in STANDARD + LIBRARIES or header.startswith("evecs") or "." not in header


def faults_in(source: Path) -> list[str]:
    if any(source.is_relative_to(layer) for layer in COMPILER + SYSTEM):
        return []
    code = re.sub(COMMENTS_AND_TEXT, " ", source.read_text())
    headers = re.findall(r"#\s*include\s*<(.+?)>", code)
    found = [f"<{header}>" for header in headers if not is_portable(header)]
    found += re.findall(RESERVED, code) + re.findall(NARROW, code)
    if source != JANSSON:
        found += re.findall(r"\bjson_(?:load|dump)\w*", code)
    return [f"{source} must not use {name}" for name in sorted(set(found))]


def engine_compiles(compiler: str, stb: str, *flags: str) -> bool:
    sources = [str(path) for top in ENGINE for path in Path(top).rglob("*.c")]
    folders = [f"-I{top}/include" for top in ENGINE] + ["-I.", "-isystem", stb]
    return subprocess.run([compiler, *PEDANTIC, *folders, *flags, *sources]).returncode == 0


def addons_compile(build: str) -> bool:
    """With the build's own flags, since those find their libraries."""
    sound = True
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        if Path(entry["file"]).is_relative_to(Path.cwd() / "addons"):
            command = shlex.split(entry["command"]) + PEDANTIC
            sound &= subprocess.run(command, cwd=entry["directory"]).returncode == 0
    return sound


def main(root: str, build: str, compiler: str, stb: str) -> bool:
    os.chdir(root)
    files = [path for top in [*ENGINE, "addons"] for path in Path(top).rglob("*")]
    sources = sorted(path for path in files if path.suffix in (".c", ".h", ".hpp"))
    faults = [fault for source in sources for fault in faults_in(source)]
    print(*faults, f"{len(sources)} files, {len(faults)} faults", sep="\n")
    sound = engine_compiles(compiler, stb) and engine_compiles(compiler, stb, "-DEVECS_PLAIN_C")
    return bool(faults) or not sound or not addons_compile(build)


sys.exit(main(*sys.argv[1:]))

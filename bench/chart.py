"""Usage: chart.py RESULTS SVG. Draws the output of `evecs_bench gameplay dispatch --json`."""
import json
import math
import sys
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

Result = dict[str, Any]
Times = dict[str, float]  # by contender

# Mid-tones, which read on white and on black alike.
COLOURS = {"evecs": "#2f81f7", "entt": "#db6d28"}
LEGEND = {"evecs": "evecs", "entt": "EnTT signals"}
INK = "#768390"
WIDTH, LEFT, RIGHT, TOP, ROW = 760, 160, 620, 84, 30

HEADLINE = "mixed-modpack"
HEADINGS = {
    "gameplay": "Listeners that cancel, tag, change the target and fire again",
    "dispatch": "Listeners that only add to a number",
}


def read_results(path: str) -> list[Result]:
    results = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    return [result for result in results if is_drawn(result)]


def is_drawn(result: Result) -> bool:
    mixed = result["suite"] == "gameplay" and result["case"].startswith("mixed-")
    return result["contender"] in COLOURS and (mixed or result["suite"] == "dispatch")


def cases_of(results: list[Result], suite: str) -> dict[str, Times]:
    cases: dict[str, Times] = {}
    for result in sorted(results, key=lambda result: result["case"] != HEADLINE):
        if result["suite"] == suite:
            cases.setdefault(result["case"], {})[result["contender"]] = result["ns"]
    return cases


class Axis:
    """Logarithmic, so the chart has dots rather than bars: a bar's length would mean nothing."""

    def __init__(self, times: list[float]) -> None:
        self.low = math.floor(math.log10(min(times)))
        self.high = math.log10(max(times)) + 0.2
        self.ticks = [10 ** power for power in range(self.low, math.floor(self.high) + 1)]

    def x(self, ns: float) -> float:
        return LEFT + (math.log10(ns) - self.low) / (self.high - self.low) * (RIGHT - LEFT)


def text(x: float, y: int, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return (f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}" font-weight="{weight}">'
            f"{escape(words)}</text>")


def line(x1: float, y1: int, x2: float, y2: int, opacity: float) -> str:
    return (f'<path d="M{x1:.1f} {y1}L{x2:.1f} {y2}" stroke="{INK}" '
            f'stroke-opacity="{opacity}"/>')


def marker(x: float, y: int, contender: str) -> str:
    """Shapes differ too, for readers who cannot tell the colours apart."""
    outline = {"evecs": "m-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0", "entt": "m-5-5h10v10h-10z"}
    return f'<path d="M{x:.1f} {y}{outline[contender]}" fill="{COLOURS[contender]}"/>'


def versus_entt(times: Times) -> str:
    ratio = times["entt"] / times["evecs"]
    factor = f"{max(ratio, 1 / ratio):.1f}"
    return "level" if factor == "1.0" else f"{factor}\u00d7 {'faster' if ratio > 1 else 'slower'}"


def draw_heading(results: list[Result]) -> Iterator[str]:
    yield text(16, 24, "Time per event (logarithmic; further left is faster)", weight="bold")
    yield text(16, 46, f"On {results[0]['processor']}")
    present = [name for name in COLOURS if any(result["contender"] == name for result in results)]
    for index, contender in enumerate(present):
        yield marker(23 + index * 90, 67, contender)
        yield text(37 + index * 90, 72, LEGEND[contender])
    if "entt" in present:
        yield text(WIDTH - 16, TOP + 22, "evecs vs EnTT", "end", "bold")


def draw_cases(cases: dict[str, Times], axis: Axis, top: int) -> Iterator[str]:
    for tick in axis.ticks:
        yield line(axis.x(tick), top, axis.x(tick), top + ROW * len(cases), 0.35)
    for index, (case, times) in enumerate(cases.items()):
        y = top + ROW * index + ROW // 2
        weight = "bold" if case == HEADLINE else "normal"
        yield text(LEFT - 16, y + 5, case, "end", weight)
        yield line(axis.x(min(times.values())), y, axis.x(max(times.values())), y, 0.7)
        for contender, ns in times.items():
            yield marker(axis.x(ns), y, contender)
        if times.keys() == COLOURS.keys():
            yield text(WIDTH - 16, y + 5, versus_entt(times), "end", weight)


def draw(results: list[Result]) -> str:
    axis = Axis([result["ns"] for result in results])
    parts = list(draw_heading(results))
    bottom = TOP
    for suite, heading in HEADINGS.items():
        if cases := cases_of(results, suite):
            parts += [text(16, bottom + 22, heading), *draw_cases(cases, axis, bottom + ROW)]
            bottom += ROW * (len(cases) + 1)
    parts += [text(axis.x(tick), bottom + 20, f"{tick:,} ns", "middle") for tick in axis.ticks]
    start = (f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 32}" '
             f'viewBox="0 0 {WIDTH} {bottom + 32}" font-family="sans-serif" font-size="14" '
             f'fill="{INK}">')
    return "\n".join([start, *parts, "</svg>\n"])


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    results = read_results(sys.argv[1])
    if not results:
        sys.exit(f"{sys.argv[1]} holds no mixed gameplay case and no dispatch case")
    processors = {result.get("processor") for result in results}
    if len(processors) > 1 or None in processors:
        sys.exit(f"the results in {sys.argv[1]} must all name the same processor")
    Path(sys.argv[2]).write_text(draw(results), encoding="utf-8")


main()

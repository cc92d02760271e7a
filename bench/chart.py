"""Usage: chart.py RESULTS SVG. Draws the output of `evecs_bench dispatch --json`."""
import json
import math
import sys
from html import escape
from pathlib import Path

# Mid-tones, which read on white and on black alike.
COLOURS = {"evecs": "#2f81f7", "entt": "#db6d28", "lists": "#a371f7", "floor": "#8b949e"}
LEGEND = {"evecs": "evecs", "entt": "EnTT signals", "lists": "merged lists", "floor": "no matching"}
INK = "#768390"
WIDTH, LEFT, RIGHT, TOP, ROW = 760, 110, 620, 84, 34


def read_cases(path):
    cases = {}
    for line in Path(path).read_text().splitlines():
        result = json.loads(line)
        if result["suite"] == "dispatch" and result["contender"] in COLOURS:
            cases.setdefault(result["case"], {})[result["contender"]] = result["ns"]
    return {case: times for case, times in cases.items() if {"evecs", "floor"} <= times.keys()}


def text(x, y, words, anchor="start", weight="normal"):
    return (f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}" font-weight="{weight}">'
            f"{escape(words)}</text>")


def line(x1, y1, x2, y2, opacity):
    return (f'<path d="M{x1:.1f} {y1}L{x2:.1f} {y2}" stroke="{INK}" '
            f'stroke-opacity="{opacity}"/>')


def marker(x, y, contender):
    """Shapes differ too, for readers who cannot tell the colours apart."""
    outline = {
        "evecs": "m-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0",
        "entt": "m-5-5h10v10h-10z",
        "lists": "m0-6l6 11h-12z",
        "floor": "m-1.5-9h3v18h-3z",
    }[contender]
    return f'<path d="M{x:.1f} {y}{outline}" fill="{COLOURS[contender]}"/>'


def versus_entt(times):
    ratio = times["entt"] / times["evecs"]
    return f"{max(ratio, 1 / ratio):.1f}\u00d7 {'faster' if ratio >= 1 else 'slower'}"


def draw(cases):
    """Dots rather than bars: on a logarithmic axis, a bar's length would mean nothing."""
    every = [ns for times in cases.values() for ns in times.values()]
    low, high = math.floor(math.log10(min(every))), math.log10(max(every)) + 0.2
    bottom = TOP + ROW * len(cases)
    present = [name for name in COLOURS if any(name in times for times in cases.values())]

    def x_of(ns):
        return LEFT + (math.log10(ns) - low) / (high - low) * (RIGHT - LEFT)

    yield (f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 32}" '
           f'viewBox="0 0 {WIDTH} {bottom + 32}" font-family="sans-serif" font-size="14" '
           f'fill="{INK}">')
    yield text(16, 24, "Time per event (logarithmic; further left is faster)", weight="bold")
    for index, contender in enumerate(present):
        yield marker(LEFT + 7 + index * 130, 55, contender)
        yield text(LEFT + 21 + index * 130, 60, LEGEND[contender])
    if "entt" in present:
        yield text(WIDTH - 16, 78, "evecs vs EnTT", "end", "bold")
    for power in range(low, math.floor(high) + 1):
        yield line(x_of(10 ** power), TOP, x_of(10 ** power), bottom, 0.35)
        yield text(x_of(10 ** power), bottom + 20, f"{10 ** power:,} ns", "middle")
    for index, (case, times) in enumerate(cases.items()):
        y = TOP + ROW * index + ROW // 2
        yield text(LEFT - 16, y + 5, case, "end")
        yield line(x_of(min(times.values())), y, x_of(max(times.values())), y, 0.7)
        for contender, ns in times.items():
            yield marker(x_of(ns), y, contender)
        if "entt" in times:
            yield text(WIDTH - 16, y + 5, versus_entt(times), "end")
    yield "</svg>"


def main():
    cases = read_cases(sys.argv[1])
    if not cases:
        sys.exit(f"{sys.argv[1]} holds no results of the dispatch suite")
    Path(sys.argv[2]).write_text("\n".join(draw(cases)) + "\n", encoding="utf-8")


main()

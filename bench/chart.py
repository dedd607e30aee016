"""Draws the output of `urus bench --json` as SVG: `chart.py < bench.json > performance.svg`."""

import json
import math
import sys
from html import escape

LEFT, WIDTH, TOP, ROW = 150, 600, 56, 22
COLOURS = ["#c2410c", "#64748b", "#0369a1"]
# The axis is stretched around 1, so that both 3% and 1,000 times can be seen.
TICKS = {1e-3: "1000× faster", 0.1: "10×", 0.5: "2×", 1: "same", 1.03: "+3%", 1.3: "+30%"}
FASTEST, SLOWEST = 5e-4, 2.0


def x_of(ratio: float) -> float:
    def scaled(value: float) -> float:
        return math.asinh(math.log(value) * 20)

    place = scaled(min(max(ratio, FASTEST), SLOWEST)) - scaled(FASTEST)
    return round(LEFT + WIDTH * place / (scaled(SLOWEST) - scaled(FASTEST)), 1)


def text(x: float, y: float, words: str, anchor: str, colour: str = "#0f172a") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def line(x: float, top: float, bottom: float, colour: str) -> str:
    return f'<path d="M{x} {top}V{bottom}" stroke="{colour}"/>'


def main() -> None:
    report = json.load(sys.stdin)
    bottom = TOP + ROW * len(report["rows"])
    parts = [text(8, 18, f"{report['device']}: time beside the baseline; | is the target", "start")]
    for index, column in enumerate(report["columns"][1:]):
        parts.append(text(LEFT + 130 * index, 40, f"● {column}", "start", COLOURS[index % 3]))
    for ratio, label in TICKS.items():
        parts.append(line(x_of(ratio), TOP - 8, bottom, "#94a3b8" if ratio == 1 else "#e2e8f0"))
        parts.append(text(x_of(ratio), bottom + 16, label, "middle"))
    for position, row in enumerate(report["rows"]):
        y = TOP + ROW * position + ROW // 2
        parts.append(text(LEFT - 10, y + 4, row["name"], "end"))
        if row["target_ratio"]:
            parts.append(line(x_of(row["target_ratio"]), y - 8, y + 8, "#0f172a"))
        for index, cell in reversed(list(enumerate(row["cells"][1:]))):
            if cell.get("ratio"):
                x, colour = x_of(cell["ratio"]), COLOURS[index % 3]
                parts.append(f'<circle cx="{x}" cy="{y}" r="4.5" fill="{colour}"/>')
    size = f'width="{LEFT + WIDTH + 20}" height="{bottom + 28}"'
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    print('<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>", sep="\n")


if __name__ == "__main__":
    main()

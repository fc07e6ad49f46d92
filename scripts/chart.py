#!/usr/bin/env python3
"""Draws the chart of docs/performance.md.

Usage: build/bench_cuda --csv rows.csv && scripts/chart.py rows.csv > docs/nvidia.svg
"""

import csv
import math
import statistics
import sys
from collections import defaultdict

SECTIONS = {
    "f32-square": "f32 GEMM, square",
    "f32-shapes": "f32 GEMM, other shapes",
    "half-square": "f16 and bf16 GEMM, square",
    "half-shapes": "f16 GEMM, unaligned",
    "precisions": "f64, tf32 and ieee GEMM",
    "random": "GEMM, 200 random shapes",
    "gemv": "GEMV",
    "f32-cholesky": "f32 Cholesky and solve",
    "f64-cholesky": "f64 Cholesky and solve",
    "batched-cholesky": "Batches of small factors",
    "trsm": "Triangular solves",
}
TICKS = (0.5, 1, 2, 4, 8)
LEFT, OCTAVE, TOP, ROW, WIDTH = 210, 100, 44, 26, 760


def read_ratios(path: str) -> dict[str, list[float]]:
    ratios: dict[str, list[float]] = defaultdict(list)
    with open(path, newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            ratios[row["section"]].append(float(row["peer_seconds"]) / float(row["seconds"]))
    return ratios


def position(ratio: float) -> float:
    return round(LEFT + OCTAVE * math.log2(ratio / TICKS[0]), 1)


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'


def draw(ratios: dict[str, list[float]]) -> list[str]:
    bottom = TOP + ROW * len(SECTIONS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 30}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(LEFT, 24, "start", "Speed over cuBLAS or cuSOLVER: a dot for each problem"),
        text(WIDTH - 12, 24, "end", "mean"),
    ]
    for tick in TICKS:
        x = position(tick)
        colour = "#333" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{x} {TOP - 8}V{bottom}" stroke="{colour}"/>')
        parts.append(text(x, bottom + 18, "middle", f"{tick}x"))
    for index, (key, title) in enumerate(SECTIONS.items()):
        y = TOP + ROW * index + ROW // 2
        dots = "".join(f'<circle cx="{position(ratio)}" cy="{y}" r="4"/>' for ratio in ratios[key])
        parts.append(f'<g fill="#b4530a" fill-opacity="0.4">{dots}</g>')
        parts.append(text(LEFT - 12, y + 4, "end", title))
        mean = statistics.geometric_mean(ratios[key])
        parts.append(text(WIDTH - 12, y + 4, "end", f"{mean:.2f}x"))
    return [*parts, "</svg>"]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("\n".join(draw(read_ratios(sys.argv[1]))))

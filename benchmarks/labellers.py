"""Compares the S and C labellers with the labels of ASP6.6K's and Math23K-F's authors.

python benchmarks/labellers.py
"""

from collections import Counter

from workings.data.characteristics import LEVELS, characterise
from workings.data.registry import load
from workings.text import read


def cross(title: str, pairs: list[tuple[str, str | None]], levels: list[str]) -> None:
    counts = Counter(pairs)
    print(f"| {title} | Problems | {' | '.join(levels)} |\n|{'---|' * (len(levels) + 2)}")
    for theirs in sorted({theirs for theirs, _ in pairs}):
        total = sum(counts[theirs, level] for level in levels)
        print(f"| {theirs} | {total} |", *(f"{counts[theirs, level] / total:.0%} |" for level in levels))
    print()


def main() -> None:
    rows = load("asp6.6k")["test"]
    cross("ASP6.6K", [(row.labels["type"], characterise(row, read(row.text))["S"]) for row in rows], LEVELS["S"])
    rows = load("math23k-f")["test"]
    uses = ["a formula" if set(row.labels["formula"]) - {"None"} else "no formula" for row in rows]
    cross(
        "Math23K-F",
        [(use, characterise(row, read(row.text))["C"]) for use, row in zip(uses, rows, strict=True)],
        LEVELS["C"],
    )


if __name__ == "__main__":
    main()

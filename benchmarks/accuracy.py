"""Scores `workings.solve_many` on the test parts, as a user meets it: with every check and refusal.

python benchmarks/accuracy.py [--plot FILE.png]
"""

import argparse

import numpy as np

import workings
from workings.data.accuracy import same_values
from workings.data.mixture import BENCHMARKS, NEVER_SEEN
from workings.data.registry import load
from workings.data.rows import Row
from workings.data.twins import TwinIndex
from workings.text import read
from workings.text.measures import parse_unit


def is_right(solution: workings.Solution, row: Row) -> bool:
    shown = [answer.value for answer in solution.answers]
    ratios = [answer.value / 100 if answer.unit == "%" else answer.value for answer in solution.answers]
    if read(row.text).topic == "electricity":  # its answers are in SI units
        units = [parse_unit(answer.unit or "") for answer in solution.answers]
        shown = ratios = [
            value * float(unit.factor) if unit else value for value, unit in zip(ratios, units, strict=True)
        ]
    return any(same_values(values, row.answers or ()) for values in (shown, ratios) if values)


def share(flags: list[bool]) -> str:
    return f"{sum(flags) / len(flags):.1%}" if flags else "–"


def plot(path: str, results: dict[str, tuple[list[workings.Solution], list[bool]]]) -> None:
    """Precision against coverage as the threshold falls. A dot marks the default."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, (solutions, right) in results.items():
        ranked = sorted(
            zip(solutions, right, strict=True), key=lambda pair: (pair[0].status != "solved", -pair[0].confidence)
        )
        flags = np.array([flag for solution, flag in ranked if solution.answers])
        counts = np.arange(1, len(flags) + 1)
        default = sum(solution.status == "solved" for solution in solutions) - 1
        precision, coverage = 100 * flags.cumsum() / counts, 100 * counts / len(solutions)
        axes.plot(coverage, precision, "-o", markevery=[default] if default >= 0 else [], label=name)
    axes.set(xlabel="Problems answered, %", ylabel="Answers that are right, %", xlim=(0, 100), ylim=(0, 101))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left", fontsize="small")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", help="where to draw precision against coverage; needs matplotlib")
    options, results = parser.parse_args(), {}
    trained_on = TwinIndex(
        [(row, read(row.text)) for name in (*BENCHMARKS, "formulareasoning") for row in load(name)["train"]]
    )
    print("| Test set | Problems | Accuracy | Answered | Right when answering | Accuracy without twins |")
    print("|---|---|---|---|---|---|")
    for name in ("math23k", "mawps-s", "asdiv-a", "svamp", "gsm8k", "formulareasoning", "formulareasoning-en"):
        parts = load(name)
        rows = [row for part, rows in parts.items() for row in rows if part == "test" or name in NEVER_SEEN]
        solutions = workings.solve_many([row.text for row in rows], guess=True)
        right = list(map(is_right, solutions, rows))
        answered = [solution.status == "solved" for solution in solutions]
        precise = [flag for flag, given in zip(right, answered, strict=True) if given]
        fresh = [flag for flag, row in zip(right, rows, strict=True) if not trained_on.has_twin(row, read(row.text))]
        cells = [name, len(rows), share(right), share(answered), share(precise), f"{share(fresh)} of {len(fresh)}"]
        print("|", " | ".join(map(str, cells)), "|")
        results[name] = solutions, right
    if options.plot:
        plot(options.plot, results)


if __name__ == "__main__":
    main()

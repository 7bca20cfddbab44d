"""Scores `workings.solve_many` on the test parts, as a user meets it: with every check and refusal.

python benchmarks/accuracy.py
"""

import workings
from workings.data.accuracy import same_values
from workings.data.mixture import BENCHMARKS, NEVER_SEEN
from workings.data.registry import load
from workings.data.rows import Row
from workings.data.twins import TwinIndex
from workings.text import read


def is_right(solution: workings.Solution, row: Row) -> bool:
    shown = [answer.value for answer in solution.answers]
    ratios = [answer.value / 100 if answer.unit == "%" else answer.value for answer in solution.answers]
    return any(same_values(values, row.answers or ()) for values in (shown, ratios) if values)


def share(flags: list[bool]) -> str:
    return f"{sum(flags) / len(flags):.1%}"


def main() -> None:
    trained_on = TwinIndex([(row, read(row.text)) for name in BENCHMARKS for row in load(name)["train"]])
    print("| Test set | Problems | Accuracy | Answered | Right when answering | Accuracy without twins |")
    print("|---|---|---|---|---|---|")
    for name in ("math23k", "mawps-s", "asdiv-a", "svamp", "gsm8k"):
        parts = load(name)
        rows = [row for part, rows in parts.items() for row in rows if part == "test" or name in NEVER_SEEN]
        solutions = workings.solve_many([row.text for row in rows], guess=True)
        right = list(map(is_right, solutions, rows))
        answered = [solution.status == "solved" for solution in solutions]
        precise = [flag for flag, given in zip(right, answered, strict=True) if given]
        fresh = [flag for flag, row in zip(right, rows, strict=True) if not trained_on.has_twin(row, read(row.text))]
        cells = [name, len(rows), share(right), share(answered), share(precise), f"{share(fresh)} of {len(fresh)}"]
        print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()

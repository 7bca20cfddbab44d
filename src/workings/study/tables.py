"""The tables of a report, and their CSV, Markdown and LaTeX forms."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from statistics import fmean
from typing import NamedTuple

from workings.data.characteristics import LEVELS
from workings.study.results import Comparison, Outcome
from workings.study.statistics import interval, sign_test

NOT_RUN = "not run"
_TITLES = {"L": "number of operators", "H": "tree height", "C": "implicit conditions", "S": "situation", "kind": "kind"}
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "−": "$-$",
    "–": "--",
}


class Table(NamedTuple):
    name: str
    title: str
    rows: list[list[str]]  # the first is the header

    def markdown(self) -> str:
        lines = [[re.sub(r"([|\\<*_`\[])", r"\\\1", " ".join(cell.split())) for cell in row] for row in self.rows]
        lines.insert(1, ["---"] * len(self.rows[0]))
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def latex(self) -> str:
        def escaped(cell: str) -> str:
            return re.sub(r"[\\~^<>−–&%$#_{}]", lambda match: _LATEX.get(match[0], "\\" + match[0]), cell)

        header, *body = (" & ".join(map(escaped, row)) + r" \\" for row in self.rows)
        opening = rf"\begin{{tabular}}{{l{'r' * (len(self.rows[0]) - 1)}}}"
        return "\n".join([opening, r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}", ""])


def _percent(scores: Iterable[float]) -> str:
    return f"{100 * fmean(listed):.1f}" if (listed := list(scores)) else "–"


def _greatest(outcome: Outcome, key: str, scale: float = 1, digits: int = 0) -> str:
    values = [result[key] for result in outcome.results if result.get(key) is not None]
    return f"{max(values) / scale:.{digits}f}" if values else "–"


def _overall_row(comparison: Comparison, outcome: Outcome) -> list[str]:
    answers = outcome.scores("answer_right")
    low, high = interval(list(answers.values()))
    fresh = [score for place, score in answers.items() if not comparison.problems[place]["has_twin"]]
    epochs = [
        line["examples"] / line["train_per_s"] / 60 for result in outcome.results for line in result.get("metrics", ())
    ]
    return [
        _percent(answers.values()),
        f"{100 * low:.1f}–{100 * high:.1f}",
        _percent(outcome.scores("equation_right").values()),
        f"{_percent(fresh)} ({len(fresh)})",
        _percent(outcome.scores("blind_right").values()),
        f"{fmean(epochs):.2f}" if epochs else "–",
        _greatest(outcome, "peak_megabytes"),
        _greatest(outcome, "gpu_megabytes"),
        _greatest(outcome, "parameters", 1e6, 2),
    ]


def _overall(comparison: Comparison) -> list[list[str]]:
    header = [
        "Answer %",
        "95% interval",
        "Equation %",
        "No twin %",
        "No question %",
        "Minutes an epoch",
        "Peak MB",
        "GPU MB",
        "Parameters, M",
    ]
    rows = [
        [
            name,
            f"{len(one.results)} of {len(one.entries)}",
            *(_overall_row(comparison, one) if one.results else [NOT_RUN, *["–"] * (len(header) - 1)]),
        ]
        for name, one in comparison.solvers.items()
    ]
    return [["Solver", "Runs", *header], *rows]


def _by_level(comparison: Comparison, characteristic: str) -> list[list[str]]:
    """Answer / equation accuracy, and for ordered levels the mean accuracy difference from each to the next."""
    sizes = Counter(problem[characteristic] for problem in comparison.problems.values() if problem[characteristic])
    levels = [level for level in dict.fromkeys([*LEVELS[characteristic], *sizes]) if sizes[level]]
    steps = list(pairwise(levels)) if characteristic in "LHC" else []
    rows = [["Solver", *(f"{level} ({sizes[level]})" for level in levels), *(f"{high} − {low}" for low, high in steps)]]
    for name, outcome in comparison.solvers.items():
        answers, equations = (
            {
                level: [score for place, score in scores.items() if comparison.problems[place][characteristic] == level]
                for level in levels
            }
            for scores in map(outcome.scores, ("answer_right", "equation_right"))
        )
        cells = [
            f"{_percent(answers[level])} / {_percent(equations[level])}" if outcome.results else NOT_RUN
            for level in levels
        ]
        gaps = [
            f"{100 * (fmean(answers[high]) - fmean(answers[low])):.1f}" if answers[high] and answers[low] else "–"
            for low, high in steps
        ]
        rows.append([name, *cells, *gaps])
    return rows if levels else []


def _grid(comparison: Comparison) -> list[list[str]]:
    cells = {(one.entries[0]["row"], one.entries[0]["column"]): one for one in comparison.solvers.values()}
    rows, columns = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))

    def cell(outcome: Outcome) -> str:
        both = (_percent(outcome.scores(measure).values()) for measure in ("answer_right", "equation_right"))
        return " / ".join(both) if outcome.results else NOT_RUN

    return (
        [["", *columns], *([row, *(cell(cells[row, column]) for column in columns)] for row in rows)]
        if any(columns)
        else []
    )


def _paired(comparison: Comparison) -> list[list[str]]:
    scores = {name: outcome.scores("answer_right") for name, outcome in comparison.solvers.items()}
    rows = []
    for first, second in combinations(scores, 2):
        if shared := sorted(scores[first].keys() & scores[second].keys()):
            one, other = ([scores[name][place] for place in shared] for name in (first, second))
            wins, losses, chance = sign_test(one, other)
            rows.append(
                [first, second, f"{100 * (fmean(one) - fmean(other)):+.1f}", str(wins), str(losses), f"{chance:.2g}"]
            )
    return [["First", "Second", "Difference", "First better", "Second better", "p"], *rows] if rows else []


def comparison_tables(comparison: Comparison) -> Iterator[Table]:
    made = [("overall", "Overall", _overall(comparison)), ("grid", "Answer / equation accuracy", _grid(comparison))]
    made += [
        (f"by-{key}", f"Answer / equation accuracy by {title}", _by_level(comparison, key))
        for key, title in _TITLES.items()
    ]
    made.append(("paired", "Paired tests", _paired(comparison)))
    return (Table(*one) for one in made if one[2])


def datasets_table(comparisons: dict[str, Comparison]) -> Table:
    levels = [(key, level) for key in "LHCS" for level in LEVELS[key]]
    rows = [["Dataset", "Train", "Validation", "Tested", "With a twin %", *(f"{level} %" for _, level in levels)]]
    for name, comparison in comparisons.items():
        problems = comparison.problems.values()
        shares = [_percent(problem[key] == level for problem in problems if problem[key]) for key, level in levels]
        sizes = [str(comparison.sizes.get(part, "–")) for part in ("train", "valid")]
        rows.append([name, *sizes, str(len(problems)), _percent(problem["has_twin"] for problem in problems), *shares])
    return Table("datasets", "Datasets; the shares are of the problems tested", rows)


def summary_table(comparisons: dict[str, Comparison]) -> Table:
    rows = [["Solver", *comparisons]]
    for solver in next(iter(comparisons.values())).solvers:
        outcomes = [comparison.solvers[solver] for comparison in comparisons.values()]
        rows.append(
            [solver, *(_percent(one.scores("answer_right").values()) if one.results else NOT_RUN for one in outcomes)]
        )
    return Table("summary", "Answer accuracy", rows)

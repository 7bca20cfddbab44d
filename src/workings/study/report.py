"""Writes a study's report: one self-contained page, and each table as CSV, Markdown and LaTeX."""

import base64
import io
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from jinja2 import Environment, FileSystemLoader
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from workings.files import replacing, write_text
from workings.study.folder import StudyFolder
from workings.study.results import Comparison, gather
from workings.study.tables import Table, comparison_tables, datasets_table, summary_table
from workings.worksheets.writing import write_csv

REPORT_FILE = "report.html"
_INDEX_FILE = "index.txt"
_CURVES = {"loss": "Training loss", "valid_accuracy": "Validation accuracy"}


def _learning_curves(comparison: Comparison) -> str | None:
    """As the address of a picture that holds its own data."""
    trained = {
        name: outcome
        for name, outcome in comparison.solvers.items()
        if any("metrics" in one for one in outcome.results)
    }
    if not trained:
        return None
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    for axes, (measure, title) in zip(figure.subplots(1, 2), _CURVES.items(), strict=True):
        for place, (name, outcome) in enumerate(trained.items()):
            by_epoch = defaultdict(list)
            for line in (line for result in outcome.results for line in result["metrics"] if measure in line):
                by_epoch[line["epoch"]].append(line[measure])
            style = {"linestyle": ["-", "--", ":"][place // 10 % 3], "marker": "." if len(by_epoch) < 10 else ""}
            axes.plot(list(by_epoch), [*map(fmean, by_epoch.values())], label=name.replace("$", r"\$"), **style)
        axes.set(title=title, xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()


def _for_the_browser(comparison: Comparison) -> dict[str, Any] | None:
    """The problems on which any two solvers differ, with each solver's score and its first run's program."""
    scores = {name: outcome.scores("answer_right") for name, outcome in comparison.solvers.items() if outcome.results}
    problems = []
    for place, problem in comparison.problems.items():
        answers = {
            name: [own[place], comparison.solvers[name].lines[place][0]["program"]]
            for name, own in scores.items()
            if place in own
        }
        if len({score for score, _ in answers.values()}) > 1:
            problems.append(
                {"text": problem["text"], "gold": problem["equation"] or str(problem["answer"]), "answers": answers}
            )
    return {"solvers": list(scores), "problems": problems} if problems else None


def _save_tables(folder: Path, tables: dict[str, Table]) -> None:
    folder.mkdir(exist_ok=True)
    stems, index = [re.sub(r"[^\w.-]+", "_", name) for name in tables], folder / _INDEX_FILE
    # A table of an experiment that is gone must not look current; any other file here is the user's.
    for old in set(index.read_text("utf-8").split() if index.is_file() else ()) - set(stems):
        for suffix in ("csv", "md", "tex"):
            (folder / f"{Path(old).name}.{suffix}").unlink(missing_ok=True)
    write_text(index, "".join(f"{stem}\n" for stem in stems))
    for stem, table in zip(stems, tables.values(), strict=True):
        with replacing(folder / f"{stem}.csv") as partial, partial.open("w", encoding="utf-8", newline="") as file:
            write_csv(file, table.rows)
        write_text(folder / f"{stem}.md", table.markdown())
        write_text(folder / f"{stem}.tex", table.latex())


def write_report(path: Path) -> Path:
    folder = StudyFolder(path)
    study, (experiments, missing) = folder.study(), gather(folder)
    sections, files = [], dict[str, Table]()
    for name, comparisons in experiments.items():
        opening = [datasets_table(comparisons), *([summary_table(comparisons)] if len(comparisons) > 1 else [])]
        files |= {f"{name}-{table.name}": table for table in opening}
        datasets = []
        for dataset, comparison in comparisons.items():
            tables = list(comparison_tables(comparison))
            files |= {f"{name}-{dataset}-{table.name}": table for table in tables}
            entries = [entry for outcome in comparison.solvers.values() for entry in outcome.entries]
            counts = {key: len({entry[key] for entry in entries}) for key in ("fold", "seed")}
            datasets.append(
                counts
                | {
                    "name": dataset,
                    "tables": tables,
                    "curves": _learning_curves(comparison),
                    "browser": _for_the_browser(comparison),
                }
            )
        sections.append({"name": name, "title": study["experiments"][name], "tables": opening, "datasets": datasets})
    unfinished = Table(
        "unfinished", "Runs without a result", [["Experiment", "Solver", "Dataset", "Fold", "Seed", "Why"], *missing]
    )
    _save_tables(path / "tables", files)
    template = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True).get_template("report.html")
    write_text(
        path / REPORT_FILE, template.render(title=study["title"], sections=sections, unfinished=missing and unfinished)
    )
    return path / REPORT_FILE

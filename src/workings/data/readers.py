"""Turns each public dataset's own format into rows. No row is dropped: one that is faulty is left for the audit."""

import json
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from workings.data.formulareasoning import read_formulareasoning
from workings.data.rows import Parts, Row, read_answers, spell_out_mixed_numbers
from workings.program import Constant, Node, Rejected, Result, evaluate, infix, parse
from workings.program.tree import join, rewrite

Record = dict[str, Any]
Records = dict[str, list[Record]]

GSM8K_VALIDATION_ROWS = 500


def records_in(path: Path) -> Iterator[Record]:
    """The objects of a JSON array, of JSON Lines, or of objects that simply follow one another; zipped or not."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            text = archive.read(archive.namelist()[0]).decode()
    else:
        text = path.read_text("utf-8")
    decoder, start, position = json.JSONDecoder(), re.compile(r"\S"), 0
    while match := start.search(text, position):
        value, position = decoder.raw_decode(text, match.start())
        yield from value if isinstance(value, list) else [value]


def _each(convert: Callable[[Record], Row]) -> Callable[[str, Records], Parts]:
    return lambda name, records: {part: [convert(record) for record in rows] for part, rows in records.items()}


def _math23k_row(record: Record) -> Row:
    equation = spell_out_mixed_numbers(record["equation"]).replace(":", "/")
    labels: Record = {key: record[key] for key in ("type", "formula") if key in record}  # ASP6.6K's and Math23K-F's own
    return Row(str(record["id"]), record["original_text"], equation, read_answers(record["ans"]), labels=labels)


def _math23k(name: str, records: Records) -> Parts:
    """The archive holds every problem; the other two files only say which are held out."""
    rows = {row.id: row for row in map(_math23k_row, records["train"])}
    held = {part: [rows.pop(record["id"]) for record in records[part]] for part in ("valid", "test")}
    return {"train": list(rows.values())} | held


def _mawps_row(record: Record) -> Row:
    return Row(str(record["id"]), record["original_text"], record["equation"], read_answers(record["ans"]))


def _mawps_s_row(record: Record) -> Row:
    return Row(str(record["iIndex"]), record["sQuestion"], record["lEquations"][0], read_answers(record["lSolutions"]))


def _svamp_row(record: Record) -> Row:
    return Row(
        record["ID"], f"{record['Body']} {record['Question']}", record["Equation"], read_answers(record["Answer"])
    )


def _asdiv_row(record: Record) -> Row:
    """A formula with a remainder (248/16=15 r8) leaves it to the answer to say which part is meant."""
    formula, _, result = record["Formula"].partition("=")
    answer = record["Answer"].split()[0]
    if "r" in result:
        quotient, remainder = result.split(" r")
        dividend, _, divisor = formula.rpartition("/")
        forms = {remainder: f"mod({dividend}, {divisor})", quotient: f"floor({formula})"}
        formula = forms.get(answer, f"ceil({formula})")
    return Row(record["@ID"], f"{record['Body']} {record['Question']}", formula, read_answers(answer))


def _systems(name: str, records: Records) -> Parts:
    """The gold answer lists every unknown. `asked/` says, model-labelled, where the question wants something else."""
    asked = json.loads((Path(__file__).with_name("asked") / f"{name}.json").read_text("utf-8"))

    def convert(record: Record, labelled: bool) -> Row:
        row = _mawps_row(record)
        if labelled and asked.get(row.id) and ";" in record["equation"]:
            return replace(
                row, equation="; ".join([record["equation"], *(f"find({value})" for value in asked[row.id])])
            )
        return replace(row, weight=0) if labelled and asked.get(row.id) == [] else row

    return {part: [convert(record, part != "test") for record in rows] for part, rows in records.items()}


def _dolphin_row(record: Record) -> Row:
    equations = re.findall(r"equ:\s*(.+?)\s*$", record["equations"], re.MULTILINE)
    answers = read_answers(re.split(r" or |\|", record["ans"])[0])
    # With several unknowns, its answers mix what was asked with values met on the way, so it teaches nothing.
    return Row(record["id"], record["text"], "; ".join(equations) or None, answers, weight=int(len(equations) <= 1))


def _gsm8k_equation(solution: str) -> str | None:
    """Chains the <<…>> calculations: a number that an earlier step produced refers to that step."""
    steps: list[Node] = []
    values: list[Fraction] = []
    used: set[int] = set()
    literals: set[Fraction] = set()

    def link(node: Node) -> Node:
        if not isinstance(node, Constant):
            return node
        earlier = [index for index, value in enumerate(values) if abs(value - node.value) < Fraction(1, 10**6)]
        waiting = [index for index in earlier if index not in used]
        if waiting or (earlier and node.value not in literals):
            used.add(index := (waiting or earlier)[-1])
            return Result(index)
        literals.add(node.value)
        return node

    try:
        for formula in re.findall(r"<<([^=<>]+)=[^<>]*>>", solution):
            if not isinstance(step := parse(formula.replace(",", "")), Constant):
                steps.append(rewrite(step, link))
                values.append(Fraction(evaluate(step).answers[0]))
    except Rejected:
        return None
    # A step that nothing uses means that the solution did part of its arithmetic outside the annotations.
    return infix(join(steps)) if steps and len(used) == len(steps) - 1 else None


def _gsm8k(name: str, records: Records) -> Parts:
    def convert(part: str) -> list[Row]:
        return [
            Row(
                f"{part}-{index}",
                record["question"],
                _gsm8k_equation(record["answer"]),
                read_answers(record["answer"].split("####")[1]),
            )
            for index, record in enumerate(records[part])
        ]

    train = convert("train")
    return {"train": train[:-GSM8K_VALIDATION_ROWS], "valid": train[-GSM8K_VALIDATION_ROWS:], "test": convert("test")}


READERS: dict[str, Callable[[str, Records], Parts]] = {
    "asdiv": _each(_asdiv_row),
    "dolphin": _each(_dolphin_row),
    "formulareasoning": read_formulareasoning,
    "gsm8k": _gsm8k,
    "math23k": _math23k,
    "math23k_style": _each(_math23k_row),
    "mawps": _each(_mawps_row),
    "mawps_s": _each(_mawps_s_row),
    "svamp": _each(_svamp_row),
    "systems": _systems,
}

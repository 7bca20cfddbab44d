"""Builds the shipped model's dataset from every source that it may learn from."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random

from workings.data.accuracy import agrees
from workings.data.generate import generate_from_family, generate_story
from workings.data.generate.electricity import generate_circuit, generate_electrical_story
from workings.data.generate.spoil import spoil
from workings.data.generate.variants import WAYS, vary
from workings.data.registry import DATASETS, load
from workings.data.rows import Parts, Row, read_rows
from workings.data.twins import TwinIndex
from workings.parallel import parallel_map
from workings.program import Rejected, evaluate, parse
from workings.text import read

# How many times an epoch shows a row. A benchmark's training part stays whole, so that scores compare with others'.
BENCHMARKS = {"math23k": 1, "mawps-s": 2, "gsm8k": 1.5, "hmwp": 0.8, "draw1k": 1.5, "alg514": 1.5}
EXTRA_TEXT = {"mawps": 1, "paramawps": 0.7, "ape210k": 1, "dolphin18k": 1}
NEVER_SEEN = ("svamp", "asdiv-a")
# How many rows to try to make, and how many of them an epoch shows.
MADE = {"families": (360_000, 60_000), "stories": (100_000, 10_000), "spoiled": (90_000, 5_000)}
MADE |= {"workbook": (70_000, 12_000), "circuits": (25_000, 4_000), "spoiled-electricity": (9_000, 800)}
MADE |= {"turned": (120_000, 10_000), "renumbered": (40_000, 3_000), "distracted": (100_000, 2_000)}
_REAL_ELECTRICITY = 2
_GENERATED_FOR_VALIDATION = {
    "circuits": (generate_circuit, 100),
    "workbook": (generate_electrical_story, 200),
    "families": (generate_from_family, 400),
}

WRITTEN = {"written": "valid.jsonl", "written-reading": "reading.jsonl", "written-electricity": "electricity.jsonl"}
_PARAPHRASE_STRIDE = 10**7  # a ParaMAWPS id is its MAWPS original's plus a multiple of this


def _only_what_is_asked(row: Row) -> Row:
    """Validation judges a system as users will: by the values that the question names, not by every unknown."""
    with suppress(Rejected):
        if (
            row.equation
            and row.answers
            and "find" in row.equation
            and agrees(outcome := evaluate(parse(row.equation)), row.answers)
        ):
            return replace(row, answers=tuple(map(float, outcome.answers)))
    return row


def _make(source: str, make: Callable[[Random], Row | None], seed: int, scale: float) -> list[Row]:
    made = parallel_map(lambda index: make(Random(f"{source}/{seed}/{index}")), range(round(MADE[source][0] * scale)))
    rows = list({row.text: row for row in made if row}.values())
    weight = round(MADE[source][1] * scale / max(len(rows), 1), 4)
    return [replace(row, id=str(index), source=source, weight=weight, labels={}) for index, row in enumerate(rows)]


def _asks_one_electrical_thing(row: Row) -> bool:
    """FormulaReasoning answers only the last of several questions, and some of its rows are mechanics."""
    return bool(row.weight and row.answers) and len(read(row.text).asks) == 1


def _made_for_validation() -> list[Row]:
    written = [
        replace(row, source=source)
        for source, name in WRITTEN.items()
        for row in read_rows(Path(__file__).with_name("written") / name)
    ]
    random = Random("validation")
    return written + [
        replace(make(random, True), id=str(index), source=source)
        for source, (make, count) in _GENERATED_FOR_VALIDATION.items()
        for index in range(count)
    ]


def _spoiler(*sources: list[Row]) -> Callable[[Random], Row | None]:
    """It spoils real and generated rows alike, or the model would learn to refuse a style."""

    def spoil_one(random: Random) -> Row | None:
        row, other = random.sample(random.choice(sources), 2)
        text = spoil(row, other, random)
        return Row("", text, None, ()) if text else None

    return spoil_one


def _varier(rows: list[Row], way: str) -> Callable[[Random], Row | None]:
    return lambda random: vary(random.choice(rows), way, random)


def build_mixture(seed: int = 0, scale: float = 1, electricity: float = 1, variants: float = 1) -> Parts:
    """The last three multiply the numbers of rows made. Validation always has both topics."""
    names = (*BENCHMARKS, *EXTRA_TEXT, *NEVER_SEEN, "formulareasoning", "formulareasoning-en")
    public = {name: load(name) for name in DATASETS if name in names}
    written = _made_for_validation()
    held_out = written + [
        row
        for name, parts in public.items()
        for part, rows in parts.items()
        for row in rows
        if part != "train" or name in NEVER_SEEN
    ]
    index = TwinIndex([(row, read(row.text)) for row in held_out])

    def split_off_twins(rows: list[Row]) -> tuple[list[Row], list[Row]]:
        flags = parallel_map(lambda row: index.has_twin(row, read(row.text)), rows)
        kept, twins = (
            [row for row, flag in zip(rows, flags, strict=True) if flag == wanted] for wanted in (False, True)
        )
        return kept, twins

    def weighted(weights: dict[str, float]) -> list[Row]:
        rows = [row for name in weights for row in public[name]["train"] if row.weight and row.equation and row.answers]
        return [replace(row, weight=weights[row.source]) for row in rows]

    extra, twins = split_off_twins(weighted(EXTRA_TEXT))
    tainted = {int(row.id) % _PARAPHRASE_STRIDE for row in twins if row.source.endswith("mawps")}
    extra = [row for row in extra if not (row.source.endswith("mawps") and int(row.id) % _PARAPHRASE_STRIDE in tainted)]
    real = weighted(BENCHMARKS) + extra
    generated = _make("families", generate_from_family, seed, scale) + _make("stories", generate_story, seed, scale)
    made = generated + _make("spoiled", _spoiler(real, generated), seed, scale)
    made += [row for way in WAYS for row in _make(way, _varier(real, way), seed, variants)]
    physics = {
        part: [*filter(_asks_one_electrical_thing, public["formulareasoning"][part])] for part in ("train", "valid")
    }
    if electricity:
        circuits = _make("workbook", generate_electrical_story, seed, electricity) + _make(
            "circuits", generate_circuit, seed, electricity
        )
        made += [replace(row, weight=_REAL_ELECTRICITY) for row in physics["train"] if row.equation] + circuits
        made += _make("spoiled-electricity", _spoiler(circuits), seed, electricity)
    valid = [_only_what_is_asked(row) for name in BENCHMARKS for row in public[name]["valid"] if row.weight]
    return {"train": real + split_off_twins(made)[0], "valid": valid + physics["valid"] + written}

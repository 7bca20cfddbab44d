import json
from fractions import Fraction
from random import Random

import pytest

from workings.data.align import align
from workings.data.formulareasoning import read_formulareasoning
from workings.data.generate.electricity import HELD_OUT_SHAPES, generate_circuit
from workings.data.generate.electricity.nodal import GROUND, SOURCE, Resistor, drops
from workings.data.generate.electricity.stories import electrical_families, sample_family
from workings.data.rows import Row
from workings.physics.pool import extract
from workings.program import Rejected, evaluate, infix
from workings.text import read


def test_nodal_analysis_solves_a_bridge_that_is_neither_series_nor_parallel():
    ends = [(SOURCE, "a", 1), (SOURCE, "b", 2), ("a", GROUND, 2), ("b", GROUND, 1), ("a", "b", 1)]
    bridge = {part: Resistor(start, end, Fraction(ohms)) for part, (start, end, ohms) in enumerate(ends)}
    assert drops(bridge, Fraction(7)) == {0: 3, 1: 4, 2: 4, 3: 3, 4: 1}


def test_generated_circuits_cover_six_kinds_and_their_trees_give_the_nodal_answer():
    rows = [generate_circuit(Random(seed)) for seed in range(150)]
    assert {row.labels["kind"] for row in rows} == {"current", "voltage", "resistance", "energy", "power", "heat"}
    assert rows[:5] == [generate_circuit(Random(seed)) for seed in range(5)]
    aligned = exact = 0
    for row in rows:
        problem = read(row.text)
        try:
            assert float(evaluate(align(row, problem), problem.values).answers[0]) == pytest.approx(row.answers[0])
        except Rejected:
            continue
        aligned, exact = aligned + 1, exact + (set(extract(problem).written(problem)) == set(row.labels["relations"]))
    assert aligned >= 140 and exact >= 120


def test_held_out_voices_and_shapes_are_in_no_other_problem():
    seen, held = (
        [generate_circuit(Random(seed), held_out).labels for seed in range(120)] for held_out in (False, True)
    )
    assert not {one["group"] for one in seen} & {one["group"] for one in held}
    assert {one["shape"] for one in held} - {one["shape"] for one in seen} >= set(HELD_OUT_SHAPES)


def test_nearly_every_family_is_tied_to_its_text():
    faults = []
    for family in electrical_families():
        try:
            sample_family(family, Random(family.name))
        except Rejected as fault:
            faults.append(f"{family.name}: {fault}")
    assert len(electrical_families()) >= 500 and len(faults) <= 15, faults


@pytest.mark.parametrize(
    ("equation", "answer"), [("250 / 1000 * 24", 6), ("ohm_U(0.25{A}, 24{Ω})", 6), ("x = 24 * 0.25", 6)]
)
def test_a_users_equation_becomes_a_formula_tree_however_it_treats_units(equation, answer):
    row = Row("1", "A current of 250 mA flows in a 24 Ω resistor. What is the voltage?", equation, (answer,))
    assert infix(align(row, read(row.text))) == "ohm_U(n1, n2)"


def test_formulareasoning_steps_are_chained_and_put_in_si_units():
    text = "标有“220V 1.1kW”的电炉接在110V的电源上，实际功率是多少？"
    steps = (
        "电阻=电压^2/功率=220 V^2/1.1 kW=44 V²/W，功率=电压^2/电阻=110 V^2/44 V²/W=0.275 kW。所以最终答案是0.275 kW。"
    )
    records = {"train": [{"prompt": f"Question: {text}\nAnswer:", "program": steps}], "test": []}
    ((row,),) = read_formulareasoning("", records).values()
    assert (row.answers, infix(align(row, read(text)))) == ((275,), "powerU_P(n3, powerU_R(n1, n2))")


def test_the_command_writes_gold_relations(command, tmp_path):
    assert command("data", "generate", "electricity", "--out", tmp_path / "made.jsonl", "--count", 12)[0] == 0
    rows = [json.loads(line) for line in (tmp_path / "made.jsonl").read_text().splitlines()]
    assert len(rows) == 12 and any(row.get("relations") for row in rows)

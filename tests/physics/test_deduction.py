"""Electricity with no network: the pool, the deduction, its steps and its refusals. The problems are model-written."""

import json

import pytest

from workings import Solver
from workings.physics.keywords import extract_by_keywords
from workings.physics.pool import extract
from workings.program import evaluate, parse
from workings.solving.confidence import Calibration
from workings.solving.proposer import Candidate, Proposal
from workings.text import read


class Proposes:
    def __init__(self, *candidates):
        self.candidates = [Candidate(parse(program), probability) for program, probability in candidates]

    def propose(self, problems):
        return [Proposal(self.candidates) for _ in problems]


def solve(text, *candidates, guess=False):
    return next(Solver("pointer", lambda: Proposes(*candidates), Calibration({}, 0.9)).solve_each([text], guess))


SERIES = ["I = I1 = I2", "U = U1 + U2", "R = R1 + R2"]
PARALLEL = ["U = U1 = U2", "I = I1 + I2", "1/R = 1/R1 + 1/R2"]


@pytest.mark.parametrize(
    ("text", "relations"),
    [
        ("R1 = 5 Ω, R2 = 2 kΩ. R1 and R2 are in series. Find the current.", ["R1 = 5 Ω", "R2 = 2 kΩ", *SERIES]),
        ("并联的R1、R2阻值分别为3Ω和6Ω，求总电阻。", ["R1 = 3 Ω", "R2 = 6 Ω", *PARALLEL]),
        ("Resistors of 3 Ω and 6 Ω are in parallel. Find the resistance.", ["R1 = 3 Ω", "R2 = 6 Ω", *PARALLEL]),
        (
            "In series, 0.2 A flows through R1 and there are 3 V across R2. Find R2's resistance.",
            ["I1 = 0.2 A", "U2 = 3 V", *SERIES],
        ),
        ("灯泡标有“6V 3W”，接在4V的电源上，实际功率是多少？", ["U_rated = 6 V", "P_rated = 3 W", "U = 4 V"]),
        ("电流表量程为0~0.6A，电阻为5Ω，电压是多少？", ["R = 5 Ω", "range 0 to 0.6 A"]),
        ("R1:R2=2:3，电源电压为10V，电流是多少？", ["U = 10 V", "ratio 2 : 3"]),
        (
            "1kW的壶把2kg的水从20℃升高到70℃，效率为84%，要多久？",
            ["P = 1 kW", "m = 2 kg", "T1 = 20 °C", "T2 = 70 °C", "η = 84%"],
        ),
    ],
)
def test_the_pool_reads_direct_relations(text, relations):
    assert extract(read(text)).written(read(text)) == relations


def test_the_keyword_baseline_finds_only_what_stands_beside_a_keyword():
    problem = read("R1 and a 6 Ω resistor R2 are in series. The voltage across R1 is 3 V. Find the current.")
    assert extract_by_keywords(problem).written(problem) == ["U1 = 3 V", *SERIES]


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("A 24 Ω resistor is connected to 6 V. What is the current in mA?", "250 mA"),
        (
            "A 4 kΩ resistor and a 2 kΩ resistor are in series with a 12 V battery. "
            "Find the voltage across the 2 kΩ resistor.",
            "4 V",
        ),
        ("Three 12 Ω resistors are connected in parallel. What is the total resistance?", "4 Ω"),
        (
            "R2 = 6 Ω and R3 = 3 Ω are in parallel, and the pair is in series with R1 = 4 Ω. "
            "The supply is 12 V. Find the current through R3.",
            "4/3 ≈ 1.3333 A",
        ),
        ("A 5 Ω and a 15 Ω resistor are in series across 10 V. Find the voltage across each resistor.", "2.5 V, 7.5 V"),
        ("Two 1.5-V cells in parallel are connected to a 12-Ω bulb. Find the current in the bulb.", "0.125 A"),
        ("一台100W的电视机每天工作3h，一个月用电多少度？", "9 kWh"),
        ("A 60 W lamp is on for 1 hour 20 minutes. Calculate the energy in joules.", "288000 J"),
        ("A 2 kW heater is used for 3 hours at 28p per kWh. Calculate the cost in pounds.", "£1.68"),
        ("0.35A是多少毫安？", "350 mA"),
        ("一盏“220V 40W”的灯接在110V的电源上，实际功率是多少？", "10 W"),
        ("小灯泡标有“6V 3W”，要接在9V的电源上正常发光，应串联一个多大的电阻？", "6 Ω"),
        ("导体两端电压为6V时电流为0.3A，若电压变为12V，电流是多少？", "0.6 A"),
        ("电热水壶功率为1000W，把1L、20℃的水烧开用了7min，效率是多少？", "80%"),
        ("电能表标有3000r/(kW·h)，3min内转盘转了120转，用电器的功率是多少瓦？", "800 W"),
        ("三节干电池串联后接一个9Ω的电阻，电流是多少？", "0.5 A"),
        (
            "A 1500 W heater runs 3 hours a day for 30 days. Electricity costs $0.12 per kWh. How much does it cost?",
            "$16.20",
        ),
        (
            "A motor draws 2 A at 12 V. Its coil has a resistance of 0.5 Ω. How much heat is produced in 1 minute?",
            "120 J",
        ),
        ("A 3.7 V battery holds 3000 mAh. How much energy does it store in joules?", "39960 J"),
        (
            "A cell of emf 9 V and internal resistance 0.5 Ω is connected to a 17.5 Ω resistor. "
            "Find the terminal voltage.",
            "8.75 V",
        ),
        (
            "A wire 2 m long has a cross-section of 0.5 mm^2 and a resistivity of 1.1×10^-6 Ω·m. Find its resistance.",
            "4.4 Ω",
        ),
        ("A current of 0.8 A flows for 2 s. How many electrons pass?", "1×10^19"),
        ("如图，R1=20Ω与R2=30Ω并联，电源电压为12V。求：(1)通过R2的电流；(2)干路电流。", "0.4 A, 1 A"),
    ],
)
def test_deductions(text, answers):
    solution = solve(text)
    assert (solution.status, solution.solver, ", ".join(map(str, solution.answers))) == ("solved", "deduction", answers)
    assert solution.steps[-1].value == pytest.approx(solution.answers[-1].value)
    assert len(evaluate(parse(solution.program), read(text).values).answers) == len(solution.answers)


def test_steps_name_the_law_the_conversion_and_the_unsaid_fact():
    solution = solve("家用电饭锅的功率是1.1kW，它的电阻是多少？")
    assert [(step.text.partition("（")[0], step.formula) for step in solution.steps] == [
        ("我国家庭电路的电压是220 V。", "220 V"),
        ("把1.1 kW", "1.1 kW = 1100 W"),
        ("根据电功率公式和欧姆定律，由220 V", "R = U^2 / P = (220 V)^2 / 1100 W = 44 Ω"),
    ]


def test_a_later_part_cites_what_an_earlier_one_found():
    steps = solve(
        "R1 = 10 Ω and R2 = 20 Ω are in series on a 6 V battery. Find (a) the total resistance, (b) the current."
    ).steps
    assert [step.formula for step in steps] == ["R = R_a + R_b = 10 Ω + 20 Ω = 30 Ω", "I = U / R = 6 V / 30 Ω = 0.2 A"]
    assert steps[1].text.startswith("(b) Use Ohm's law") and "30 Ω (step 1)" in steps[1].text


def test_a_bill_is_worked_in_kilowatt_hours():
    steps = solve("A 2 kW oven runs for 3 h. Electricity costs $0.20 per kWh. What is the cost?").steps
    assert [step.formula for step in steps] == [
        "W = P × t = 2 kW × 3 h = 6 kWh",
        "C = p × W = $0.2/kWh × 6 kWh = $1.2",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("如图，R1=10Ω，R2=20Ω，电源电压为6V，求电流。", "需要看图"),
        ("A 10 Ω resistor and a 20 Ω resistor are connected to a 6 V battery. Find the current.", "how its parts"),
        ("A 40 Ω resistor is on a 20 V supply. (a) Find the current. (b) Explain why it gets warm.", "(b) This part"),
        ("A resistor carries 0.2 A at 5 V. If the voltage is reduced by 1 V, what is the current?", "Not sure"),
        ("A 2 kW heater runs for 3 hours a day. How many kWh does it use in June?", "Not sure"),
        ("A -5 Ω and a 15 Ω resistor are in series on 10 V. What is the current?", "cannot be negative"),
        ("A resistor carries 2 A. What is its resistance?", "missing value"),
        ("A 10 Ω resistor has 5 V across it and carries 2 A. Find the power.", "contradict"),
        ("A 2 μF capacitor is charged to 12 V. What charge does it hold?", "other than DC"),
        ("A 100 W heater takes 10 s to heat 1 kg of water from 20 °C to 90 °C. Find its efficiency.", "100%"),
        ("A 60 W lamp is replaced by a 9 W lamp. How much energy is saved in 5 h?", "Not sure"),
    ],
)
def test_refusals_name_their_cause(text, cause):
    solution = solve(text)
    assert solution.status == "refused" and cause in solution.reason


def test_agreement_with_the_network_is_evidence_and_unlawful_candidates_count_for_nothing():
    text = "A 24 Ω resistor is connected to 6 V. What is the current?"
    agreed, opposed = (
        solve(text, (program, 0.7), ("n1 * n2", 0.2), guess=True) for program in ("n2 / n1", "n2 / n1 / 2")
    )
    assert agreed.answers == opposed.answers and agreed.program == "ohm_I(n2, n1)"
    assert (agreed.status, agreed.solver, opposed.status) == ("solved", "pointer", "guess")


def test_explain_shows_the_relations(command):
    status, out, _ = command(
        "solve", "A lamp marked 6 V 3 W works normally. Find its current.", "--explain", "--json", "--guess"
    )
    assert (status, json.loads(out)["relations"]) == (0, ["U_rated = 6 V", "P_rated = 3 W"])

from fractions import Fraction
from random import Random

import pint
import pytest

from workings.text import read
from workings.text.measures import _names, kind_of, parse_unit, unit_at
from workings.text.subquestions import split_questions

IN_PINT = {
    "°C": "kelvin",
    "gal": "gallon",
    "qt": "quart",
    "pt": "pint",
    "斤": "0.5 kg",
    "公里": "km",
    "亩": "hectare / 15",
}
IN_PINT |= {"year": "common_year", "month": "common_year / 12", "kph": "km/h", "hp": "electrical_horsepower"}


def test_every_factor_and_dimension_agrees_with_pint():
    registry, bases = (
        pint.UnitRegistry(),
        {"m": "meter", "kg": "kilogram", "s": "second", "A": "ampere", "°C": "kelvin"},
    )
    units = {unit for units in _names().values() for unit in units if set(dict(unit.dimension)) <= set(bases)}
    assert len(units) > 90
    for unit in units:
        theirs = registry.Quantity(IN_PINT.get(unit.symbol, unit.symbol)).to_base_units()
        assert dict(theirs.unit_items()) == {bases[base]: power for base, power in unit.dimension}, unit.symbol
        assert float(unit.factor) == pytest.approx(theirs.magnitude), unit.symbol


@pytest.mark.parametrize(
    ("names", "symbol", "factor"),
    [
        ("mA|ma|milliamps|毫安", "mA", "1/1000"),
        ("kΩ|KΩ|kilohms|千欧", "kΩ", "1000"),
        ("kWh|kW·h|KWH|kw.h|kilowatt-hours|kilowatt hours|千瓦时|度电", "kWh", "3600000"),
        ("J/(kg·°C)|J/kg°C|J(kg•°C)|joules per kilogram per degree Celsius", "J/(kg·°C)", "1"),
        ("r/(kW·h)|imp/kWh|r/kW·h", "r/kWh", "1/3600000"),
        ("元/度|元每千瓦时", "元/kWh", "1/3600000"),
        ("MW", "MW", "1000000"),
        ("square feet", "ft^2", "0.09290304"),
    ],
)
def test_spellings(names, symbol, factor):
    assert {(unit.symbol, unit.factor) for unit in map(parse_unit, names.split("|"))} == {(symbol, Fraction(factor))}


def test_any_text_gives_a_unit_inside_it_or_none():
    random, pieces = (
        Random(0),
        ["k", "W", "h", "/", "(", ")", "·", " ", "m", "^2", "°C", "per ", "Ω", "每", "度", "-", "2", "."],
    )
    texts = ["".join(random.choices(pieces, k=random.randint(0, 9))) for _ in range(2000)]
    found = [(text, *unit_at(text, 0)) for text in texts if unit_at(text, 0)]
    assert len(found) > 200 and all(0 < end <= len(text) and unit.factor > 0 for text, unit, end in found)


@pytest.mark.parametrize(
    ("text", "measured"),
    [
        ("电饭锅标有“220V880W”，求电流。", ["220 V", "880 W"]),
        ("PZ220-40的灯泡，电阻是多少？", ["220 V", "40 W"]),
        ("R_1=10Ω，电流为2安时，电压是多少？", ["10 Ω", "2 A"]),
        ("容量(L)1.5，功率10^3W，从20到80℃要多久？", ["1.5 L", "1000 W", "20 °C", "80 °C"]),
        ("电能表转了90次，功率2kW，每度电0.5元，电费是多少？", ["90 r", "2 kW", "0.5 元/kWh"]),
        ("A 60-W lamp is on 5 hours a day at $0.12 per kWh. What is the cost?", ["60 W", "5 h", "0.12 $/kWh"]),
        ("A 5 A heater runs for half an hour on 6 volts. Find the energy.", ["5 A", "0.5 h", "6 V"]),
    ],
)
def test_electrical_quantities(text, measured):
    assert [f"{float(one.value):g} {one.unit}" for one in read(text).quantities if one.measure.dimension] == measured


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("What is the current in milliamps?", [("current", "mA")]),
        ("Find the p.d. across it and the power.", [("voltage", "V"), ("power", "W")]),
        ("How many kilowatt-hours does it use?", [("energy", "kWh")]),
        ("How much does the energy cost?", [("money", "¤")]),
        ("What is its energy conversion efficiency?", [("efficiency", "%")]),
        ("How long does it take?", [("time", "s")]),
        ("那么请求出：这个电阻正常工作时的电流和消耗的电功率。", [("current", "A"), ("power", "W")]),
        ("那么在这段时间里它一共消耗了多少度的电能呢？", [("energy", "kWh")]),
        ("请回答以下几个问题：还要串联一个多大的电阻？", [("resistance", "Ω")]),
        ("To find its length, a pupil unwinds it. What is the power?", [("power", "W")]),
        ("A class explored how the temperature changes. Find the power.", [("power", "W")]),
        ("How long must the heating rod work to give 30 J?", [("time", "s")]),
        ("Find the rate at which heat is developed.", [("power", "W")]),
        ("Calculate the power generated.", [("power", "W")]),
        ("What is the current when both work together?", [("current", "A")]),
        ("请计算机器人的功率。", [("power", "W")]),
        ("求导线上的电压损失。", [("voltage", "V")]),
        ("有几种灯泡，其中一种的功率是多少？", [("power", "W")]),
        ("求按这个电压和电流工作时的功率。", [("power", "W")]),
    ],
)
def test_what_is_asked(question, asked):
    assert [(ask.kind, ask.unit.symbol) for ask in read(f"6 V, 3 Ω. {question}").asks] == asked


@pytest.mark.parametrize(
    "text",
    [
        "Class 5A has 30 pupils and class 5B has 28. How many are there?",
        "小明家上月用电120度，每度电0.5元，应付多少元？",
        "The current price is $40. What is the charge for 3?",
        "一座电站装机120万千瓦，比去年多20%，去年是多少万千瓦？",
    ],
)
def test_arithmetic_that_sounds_electrical(text):
    assert read(text).topic == "arithmetic"


def test_a_month_is_a_count_of_days_only_beside_hours_a_day():
    daily, plain = (
        read(f"A 60 W lamp burns {how} 1 month. How much energy does it use?") for how in ("5 hours a day for", "for")
    )
    assert (daily.measures[-1], kind_of(plain.measures[-1][1]), plain.values[-1]) == ((30, ()), "time", 30 * 86400)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (
            "Al has 50 pens. (a) He sells 10. How many are left? [1 mark] (b) He then buys 5. How many has he now?",
            [
                "Al has 50 pens. He sells 10. How many are left?",
                "Al has 50 pens. He sells 10. He then buys 5. How many has he now?",
            ],
        ),
        (
            "A pen is $3. (a) What do 4 cost? (b) What do 7 cost?",
            ["A pen is $3. What do 4 cost?", "A pen is $3. What do 7 cost?"],
        ),
        (
            "Find (a) the current and (b) the power if 6 V is across 3 Ω.",
            ["Find the current if 6 V is across 3 Ω.", "Find the power if 6 V is across 3 Ω."],
        ),
        (
            "R1=2Ω，电压为6V。求：①通过R1的电流；②功率。（不计损耗）",
            ["R1=2Ω,电压为6V.求:通过R1的电流?(不计损耗)", "R1=2Ω,电压为6V.求:功率.(不计损耗)"],
        ),
        (
            "有50个梨，卖出10个，还剩多少个？卖出的占百分之几？",
            ["有50个梨,卖出10个,还剩多少个?", "有50个梨,卖出10个,卖出的占百分之几?"],
        ),
        ("五(1)班有40人，五(2)班有42人，一共多少人？", []),
        ("There are two rules: (1) a win is 3 points; (2) a draw is 1 point. How many points are 4 wins?", []),
    ],
)
def test_parts(text, parts):
    whole = read(text)
    found = split_questions(whole)
    assert [part.problem.text for part in found] == parts
    assert all([whole.values[index] for index in part.indices] == part.problem.values for part in found)

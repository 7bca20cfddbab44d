"""Builds a circuit or an appliance, and finds the true value of everything in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from random import Random

from workings.data.generate.electricity.nodal import GROUND, SOURCE, Resistor, drops
from workings.physics.links import Link, joints, links_of_joint, links_of_part, parts_of
from workings.physics.relations import Group, Variable

SHAPES = {
    "series-2": Group("series", (1, 2)),
    "series-3": Group("series", (1, 2, 3)),
    "series-4": Group("series", (1, 2, 3, 4)),
    "parallel-2": Group("parallel", (1, 2)),
    "parallel-3": Group("parallel", (1, 2, 3)),
    "series-with-pair": Group("series", (1, Group("parallel", (2, 3)))),
    "pair-with-series": Group("series", (3, Group("parallel", (1, 2)))),
    "two-with-pair": Group("series", (1, 2, Group("parallel", (3, 4)))),
    "parallel-with-pair": Group("parallel", (1, Group("series", (2, 3)))),
}


def _numbers(written: str) -> list[Fraction]:
    return [Fraction(value) for value in written.split()]


_OHMS = _numbers("2 3 4 5 6 8 10 12 15 16 18 20 24 25 30 36 40 45 50 60 75 80 100 120 150 200")
_VOLTS = _numbers("1.5 2 2.4 3 4 4.5 5 6 7.5 8 9 10 12 15 18 20 24 30 36 48 60 110 120 220 240")
_SECONDS = _numbers("5 10 20 30 40 50 60 90 100 120 180 240 300 420 600 900 1200 1800 3600 7200 10800 18000")
_MAINS = _numbers("220 220 220 220 230 240 120 110 36 24 12")
_WATTS = _numbers("11 22 25 40 44 55 60 88 100 110 200 440 500 550 600 800 880 1000 1100 1200 1210 1500 2000 2200 2420")
WATER_HEAT, WATER_DENSITY = Fraction(4200), Fraction(1000)


@dataclass
class Scene:
    shape: str
    things: str  # which of a voice's lists names it
    truth: dict[Variable, Fraction]
    links: list[Link]
    statable: list[tuple[str, int]]  # the sentences that may be given, each with its part
    askable: list[Variable]
    always: list[tuple[str, int]] = field(default_factory=list)
    circuit: Group | None = None
    lamp: int | None = None


def is_tidy(value: Fraction) -> bool:
    """Whether a book would print it: a decimal of at most three significant digits."""
    return value > 0 and Fraction(f"{float(value):.3g}") == value


def _state(
    part: int, volts: Fraction, amperes: Fraction, seconds: Fraction, ohms: Fraction
) -> dict[Variable, Fraction]:
    values = {"U": volts, "I": amperes, "R": ohms, "P": volts * amperes, "W": volts * amperes * seconds}
    values |= {"Q": amperes**2 * ohms * seconds, "q": amperes * seconds}
    return {Variable(role, part): value for role, value in values.items()} | {Variable("t"): seconds}


def _load(
    volts: Fraction, ohms: Fraction, seconds: Fraction, back_emf: Fraction = Fraction(0)
) -> dict[Variable, Fraction]:
    amperes = drops({0: Resistor(SOURCE, GROUND, ohms)}, volts - back_emf)[0] / ohms
    return _state(0, volts, amperes, seconds, ohms)


def _wire(member: int | Group, start: str, end: str, nodes: Iterator[int]) -> Iterator[tuple[int, str, str]]:
    if isinstance(member, int):
        yield member, start, end
        return
    between = [start, *(f"node{next(nodes)}" for _ in member.members[1:]), end]
    for place, inner in enumerate(member.members):
        ends = between[place : place + 2] if member.connection == "series" else [start, end]
        yield from _wire(inner, ends[0], ends[1], nodes)


def circuit_scene(random: Random, shape: str) -> Scene:
    circuit, seconds, scale = SHAPES[shape], random.choice(_SECONDS), random.choice([1] * 7 + [10, 1000])
    wiring = list(_wire(circuit, SOURCE, GROUND, count()))
    while True:
        ohms = random.sample(_OHMS, len(wiring))
        resistors = {
            part: Resistor(start, end, one * scale) for (part, start, end), one in zip(wiring, ohms, strict=True)
        }
        per_volt = drops(resistors, Fraction(1))
        currents = {part: drop / resistors[part].ohms for part, drop in per_volt.items()}
        if fitting := [volts for volts in _VOLTS if all(is_tidy(volts * current) for current in currents.values())]:
            break
    volts = random.choice(fitting)
    total = volts * sum(current for part, current in currents.items() if resistors[part].start == SOURCE)
    truth = _state(0, volts, total, seconds, volts / total)
    for part, resistor in resistors.items():
        truth |= _state(part, volts * per_volt[part], volts * currents[part], seconds, resistor.ohms)
    links = [
        link for part in parts_of(circuit) for section in ("load", "resistive") for link in links_of_part(section, part)
    ]
    links += [link for joint in joints(circuit) for link in links_of_joint(*joint)]
    statable = [("R_part", part) for part in resistors] * 4 + [("U_total", 0)] * 4 + [("t", 0)] * 3
    statable += [(f"{role}_part", part) for role in "UIP" for part in resistors] + [
        (f"{role}_total", 0) for role in "IRP"
    ]
    askable = [Variable(role, part) for role in "UUIIRRPPWQ" for part in (0, *resistors)]
    scene = Scene(shape, "conductors", truth, links, statable, askable, circuit=circuit)
    if scale == 1 and random.random() < 0.25:
        lamp, rated = random.choice(list(resistors)), random.choice(_VOLTS[2:14])
        if rated >= truth[Variable("U", lamp)] and is_tidy(watts := rated**2 / resistors[lamp].ohms):
            truth |= {Variable("U_rated", lamp): rated, Variable("P_rated", lamp): watts}
            scene.statable = [one for one in statable if one != ("R_part", lamp)]
            scene.lamp, scene.always = lamp, [("rating_part", lamp)]
    return scene


def _single(*sentences: str) -> list[tuple[str, int]]:
    return [(sentence, 0) for sentence in sentences]


def _links(*sections: str) -> list[Link]:
    return [link for section in ("load", "always", *sections) for link in links_of_part(section)]


def _conductor(random: Random) -> Scene:
    ohms = random.choice(_OHMS) * random.choice([1, 1, 1, 10, 1000])
    truth = _load(random.choice(_VOLTS), ohms, random.choice(_SECONDS))
    return Scene(
        "conductor", "conductors", truth, _links("resistive"), _single(*"UUIIRRPWQqtt"), [*map(Variable, "UIRPWQ")]
    )


def _rated(random: Random, share: Fraction = Fraction(1), lowest: int = 0) -> dict[Variable, Fraction]:
    volts, watts = random.choice(_MAINS), random.choice([watts for watts in _WATTS if watts >= lowest])
    watts = watts if volts > 100 else watts / 10
    rating = {Variable("U_rated"): volts, Variable("P_rated"): watts}
    return _load(volts * share, volts**2 / watts, random.choice(_SECONDS)) | rating


def _appliance(random: Random) -> Scene:
    always = _single("rating", "normal")
    return Scene(
        "appliance",
        "appliances",
        _rated(random),
        _links("resistive", "normal"),
        _single("t"),
        [*map(Variable, "IRWQ")],
        always,
    )


def _off_its_rating(random: Random) -> Scene:
    truth = _rated(random, random.choice(_numbers("1/2 3/4 4/5 9/10 10/11 11/12 2/3")))
    askable = [*map(Variable, "UIPPPWQ")]
    return Scene(
        "off-rating", "appliances", truth, _links("resistive"), _single(*"UUUIPtt"), askable, _single("rating")
    )


def _kettle(random: Random) -> Scene:
    truth, litres = _rated(random, lowest=800), random.choice(_numbers("0.5 0.8 1 1.2 1.5 2 2.5 3 4 5"))
    cold, hot = Fraction(random.randint(10, 30)), Fraction(random.choice([40, 50, 60, 70, 80, 90, 100, 100]))
    absorbed, share = WATER_HEAT * litres * (hot - cold), random.choice(_numbers("0.6 0.7 0.75 0.8 0.84 0.875 0.9"))
    seconds = absorbed / share / truth[Variable("P")]
    truth |= _load(truth[Variable("U")], truth[Variable("R")], seconds)
    water = {"m": litres, "V": litres / 1000, "T1": cold, "T2": hot, "c": WATER_HEAT, "Wu": absorbed, "eta": share}
    truth |= {Variable(role): value for role, value in water.items()}
    always = _single("rating", "normal", "water") + _single("c") * (random.random() < 0.8)
    askable = [*map(Variable, ("Wu", "Wu", "W", "W", "I", "R"))]
    return Scene("kettle", "kettles", truth, _links("resistive", "normal"), _single("t", "eta"), askable, always)


def _metered(random: Random) -> Scene:
    volts, watts = Fraction(220), random.choice(_WATTS)
    per_kwh, seconds = (
        random.choice(_numbers("600 1200 1500 1600 1800 2500 3000 3200 3600")),
        random.choice(_SECONDS[6:16]),
    )
    truth = _load(volts, volts**2 / watts, seconds)
    truth |= {Variable("N"): per_kwh / 3_600_000, Variable("n"): truth[Variable("W")] * per_kwh / 3_600_000}
    return Scene(
        "meter", "appliances", truth, _links("resistive"), _single(*"ttU"), [*map(Variable, "WPPIR")], _single("meter")
    )


def _motor(random: Random) -> Scene:
    volts, amperes = random.choice(_VOLTS[7:]), random.choice(_numbers("0.2 0.4 0.5 1 1.5 2 2.5 4 5 10"))
    ohms = random.choice([ohms / 10 for ohms in _OHMS if ohms / 10 * amperes < volts / 2] or [Fraction(1, 10)])
    truth = _load(volts, ohms, random.choice(_SECONDS), volts - amperes * ohms)
    return Scene(
        "motor", "motors", truth, _links("motor"), _single(*"UUIIPtt"), [*map(Variable, "WQQPI")], _single("coil")
    )


APPLIANCES: dict[str, Callable[[Random], Scene]] = {
    "conductor": _conductor,
    "appliance": _appliance,
    "off-rating": _off_its_rating,
    "kettle": _kettle,
    "meter": _metered,
    "motor": _motor,
}

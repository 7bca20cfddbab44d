"""Makes a problem from a scene: picks what is asked and what is given, and derives its formula tree."""

from fractions import Fraction
from math import isclose
from random import Random

from workings.data.generate.electricity.scenes import (
    APPLIANCES,
    SHAPES,
    WATER_DENSITY,
    WATER_HEAT,
    Scene,
    circuit_scene,
)
from workings.data.generate.electricity.wording import Sentence, Voice, Wording, kind_of_role, slots, units_for
from workings.data.rows import Row
from workings.physics.chaining import Known, chain
from workings.physics.relations import Variable
from workings.program import Call, Constant, Node, infix
from workings.program.tree import walk
from workings.text.electrical import known_unit
from workings.text.measures import kinds

KINDS = {"I": "current", "U": "voltage", "R": "resistance", "W": "energy", "P": "power", "Q": "heat", "Wu": "heat"}
_MAX_STEPS = 5
_KEEPS_A_SPARE = 0.4


def _leaf(variable: Variable, value: Fraction, cost: float = 0) -> Known:
    # In SI units a meter's constant would be an endless decimal.
    unit = known_unit("r/kWh") if variable.role == "N" else kinds()[kind_of_role(variable.role)]
    return Known(cost, Constant(value / unit.factor, unit.symbol or None), value)


def _derive(scene: Scene, given: list[Sentence], by_volume: bool) -> dict[Variable, Known]:
    unsaid = {Variable("c"): WATER_HEAT, Variable("rho"): WATER_DENSITY} if scene.shape == "kettle" else {}
    known = {variable: _leaf(variable, value, 1) for variable, value in unsaid.items()}
    known |= {
        variable: _leaf(variable, scene.truth[variable]) for one in given for variable in slots(one, by_volume).values()
    }
    return chain(known, scene.links)


def _pose(scene: Scene, language: str, by_volume: bool, random: Random) -> tuple[list[Sentence], Variable, Node] | None:
    """Adds sentences until the answer follows, then drops most of those that it does not need."""

    def can_be_said(sentence: Sentence) -> bool:
        variables = slots(sentence, by_volume).values()
        return asked not in variables and all(units_for(one.role, scene.truth[one], language) for one in variables)

    asked, given = random.choice(scene.askable), list(scene.always)
    if not all(map(can_be_said, given)):
        return None
    known = _derive(scene, given, by_volume)
    for sentence in dict.fromkeys(random.sample(scene.statable, len(scene.statable))):
        if asked not in known and can_be_said(sentence) and not set(slots(sentence, by_volume).values()) <= set(known):
            given.append(sentence)
            known = _derive(scene, given, by_volume)
    if asked not in known:
        return None
    for sentence in given[len(scene.always) :]:
        fewer = [other for other in given if other != sentence]
        if random.random() > _KEEPS_A_SPARE and asked in (without := _derive(scene, fewer, by_volume)):
            given, known = fewer, without
    steps = sum(isinstance(node, Call) for node in walk(known[asked].tree))
    if not isclose(known[asked].value, scene.truth[asked]):
        raise AssertionError(f"The formula tree for {asked} in {scene.shape} disagrees with nodal analysis.")
    return (random.sample(given, len(given)), asked, known[asked].tree) if 0 < steps <= _MAX_STEPS else None


def sample_circuit(shape: str, voice: Voice, random: Random) -> Row:
    """`shape` is a key of SHAPES or APPLIANCES. The answer is in SI units."""
    by_volume = random.random() < 0.5
    while True:
        scene = circuit_scene(random, shape) if shape in SHAPES else APPLIANCES[shape](random)
        if posed := _pose(scene, voice.language, by_volume, random):
            break
    given, asked, tree = posed
    wording = Wording(scene, voice, random, by_volume)
    text = wording.text(given, asked)
    labels = {"kind": KINDS[asked.role], "group": voice.name, "shape": shape, "relations": wording.relations}
    return Row("", text, infix(tree), (float(scene.truth[asked]),), "circuits", labels=labels)

"""Generated electricity problems: circuits and appliances that are built and solved, and model-written families."""

from contextlib import suppress
from random import Random

from workings.data.generate.electricity.circuits import sample_circuit
from workings.data.generate.electricity.scenes import APPLIANCES, SHAPES
from workings.data.generate.electricity.stories import electrical_families, sample_family
from workings.data.generate.electricity.wording import voices
from workings.data.generate.family import share_of
from workings.data.rows import Row
from workings.program import Rejected

HELD_OUT_SHAPES = ("series-4", "two-with-pair")
_HELD_OUT_VOICES, _HELD_OUT_FAMILIES = 5, 12  # one in this many
_SHAPES = [*SHAPES, *APPLIANCES, *APPLIANCES, *["series-2", "parallel-2"] * 3]


def generate_circuit(random: Random, held_out: bool = False) -> Row:
    """Held-out problems have voices that no others have, and two more shapes."""
    voice = random.choice(share_of(voices(), _HELD_OUT_VOICES, held_out))
    return sample_circuit(
        random.choice([one for one in _SHAPES if held_out or one not in HELD_OUT_SHAPES]), voice, random
    )


def generate_electrical_story(random: Random, held_out: bool = False) -> Row:
    families = share_of(electrical_families(), _HELD_OUT_FAMILIES, held_out)
    while True:
        with suppress(Rejected):  # a wording that the reader cannot tie to its formula
            return sample_family(random.choice(families), random)

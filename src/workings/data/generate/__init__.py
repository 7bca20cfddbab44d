"""Model-written problems: families with slots, a story simulator, and problems spoiled on purpose."""

from functools import cache
from random import Random
from typing import Any

from workings.data.generate.family import FOLDER, Family, read_families, share_of
from workings.data.generate.story import sample_story
from workings.data.rows import Row

_ENGLISH_STORIES = 0.8
_HELD_OUT_FAMILIES = 30  # one in this many


@cache
def families() -> list[Family]:
    return [family for path in sorted(FOLDER.glob("*.toml")) for family in read_families(path)]


def _row(fields: dict[str, Any], source: str) -> Row:
    return Row("", fields["text"], fields["equation"], tuple(fields["answer"]), source)


def generate_from_family(random: Random, held_out: bool = False) -> Row:
    family = random.choice(share_of(families(), _HELD_OUT_FAMILIES, held_out))
    return _row(family.sample(random), family.name)


def generate_story(random: Random) -> Row:
    return _row(sample_story("en" if random.random() < _ENGLISH_STORIES else "zh", random), "stories")

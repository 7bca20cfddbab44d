"""Model-written problems: families with slots, a story simulator, and problems spoiled on purpose."""

from functools import cache
from random import Random
from typing import Any

from workings.data.generate.family import FOLDER, Family, read_families
from workings.data.generate.story import sample_story
from workings.data.rows import Row

_ENGLISH_STORIES = 0.8


@cache
def families() -> list[Family]:
    return [family for path in sorted(FOLDER.glob("*.toml")) for family in read_families(path)]


def _row(fields: dict[str, Any], source: str) -> Row:
    return Row("", fields["text"], fields["equation"], tuple(fields["answer"]), source)


def generate_from_family(random: Random) -> Row:
    family = random.choice(families())
    return _row(family.sample(random), family.name)


def generate_story(random: Random) -> Row:
    return _row(sample_story("en" if random.random() < _ENGLISH_STORIES else "zh", random), "stories")

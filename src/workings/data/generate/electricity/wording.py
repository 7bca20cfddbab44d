"""Words a scene in one voice, and notes the direct relations that its sentences state."""

import re
import tomllib
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from workings.data.generate.electricity.scenes import Scene, is_tidy
from workings.data.generate.family import choose
from workings.physics.laws import SYMBOLS
from workings.physics.relations import Group, Variable, connection_relations
from workings.program import number
from workings.text.electrical import known_unit

_UNITS = tomllib.loads(Path(__file__).with_name("units.toml").read_text("utf-8"))

Sentence = tuple[str, int]  # a key of a voice's `given`, and the part that it is about


class Voice(NamedTuple):
    name: str
    language: str
    words: dict[str, Any]


@cache
def voices() -> list[Voice]:
    return [
        Voice(f"{path.stem}#{place}", path.stem[:2], words)
        for path in sorted(Path(__file__).with_name("voices").glob("*.toml"))
        for place, words in enumerate(tomllib.loads(path.read_text("utf-8"))["voice"], 1)
    ]


def kind_of_role(role: str) -> str:
    return SYMBOLS[role.removesuffix("_rated")]["kind"]


def slots(sentence: Sentence, by_volume: bool) -> dict[str, Variable]:
    """The variable behind each slot of a sentence."""
    key, part = sentence
    roles = {
        "rating": {"U": "U_rated", "P": "P_rated"},
        "water": {"x": "V" if by_volume else "m", "T1": "T1", "T2": "T2"},
        "meter": {"N": "N", "n": "n"},
        "coil": {"x": "R"},
        "normal": {},
    }
    name = key.partition("_")[0]
    return {slot: Variable(role, part) for slot, role in roles.get(name, {"x": name}).items()}


def units_for(role: str, value: Fraction, language: str) -> list[str]:
    """The units in which a book might print this value."""
    if role in ("eta", "n"):
        return [""] * (is_tidy(value) and (role == "eta" or value.denominator == 1))
    sizes = {symbol: value / known_unit(symbol).factor for symbol in _UNITS[language][kind_of_role(role)]}
    fitting = [symbol for symbol, size in sizes.items() if (is_tidy(size) or size.denominator == 1) and size < 10**7]
    usual = [symbol for symbol in fitting if Fraction(1, 10) <= sizes[symbol] < (120 if role == "t" else 1000)]
    return usual + [symbol for symbol in fitting[:1] if symbol in ("V", "A", "Ω", "W", "J")] * 3 or fitting[:1]


class Wording:
    def __init__(self, scene: Scene, voice: Voice, random: Random, by_volume: bool) -> None:
        self.scene, self.words, self.language, self.random = scene, voice.words, voice.language, random
        self.by_volume, self.thing = by_volume, random.choice(voice.words[scene.things])
        self.gap = " " if random.random() < (0.8 if voice.language == "en" else 0.05) else ""
        self.relations: list[str] = []
        self.names: dict[int, str] = {}

    def _spelt(self, role: str, symbol: str) -> str:
        return self.random.choice(_UNITS[self.language][kind_of_role(role)][symbol])

    def _value(self, variable: Variable, in_symbols: bool = False) -> str:
        value = self.scene.truth[variable]
        if variable.role in ("eta", "n"):
            written = number(value) if variable.role == "n" else f"{number(value * 100)}%"
            self.relations.append(f"{variable} = {written}{' r' * (variable.role == 'n')}")
            return written
        symbol = self.random.choice(units_for(variable.role, value, self.language))
        size, spelt = value / known_unit(symbol).factor, symbol if in_symbols else self._spelt(variable.role, symbol)
        self.relations.append(f"{variable} = {number(size)} {symbol}")
        digits, power = number(size), len(str(int(size))) - 1
        if power >= 3 and variable.role in ("c", "W", "Q") and is_tidy(size) and self.random.random() < 0.7:
            digits = f"{number(size / 10**power)}{self.random.choice('×*')}10^{power}"
        is_a_word = spelt.isascii() and len(spelt) > 3 and spelt.replace("-", "").replace(" ", "").isalpha()
        return (
            digits + (" " if is_a_word else self.gap) + (spelt.removesuffix("s") if is_a_word and size == 1 else spelt)
        )

    def _say(self, template: str, **filled: object) -> str:
        sentence = choose(template, self.random).format(thing=self.thing, **filled)
        if self.language == "en":
            sentence = re.sub(r"(?<!\d )(?<!in )\b([Aa]) (?=[aeiou]|8|1[18]\b)", r"\1n ", sentence)
            return sentence if re.match(r"[a-z]\w? ?=", sentence) else sentence[0].upper() + sentence[1:]
        return sentence

    def _listed(self, members: Sequence[int | Group], names: dict[int, str]) -> str:
        *rest, last = (names[member] for member in members if isinstance(member, int))
        comma, word = (", ", " and ") if self.language == "en" else ("、", self.random.choice("和与"))
        return comma.join(rest) + word + last if rest else last

    def _circuit(self, circuit: Group, given: list[Sentence]) -> str:
        """Parts go by their symbols or, where all their resistances are given, sometimes by those."""
        parts = sorted({variable.part for variable in self.scene.truth} - {0})
        pair = next((member for member in circuit.members if isinstance(member, Group)), None)
        if not pair and all(("R_part", part) in given for part in parts) and self.random.random() < 0.5:
            values = {part: self._value(Variable("R", part), in_symbols=True) for part in parts}
            first, self.names = (
                {part: choose(self.words[key], self.random).format(x=values[part]) for part in parts}
                for key in ("new_by_value", "by_value")
            )
            given[:] = [sentence for sentence in given if sentence[0] != "R_part"]
        else:
            forms = {key: choose(self.words[key], self.random) for key in ("resistor", "lamp")}
            first = self.names = {
                part: forms["lamp" if part == self.scene.lamp else "resistor"].format(n=part) for part in parts
            }
        self.relations += connection_relations(circuit)
        template = self.words["circuit"][circuit.connection + ("_with_pair" if pair else "")]
        return self._say(
            template, parts=self._listed(circuit.members, first), pair=pair and self._listed(pair.members, first)
        )

    def text(self, given: list[Sentence], asked: Variable) -> str:
        circuit, given = self.scene.circuit, list(given)
        sentences = [self._circuit(circuit, given) if circuit else self._say(self.words["opening"])]
        for key, part in given:
            values = {
                slot: self._value(variable, key.startswith("rating"))
                for slot, variable in slots((key, part), self.by_volume).items()
            }
            sentences.append(self._say(self.words["given"][key], part=self.names.get(part), **values))
        key = asked.role + ("" if not circuit else "_part" if asked.part else "_total")
        sentences.append(self._say(self.words["ask"][key], part=self.names.get(asked.part)))
        if self.random.random() < 0.15 and (units := units_for(asked.role, self.scene.truth[asked], self.language)):
            sentences.append(self._say(self.words["in_unit"], unit=self._spelt(asked.role, self.random.choice(units))))
        return (" " if self.language == "en" else "").join(sentences)

"""Puts the quantities of a simulated story into words. The head of stories/en.toml explains the wording files."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from workings.data.generate.family import choose, names

_FRAMED = re.compile(r"<(.*)>")
_SENTENCE_START = re.compile(r"(?:^|(?<=[.?] ))[a-z]")
_WORD_LISTS = {"things": "noun", "all": "noun", "boxes": "noun", "periods": "noun", "places": "place"}
_WORD_LISTS |= dict.fromkeys(("do", "gain", "loss", "give", "take", "idle"), "verb")


class Word(str):
    """Carries its other forms as attributes, so that a template can say `{verb.did}`."""

    def having(self, **forms: str) -> "Word":
        vars(self).update(forms)
        return self


@dataclass(eq=False)
class Quantity:
    value: int
    mode: str  # with `key`, finds the phrasings
    key: str
    slots: dict[str, Any]
    order: float = 0  # facts of equal order can be told either way round
    told: bool = False
    vague: bool = False  # mentioned, but with "some" for its number
    leans_on: "Quantity | None" = None  # a fact without which this one would not be understood


class Wording:
    def __init__(self, language: str) -> None:
        content = tomllib.loads((Path(__file__).with_name("stories") / f"{language}.toml").read_text("utf-8"))
        self.words: dict[str, Any] = content["words"]
        self.times: list[list[str]] = [series.split(", ") for series in self.words["times"]]
        self.people = [
            Word(name).having(name=name, him=name, **self.words[kind])
            for kind, pool in names(language).items()
            for name in pool
        ]
        self.they = Word(self.words["plural"]["he"]).having(**self.words["plural"])
        self.sharers = [_inflect(text, content["forms"]["noun"]) for text in self.words["sharers"].split(", ")]
        self.phrasings: dict[tuple[str, str], list[str]] = defaultdict(list)
        for modes, table in content["say"].items():
            for mode in modes.split():
                for key, lines in table.items():
                    self.phrasings[mode, key] += lines
        self.settings: list[dict[str, Any]] = []
        for entry in content["setting"]:
            base = content["like"][entry["like"]]
            setting = base | entry
            for field, kind in _WORD_LISTS.items():
                written = ", ".join(part[field] for part in (base, entry) if field in part)
                setting[field] = [_inflect(text, content["forms"][kind]) for text in written.split(", ") if text]
            self.settings.append(setting)

    def together(self, parts: Sequence[str]) -> Word:
        text = self.words["comma"].join(parts[:-1]) + self.words["and"] + parts[-1]
        return Word(text).having(**getattr(parts[0], "__dict__", {}) | self.words["plural"] | {"name": text})


wording = cache(Wording)


def _inflect(entry: str, rules: dict[str, list[str]]) -> Word:
    text, *written = entry.split("/")
    regular = {form: re.sub(pattern, ending, text, count=1) for form, (pattern, ending) in rules.items()}
    return Word(text).having(**regular | {form: given for form, given in zip(rules, written, strict=False) if given})


class Narrator:
    """Tells one story. It remembers what it has said, which decides where a pronoun or a bare number is clear."""

    def __init__(self, wording: Wording, cast: Sequence[Word], random: Random) -> None:
        self.wording, self.words, self.cast, self.random = wording, wording.words, cast, random
        self.said: list[Quantity] = []
        self.focus: Word | None = None
        self.one_thing = False

    def narrate(self, facts: Sequence[Quantity], needed: Sequence[Quantity], asked: Quantity, opening: str) -> str:
        random, words = self.random, self.words
        self.one_thing = len({(part.slots["thing"], part.slots.get("box")) for part in (*facts, asked)}) == 1
        waiting = sorted(facts, key=lambda fact: (fact.order, random.random()))
        if waiting[0].key == "start" and waiting[0].told and len(waiting) > 1 and random.random() < 0.12:
            waiting.append(waiting.pop(0))
        condition = waiting.pop() if len(waiting) > 1 and waiting[-1] in needed and random.random() < 0.25 else None
        sentences = [choose(opening, random).format(who=waiting[0].slots["who"]) + words["stop"]] if opening else []
        while waiting:
            sentences.append(self._sentence(waiting) + words["stop"])
        if condition is None:
            question = self._clause(asked, asking=True)
        elif random.random() < words["if_first"]:
            question = words["if"].format(self._clause(condition, inside=True), self._clause(asked, True, True))
        else:
            question = words["if_last"].format(self._clause(asked, True, True), self._clause(condition, inside=True))
        text = words["gap"].join([*sentences, question + words["mark"]])
        return _SENTENCE_START.sub(lambda match: match[0].upper(), text)

    def _sentence(self, waiting: list[Quantity]) -> str:
        """Takes one or two facts off the front of `waiting`."""
        fact = waiting.pop(0)
        if not waiting or self.random.random() > self.words["joining"]:
            return self._clause(fact)
        second = waiting.pop(0)
        differing = {slot for slot in fact.slots if fact.slots[slot] != second.slots.get(slot)}
        parallel = fact.key == second.key and fact.key in ("count", "start") and fact.told and second.told
        if parallel and differing == {"thing"}:  # "5 pens and 3 pencils"
            return self._clause(second, listed=self.words["listed"].format(n=fact.value, **fact.slots))
        contrast = fact.key in ("start", "gain") and second.key == "loss" and not differing & {"who", "thing"}
        link = choose(self.words["while" if parallel else "but" if contrast else "also"], self.random)
        first, rest = self._clause(fact), self._clause(second, inside=True)
        subject = getattr(second.slots["who"], "he", "?") + self.words["gap"]
        if "who" in differing:
            self.focus = None  # after a sentence with two subjects, a pronoun could mean either
        elif not parallel and second.key in ("gain", "loss", "idle", "end", "left"):
            rest = rest.removeprefix(subject)
        return first + link + rest

    def _clause(self, quantity: Quantity, asking: bool = False, inside: bool = False, listed: str = "") -> str:
        random, words, phrasings = self.random, self.words, self.wording.phrasings
        unfit = "." if asking else "?"
        lines = phrasings[quantity.mode, "some" if quantity.vague and not asking else quantity.key]
        if listed:  # the earlier item goes in front of the number, so the noun must come after it
            lines = [line for line in lines if "{thing}{n}" not in line and "{brief}" not in line]
        line = random.choice([line for line in lines if line[-1] != unfit and not (inside and line[0] == "^")])
        line = choose(line.strip("^.?"), random)
        if framed := _FRAMED.search(line):
            frame = choose(random.choice(phrasings[quantity.mode, "ask" if asking else "tell"]), random)
            line = line.replace(framed[0], frame.replace("{when}", "") if "{when}" in line else frame)
            line = line.replace("{x}", framed[1])

        slots = dict(quantity.slots)
        who = slots["who"]
        if who is self.focus and (inside or random.random() < 0.75):
            slots["who"] = Word(vars(who)["he"]).having(**vars(who) | {"him": vars(who)["object"]})
        earlier = {fact.key for fact in self.said if (fact.slots["who"], fact.slots["thing"]) == (who, slots["thing"])}
        # Before anything has happened, "at first" goes without saying.
        if quantity.key == "start" and not asking and not any(fact.order for fact in self.said):
            slots["when"] = random.choice(["", "", slots["when"]])
        follows = self.said and self.said[-1].order >= 1 and not inside and not slots.get("when")
        slots["n"] = choose(words["how_many"], random) if asking else f"{listed}{quantity.value}"
        slots["brief"] = "" if self.one_thing and self.said and random.random() < 0.3 else slots["thing"]
        slots["again"] = words["again"] if "start" in earlier else ""
        slots["then"] = choose(words["then"], random) if follows else ""
        # Twice, because a verb can hold slots of its own: "to {friend}".
        text = " ".join(line.format_map(slots).format_map(slots).split()).replace(" ,", ",").lstrip(",， ")

        gender = getattr(who, "he", None)
        rival = any(other != who and vars(other)["he"] == gender and other in text for other in self.cast)
        self.focus = who if who in self.cast and not rival and (who in text or who is self.focus) else None
        self.said.append(quantity)
        return text

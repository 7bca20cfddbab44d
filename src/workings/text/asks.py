"""Finds what an electrical problem asks for: the kind of each quantity, and the unit that it is wanted in."""

import re
from collections.abc import Iterator, Sequence

from workings.text.electrical import FULL_STOP, clause_around, cue, known_unit, quantity_names, unit_in_context
from workings.text.lexicon import ZH_UNIT
from workings.text.measures import ONE, Unit, kind_of, kinds, unit_at, units_named
from workings.text.normalise import lower_case
from workings.text.problem import Ask, Quantity

_PERCENT = Unit("%", (), ONE.factor)
_EN_COUNTS = re.compile(r" many(?: more)?")
_EN_FURTHER = re.compile(r"(?:,? and|,) (?:also )?(?:the|its|their)\b|(?<=\))")
_EN_NUMBER_OF = re.compile("number of")
_EN_COMPOUND = re.compile(r"[- ](?:(?:conversion|generation|transfer|utili[sz]ation|consumption) )?")
_EN_PRICES = re.compile(r"(?:how much|what) (?:do|did|will|would|should)")
_EN_SHARE = re.compile(r" (?:percent(?:age)?|fraction)\b")
_EN_UNIT_WANTED = re.compile(r"\bin (?:units of )?")
_EN_SENTENCE_END = re.compile(rf"[;?]|{FULL_STOP}|$")
_ZH_NAME_AFTER = re.compile(r"[长高重]?的?(?:有用|机械|额外|总)?")
_ZH_FUEL = re.compile(r"(天然|煤)气|[烟汽柴焦干木]?[水煤油炭柴木]")
_ZH_COUNTED = re.compile(rf"{ZH_UNIT}|盏")
_ZH_SYMBOL = r"(?:[a-zη][a-z\d额总实吸放]{0,2})?"
_ZH_ENDS_AN_ASK = re.compile(
    rf"{_ZH_SYMBOL}(?:的?大小|的?值|消耗|损[失耗]|[是为])?(?::? ?$|[.;?\[【]| ?\((?![^()]{{1,4}}\)))"
)
_ZH_AND = re.compile(rf"{_ZH_SYMBOL}(?:[、和及与]|以及)")
_ZH_EXPLAINS = re.compile("不计|忽略|不考虑|叫|是指")
_ZH_UNIT_WANTED = re.compile(r"[用以](?=.{1,6}(?:表示|为单位|作单位))")

Found = tuple[str | None, Unit | None, int]  # the kind, the unit if one is named, and the place of the naming word


def _by_unit(text: str, position: int) -> Found | None:
    found = unit_in_context(text, position)
    return found and (kind_of(found[0].dimension), found[0], position)


def _by_name(name: re.Match[str] | None) -> Found | None:
    return name and (name.lastgroup, None, name.start())


def _zh_interrogative(text: str, lower: str, word: re.Match[str]) -> Found:
    start, end = clause_around(lower, word.start())
    names = list(quantity_names().finditer(lower, start, end))
    before = _by_name(next((name for name in reversed(names) if name.end() <= word.start()), None))
    if lower.startswith("百分之", word.start() - 3):
        return "efficiency", None, word.start()
    if fuel := _ZH_FUEL.match(lower, word.end()):
        return "volume" if fuel[1] else "mass", None, word.start()
    if by_unit := _by_unit(text, word.end()):
        return by_unit[0], by_unit[1], before[2] if before and before[0] == by_unit[0] else by_unit[2]
    skipped = _ZH_NAME_AFTER.match(lower, word.end())
    assert skipped
    if after := _by_name(next((name for name in names if word.start() <= name.start() <= skipped.end()), None)):
        return after
    if re.match(r"电(?![^\W啊呢])", lower[skipped.end() :]):  # 耗多少电
        return "energy", None, skipped.end()
    if _ZH_COUNTED.match(lower, word.end()):
        return "count", None, word.start()
    return before or ("length" if skipped[0] == "长" else None, None, word.start())


def _en_interrogative(text: str, lower: str, word: re.Match[str]) -> Found:
    start, end = clause_around(lower, word.start())
    if word[0] == "____":
        names = list(quantity_names().finditer(lower, start, word.start()))
        return _by_unit(text, word.end()) or _by_name(names[0] if names else None) or (None, None, word.start())
    if counts := _EN_COUNTS.match(lower, word.end()):
        return _by_unit(text, counts.end()) or ("count", None, counts.end())
    if _EN_SHARE.match(lower, word.end()):
        return "efficiency", None, word.start()
    if lower.startswith("how long", word.start()):
        return "time" if cue("how_long").match(lower, word.start()) else "length", None, word.start()
    names = list(quantity_names().finditer(lower, word.start(), end))
    if number_of := _EN_NUMBER_OF.search(lower, word.end(), names[0].start() if names else end):
        return _by_unit(text, number_of.end()) or ("count", None, number_of.end())
    while len(names) > 1 and _EN_COMPOUND.fullmatch(lower, names[0].end(), names[1].start()):  # "energy efficiency"
        del names[1 if names[0][0].startswith("rate") else 0]  # but "rate of heat" is a power
    costs = [name for name in names if name.lastgroup == "money" and _EN_PRICES.match(lower, word.start())]
    return _by_name(next(iter(costs or names), None)) or (None, None, word.start())


def _english(text: str, lower: str) -> Iterator[Found]:
    words = sorted([*cue("interrogative").finditer(lower), *cue("imperative").finditer(lower)], key=re.Match.start)
    words = [word for word in words if word is words[-1] or not cue("purpose").search(lower, 0, word.start())]
    if not words and (marks := lower.rfind("?")) > 0:  # "Total current?"
        start, _ = clause_around(lower, marks - 1)
        yield _by_name(quantity_names().search(lower, start, marks)) or (None, None, start)
    for word, following in zip(words, [*words[1:], None], strict=False):
        stop = _EN_SENTENCE_END.search(lower, word.end())
        assert stop
        end = min(stop.start(), following.start() if following else len(lower))
        if end < stop.start() and len(lower[word.end() : end].split()) < 2:  # "find out how much"
            continue
        yield _en_interrogative(text, lower, word)
        for further in _EN_FURTHER.finditer(lower, word.end(), end):  # "the current and the power"
            name = quantity_names().search(lower, further.end(), end)
            rest = lower[further.end() : end]
            if (
                name
                and len(lower[further.end() : name.start()].split()) < 3
                and not re.search(r"\b(?:is|are|was|remains?)\b|=", rest)
            ):
                yield name.lastgroup, None, name.start()


def _zh_named(lower: str, start: int, end: int, quantities: Sequence[Quantity]) -> list[Found]:
    """What a clause with no asking word names at its end, as in 求电流和电阻."""
    found: list[Found] = []
    valued = [(one.start, kind_of(one.measure.dimension)) for one in quantities if start <= one.start < end]
    passed = None  # where a name that is not asked for starts; one joined to it is not either
    for name in reversed(list(quantity_names().finditer(lower, start, end))):
        is_aside = lower.count("(", 0, name.start()) > lower.count(")", 0, name.start())
        has_a_value = any(place >= name.end() and kind == name.lastgroup for place, kind in valued)
        joint = (_ZH_AND if found else _ZH_ENDS_AN_ASK).match(lower, name.end())
        if joint and joint.end() != passed and not (has_a_value or is_aside):
            found.append((name.lastgroup, None, name.start()))
        else:
            passed = name.start()
    return [] if _ZH_EXPLAINS.search(lower, start, end) else found


def _chinese(text: str, lower: str, quantities: Sequence[Quantity]) -> Iterator[Found]:
    words, order = list(cue("interrogative").finditer(lower)), cue("imperative").search(lower)
    start = 0
    while start < len(lower):
        _, end = clause_around(lower, start)
        if asking := [word for word in words if start <= word.start() < end]:
            yield from (found := [_zh_interrogative(text, lower, word) for word in asking])
            for name in quantity_names().finditer(lower, start, found[0][2]):  # 电流和电阻各是多少
                joint = _ZH_AND.match(lower, name.end())
                if joint and (joint.end() == found[0][2] or re.search("各|分别", lower[start:end])):
                    yield name.lastgroup, None, name.start()
        elif order and order.end() <= end and cue("ratio").search(lower, start, end):
            yield "count", None, max(start, order.end())
        elif (order and order.end() <= end) or lower.startswith("?", end):
            yield from _zh_named(lower, max(start, order.end() if order else 0), end, quantities)
        start = end + 1


def _unit_wanted(text: str, lower: str, kind: str | None, place: int) -> Unit | None:
    for words in (_EN_UNIT_WANTED, _ZH_UNIT_WANTED):
        for match in words.finditer(lower, max(0, place - 20)):
            if found := unit_at(text, match.end()):  # pounds may be money or mass
                for unit in (found[0], *units_named(text[match.end() : found[1]])):
                    if kind in (None, kind_of(unit.dimension)):
                        return unit
    return None


def _usual_unit(kind: str | None, clause: str, quantities: Sequence[Quantity]) -> Unit:
    """SI, except where the problem counts in hours and kilowatt-hours."""
    units = {quantity.measure.symbol for quantity in quantities}
    if kind in ("money", "price"):
        money = [one.measure.symbol.partition("/")[0] for one in quantities if "¤" in dict(one.measure.dimension)]
        return known_unit((money[0] if money else "¤") + ("/kWh" if kind == "price" else ""))
    by_the_hour = any(re.search("[WA]h", symbol) for symbol in units)
    if kind == "time" and by_the_hour and not units & {"s", "min", "J"}:
        return known_unit("h")
    if (
        kind == "energy"
        and (by_the_hour or ("h" in units and units & {"W", "kW"}))
        and not units & {"s", "J", "°C"}
        and not cue("heat").search(clause)
    ):
        return known_unit("kWh") if not any(symbol.endswith("Ah") for symbol in units) else known_unit("Wh")
    return (
        _PERCENT if kind == "efficiency" else known_unit("Pa") if kind == "pressure" else kinds().get(kind or "", ONE)
    )


def find_asks(text: str, quantities: Sequence[Quantity], language: str) -> list[Ask]:
    lower = lower_case(text)
    found = _chinese(text, lower, quantities) if language == "zh" else _english(text, lower)
    asks: dict[int, Ask] = {}
    for kind, unit, place in found:
        start, end = clause_around(lower, place)
        if cue("ratio").search(lower, start, end) and kind != "efficiency":
            kind, unit = "count", None
        elif not kind and (unit := _unit_wanted(text, lower, None, place)):
            kind = kind_of(unit.dimension)
        unit = unit or _unit_wanted(text, lower, kind, place) or _usual_unit(kind, lower[start:end], quantities)
        asks.setdefault(start if kind == "count" else place, Ask(kind, unit, place, start, end))
    ordered = [asks[place] for place in sorted(asks)]
    return [ask for ask in ordered if ask.kind] or ordered[-1:]

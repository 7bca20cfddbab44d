"""The semantic model pool: turns an annotated problem into direct relations, such as R1 = 10 Ω and I1 = I2."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from workings.physics.annotation import WHOLE, Token, annotate, label_string, table, words
from workings.physics.parts import identify_parts
from workings.physics.relations import Assignment, Group, Relations, Variable
from workings.physics.roles import role_of_ask, role_of_quantity
from workings.text import Problem
from workings.text.measures import kind_of
from workings.text.normalise import lower_case

MAX_COPIES = 6
_PLACES = {"first": 0, "second": 1, "third": 2}
_OF_A_PART = ("U", "I", "R", "P", "W", "Q", "q", "U_rated", "I_rated", "P_rated")


class _Match(NamedTuple):
    gives: str
    parts: list[str]
    quantities: list[int]
    start: int


def _fits(model: dict[str, str], match: _Match, problem: Problem, lower: str) -> bool:
    quantities = [problem.quantities[index] for index in match.quantities]
    kinds = [kind_of(quantity.measure.dimension) for quantity in quantities]
    if "between" in model:
        between = lower[quantities[0].end : quantities[1].start]
        return kinds[0] == kinds[1] and re.fullmatch(f" ?(?:{model['between']}) ?", between) is not None
    if match.gives == "ratings":
        return kinds[0] == kinds[2] == "voltage" != kinds[1] and len({*match.parts, WHOLE}) == 3
    if match.gives == "rating":
        return kinds[0] == "voltage" and len(set(kinds)) == len(kinds) and set(kinds[1:]) <= {"power", "current"}
    if match.gives == "each":
        is_listed = words("respectively").search(lower, match.start, quantities[-1].end + 14)
        return bool(is_listed) and len(set(kinds)) == 1 and WHOLE not in match.parts
    return match.gives != "after" or len(set(kinds)) == 1


def _matches(models: list[dict[str, str]], tokens: list[Token], problem: Problem, lower: str) -> list[_Match]:
    """Each number, and each word for a connection, goes to the first model that fits it."""
    labels, behind = label_string(tokens, lower)
    found, taken = [], set[Token]()
    for model in models:
        for overlapping in re.finditer(f"(?=({model['pattern']}))", labels):
            held = [token for token in behind[slice(*overlapping.span(1))] if token]
            claimed = {token for token in held if token.label in "msl"}
            parts, indices = (
                [token.part for token in held if token.part],
                [token.index for token in held if token.label == "m"],
            )
            match = _Match(model["gives"], parts, indices, held[0].start)
            if not claimed & taken and _fits(model, match, problem, lower):
                taken |= claimed
                found.append(match)
    return sorted(found, key=lambda match: match.start)


@dataclass
class _Reader:
    problem: Problem
    lower: str
    tokens: list[Token]
    in_circuit: bool
    values: list[tuple[str, str, int]] = field(default_factory=list)  # role, part, quantity
    copies: dict[str, int] = field(default_factory=dict)  # part, quantity
    others: list[tuple[str, list[int]]] = field(default_factory=list)

    def _owner(self, index: int, role: str) -> str:
        """For a value that stands beside no part: the last one of its clause, or the one still being described."""
        number = next(token for token in self.tokens if token.index == index)
        earlier = [token for token in self.tokens if token.part and token.start < number.start]
        if earlier and earlier[-1].clause == number.clause:
            return earlier[-1].part
        described = [token.part for token in earlier if token.part != WHOLE]
        since = self.lower[earlier[-1].end if earlier else 0 : number.start]
        if role.endswith("rated") or role == "R" or words("carries_on").search(since):
            return described[-1] if described else "resistor" if role == "R" else "device"
        return WHOLE

    def _assign(self, index: int, part: str | None, rated: bool = False) -> None:
        role = role_of_quantity(self.problem, index, rated)
        part = part or self._owner(index, role)
        taken = [one for one in self.values if one[:2] == (role, part)]
        if self.in_circuit and role == "R" and part.rstrip("0123456789") in ("resistor", "lamp", "device") and taken:
            is_repeated = self.problem.measures[taken[0][2]] == self.problem.measures[index]
            if not (is_repeated and index > taken[0][2] + 1):
                part = f"{part}{len(self.tokens) + index}"  # "resistors of 2 Ω, 3 Ω and 6 Ω"
        self.values.append((role, part, index))

    def read(self, match: _Match) -> None:
        if match.gives in ("ratio", "range"):
            self.others.append((match.gives, match.quantities))
        elif match.gives == "count":
            self.copies[match.parts[0]] = match.quantities[0]
        elif match.gives == "each":
            for part, index in zip(match.parts, match.quantities, strict=True):
                self._assign(index, part)
        elif match.gives == "ratings":
            for place, index in enumerate(match.quantities):
                self._assign(index, match.parts[place // 2], rated=True)
        elif match.gives == "rating":
            end = self.problem.quantities[match.quantities[-1]].end
            after = next((token for token in self.tokens if token.part and token.start >= end), None)
            is_beside = (
                after
                and words("joining").fullmatch(self.lower, end, after.start)
                and not re.search(r"[,、和与]|and", self.lower[end : after.start])
            )
            part = after.part if after and is_beside else self._owner(match.quantities[0], "U_rated")
            if (
                part == "device"
                and after
                and after.part != WHOLE
                and not any(token.part == part for token in self.tokens)
            ):
                part = after.part  # 标有"6V3W"和"6V6W"的两只灯泡
            if self.in_circuit and any(one[:2] == ("U_rated", part) for one in self.values):
                part += str(len(self.tokens) + match.quantities[0])
            for index in match.quantities:
                self._assign(index, part, rated=part != WHOLE)
        else:
            for index in match.quantities:
                self._assign(index, match.parts[0] if match.parts else None)

    def asked_part(self, place: int, start: int, end: int) -> str:
        """Chinese names the part before the quantity, and English mostly after it."""
        near = [token for token in self.tokens if token.part and start <= token.start < end]
        before, after = [one for one in near if one.start <= place], [one for one in near if one.start > place]
        touching = [one for one in before if len(self.lower[one.end : place].split()) < 2]
        if self.problem.language == "zh":
            ordered = [one for one in after if one.start <= place + 4 and one.part != WHOLE] + before[::-1]
        else:
            ordered = touching[::-1] + after + before[::-1]
        described = [token.part for token in self.tokens if token.part and token.part != WHOLE and token.start < start]
        carried = described[-1:] if words("carries_on").search(self.lower, start, place) else []
        return [*(token.part for token in ordered), *carried, WHOLE][0]


def _numbered(reader: _Reader) -> dict[str, list[int]]:
    """The numbers of the parts that each name stands for: R2 keeps its 2, and the rest are counted as they come."""
    mentioned = [(token.start, token.part) for token in reader.tokens if token.part]
    mentioned += [
        (reader.problem.quantities[index].start, part) for role, part, index in reader.values if role in _OF_A_PART
    ]
    names = [name for name in dict.fromkeys(part for _, part in sorted(mentioned)) if name not in (WHOLE, "each")]
    ordinals = [name for name in names if name in _PLACES]
    own = [name for name in names if name not in _PLACES]
    if len(ordinals) > 1 or (ordinals and not own):
        own = (
            [name for name in own if any(one[1] == name for one in reader.values)] if len(own) < len(ordinals) else own
        )
    numbers = {
        name: [int(name[1])]
        for name in own
        if re.fullmatch(r"[RL][1-9]", name) and sum(other[1:] == name[1] for other in own) == 1
    }
    free = (number for number in range(1, 99) if [number] not in list(numbers.values()))
    for name in own:
        if name not in numbers:
            count = reader.problem.values[reader.copies[name]] if name in reader.copies else 1
            siblings = sum(other.rstrip("0123456789") == name for other in own) - 1
            numbers[name] = [next(free) for _ in range(max(1, int(min(count, MAX_COPIES + 1)) - siblings))]
    in_order = sorted(number for group in numbers.values() for number in group)
    for name in sorted(ordinals, key=_PLACES.__getitem__):
        while len(in_order) <= _PLACES[name]:
            in_order.append(next(free))
        numbers[name] = [in_order[_PLACES[name]]]
    return numbers | {"each": in_order, WHOLE: [0]}


def _groups(connections: list[_Match], numbers: dict[str, list[int]]) -> Iterator[Group]:
    """One kind of connection joins every part. Of two kinds, one joins the parts beside it and the other the rest."""
    everything = tuple(numbers["each"])
    held = [
        (match.gives, tuple(dict.fromkeys(n for part in match.parts for n in numbers.get(part, []) if n)))
        for match in connections
    ]
    if len({kind for kind, _ in held}) == 1:
        yield Group(held[0][0], everything)
    elif inner := next(((kind, parts) for kind, parts in held if 1 < len(parts) < len(everything)), None):
        rest = [part for part in everything if part not in inner[1]]
        yield Group(
            "series" if inner[0] == "parallel" else "parallel", (*rest, Group(inner[0], tuple(sorted(inner[1]))))
        )


def extract(problem: Problem) -> Relations:
    lower = lower_case(problem.text)
    tokens = identify_parts(annotate(problem), problem, lower)
    without_numbers = [token for token in tokens if token.label in "sl" or token.part not in ("", WHOLE)]
    connections = _matches(table()["connections"], without_numbers, problem, lower)
    reader = _Reader(problem, lower, tokens, bool(connections))
    for match in _matches(table()["models"], tokens, problem, lower):
        reader.read(match)

    numbers = _numbered(reader) if connections else {}
    has_parts = 1 < len(numbers.get("each", ())) <= MAX_COPIES
    circuit = next(_groups(connections, numbers), None) if has_parts else None

    def variables(role: str, part: str) -> list[Variable]:
        return [
            Variable(role, number) for number in (numbers.get(part, [0]) if has_parts and role in _OF_A_PART else [0])
        ]

    assignments = [
        Assignment(variable, index) for role, part, index in reader.values for variable in variables(role, part)
    ]
    if not has_parts:
        assignments += [
            Assignment(Variable("cells" if part == WHOLE else "copies"), index) for part, index in reader.copies.items()
        ]
    elif WHOLE in reader.copies:
        assignments.append(Assignment(Variable("cells"), reader.copies[WHOLE]))
    asked = [
        variables(role_of_ask(problem, ask), reader.asked_part(ask.place, ask.start, ask.end)) for ask in problem.asks
    ]
    return Relations(tuple(assignments), circuit, bool(connections), tuple(reader.others), tuple(map(tuple, asked)))

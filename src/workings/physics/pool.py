"""The semantic model pool: turns an annotated problem into direct relations, such as R1 = 10 Ω and I1 = I2."""

import re
from typing import NamedTuple

from workings.physics.annotation import WHOLE, Token, annotate, table, words
from workings.physics.matching import Match, find_matches
from workings.physics.mentions import EACH, MAX_PARTS, NOUNS, identify_parts, number_parts
from workings.physics.relations import Assignment, Group, Relations, Variable
from workings.physics.roles import role_of_ask, role_of_quantity
from workings.text import Problem
from workings.text.normalise import lower_case
from workings.text.problem import Ask

_OF_A_PART = ("U", "I", "R", "P", "W", "Q", "q", "U_rated", "I_rated", "P_rated")


class _Value(NamedTuple):
    role: str
    part: str
    quantity: int


class _Reader:
    """Gives each matched value its role and its part."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.lower = problem, lower_case(problem.text)
        self.tokens = identify_parts(annotate(problem), self.lower)
        self.connections = frozenset(token.label for token in self.tokens if token.label in "sl")
        self.is_connected = bool(self.connections)
        self.values: list[_Value] = []
        self.copies: dict[str, int] = {}  # the quantity that counts each kind of part
        self.others: list[tuple[str, list[int]]] = []
        self.has_guessed = False  # about the circuit, or whose a value is
        self._seen: dict[tuple, list[tuple[tuple, int]]] = {}

    def _number(self, index: int) -> Token:
        return next(token for token in self.tokens if token.quantity == index)

    def _owner(self, index: int, role: str) -> str:
        """For a value that stands beside no part: the last one of its clause, or the one still being described."""
        number = self._number(index)
        earlier = [token for token in self.tokens if token.part and token.start < number.start]
        if earlier and earlier[-1].clause == number.clause:
            between = self.lower[earlier[-1].end : number.start]
            # "In series across 10 V" speaks of the source.
            return (
                WHOLE
                if role == "U" and any(words(name).search(between) for name in ("series", "parallel"))
                else earlier[-1].part
            )
        described = [token.part for token in earlier if token.part != WHOLE]
        since = self.lower[earlier[-1].end if earlier else 0 : number.start]
        if role.endswith("rated") or role == "R" or words("carries_on").search(since):
            later = [token.part for token in self.tokens if token.part in NOUNS and token.clause == number.clause]
            return (later or described[-1:] or ["resistor" if role == "R" else "device"])[0]
        is_shared = role == {frozenset("s"): "I", frozenset("l"): "U"}.get(self.connections)
        self.has_guessed |= not is_shared and (
            role in ("I", "P", "W", "Q") or (role == "U" and len(described) > len(set(described)))
        )
        return WHOLE

    def _instance(self, part: str, indices: list[int]) -> str:
        """Parts that have no symbols are told apart by their values: "the 10 Ω resistor", "the 6 V 3 W lamp"."""
        noun = part.partition("+")[0]
        if noun not in NOUNS or not self.is_connected:
            return part
        measures, number = tuple(self.problem.measures[index] for index in indices), self._number(indices[0])
        seen = self._seen.setdefault((noun, len(indices) > 1 or measures[0][1]), [])
        place = next(
            (place for place, (known, clause) in enumerate(seen) if known == measures and clause != number.clause), None
        )
        if place is None or re.search(r"\b(?:an?|another) $", self.lower[: number.start]):
            place = len(seen)
            seen.append((measures, number.clause))
        return f"{noun}+{place}" if place else noun

    def _rename(self, mention: Token, part: str) -> None:
        self.tokens = [
            one._replace(part=part) if one.part and one.start == mention.start else one for one in self.tokens
        ]

    def _assign(self, index: int, mention: Token | None, is_label: bool = False) -> None:
        role = role_of_quantity(self.problem, index)
        current = next(
            (token for token in self.tokens if mention and token.part and token.start == mention.start), None
        )
        part = current.part if current else self._owner(index, role)
        if role == "R" or (is_label and role.startswith("P")):
            part = self._instance(part, [index])
            if current and is_label:
                self._rename(current, part)
        self.values.append(_Value(role, part, index))

    def _rating(self, indices: list[int], mention: Token | None) -> None:
        end = self.problem.quantities[indices[-1]].end
        after = next((token for token in self.tokens if token.part and token.start >= end), None)
        is_beside = after and words("labels").fullmatch(self.lower, end, after.start)
        mention = mention or (after if is_beside else None)
        part = self._instance(mention.part if mention else self._owner(indices[0], "U_rated"), indices)
        if mention:
            self._rename(mention, part)
        self.values += [
            _Value(role_of_quantity(self.problem, index, part != WHOLE or not is_beside), part, index)
            for index in indices
        ]

    def read(self, match: Match) -> None:
        if match.gives in ("ratio", "range"):
            self.others.append((match.gives, match.quantities))
        elif match.gives == "count":
            self.copies[match.mentions[0].part] = match.quantities[0]
        elif match.gives == "each":
            for mention, index in zip(match.mentions, match.quantities, strict=True):
                self._assign(index, mention)
        elif match.gives == "ratings":
            self._rating(match.quantities[:2], match.mentions[0])
            self._rating(match.quantities[2:], match.mentions[1])
        elif match.gives == "rating":
            self._rating(match.quantities, None)
        else:
            for index in match.quantities:
                self._assign(index, match.mentions[0] if match.mentions else None, match.gives == "after")

    def count_described_parts(self) -> None:
        """In 6盏60瓦的灯 and "three 12 Ω resistors", the count stands before the value."""
        for count, following in zip(self.tokens, self.tokens[1:], strict=False):
            if count.label == following.label == "m" and count.quantity not in self.copies.values():
                value = next((one for one in self.values if one.quantity == following.quantity), None)
                quantity = self.problem.quantities[count.quantity]
                if (
                    value
                    and value.role in _OF_A_PART
                    and quantity.kind == "plain"
                    and quantity.value.denominator == 1
                    and words("counts").fullmatch(self.lower, count.end, following.start)
                ):
                    self.copies.setdefault(value.part, count.quantity)

    def asked_part(self, ask: Ask) -> str:
        """Chinese names the part before the quantity, and English mostly after it."""
        near = [token for token in self.tokens if token.part and ask.start <= token.start < ask.end]
        before = [one for one in reversed(near) if one.start <= ask.place]
        after = [one for one in near if one.start > ask.place]
        if self.problem.language == "zh":
            ordered = [one for one in after if one.start <= ask.place + 4 and one.part != WHOLE] + before
        else:
            ordered = [one for one in before if not self.lower[one.end : ask.place].strip("'s ")] + after + before
        described = [token.part for token in self.tokens if token.part not in ("", WHOLE) and token.start < ask.start]
        carried = described[-1:] if words("carries_on").search(self.lower, ask.start, ask.end) else []
        self.has_guessed |= not ordered and not carried and ask.kind != "current"
        return [*(token.part for token in ordered), *carried, WHOLE][0]

    def numbers(self) -> dict[str, list[int]]:
        valued = [
            (self.problem.quantities[one.quantity].start, one.part) for one in self.values if one.role in _OF_A_PART
        ]
        mentioned = sorted([*((token.start, token.part) for token in self.tokens if token.part), *valued])
        copies = {part: int(self.problem.values[index]) for part, index in self.copies.items()}
        return number_parts((part for _, part in mentioned), {part for _, part in valued}, copies)

    def circuit(self, numbers: dict[str, list[int]]) -> Group | None:
        """One kind of connection joins every part. Of two kinds, one joins the parts beside it, the other the rest."""
        tokens = [token for token in self.tokens if token.label in "sl" or token.part not in ("", WHOLE)]
        everything = tuple(numbers[EACH])
        joined = [
            (match.gives, tuple(sorted({number for one in match.mentions for number in numbers.get(one.part, [])})))
            for match in find_matches(table()["connections"], tokens, self.problem, self.lower)
        ]
        # Every part should be named beside a word for its connection.
        named = {part for _, parts in joined for part in parts}
        self.has_guessed |= 1 < len(named) < len(everything) or len(joined) > len(everything) - 1 + (
            len(everything) == 2
        )
        if len({kind for kind, _ in joined}) == 1:
            return Group(joined[0][0], everything)
        pairs = [(kind, parts) for kind, parts in joined if 1 < len(parts) < len(everything)]
        if not pairs:
            return None
        self.has_guessed |= len(set(pairs)) > 1 and not any(
            words(f"outer_{kind}").search(self.lower) for kind, _ in pairs
        )
        # In "R1 and R2 are in series with R3 and R4 in parallel", "with" marks the outer connection.
        kind, parts = min(pairs, key=lambda pair: (len(pair[1]), bool(words(f"outer_{pair[0]}").search(self.lower))))
        rest = [part for part in everything if part not in parts]
        return Group("series" if kind == "parallel" else "parallel", (*rest, Group(kind, parts)))


def extract(problem: Problem) -> Relations:
    reader = _Reader(problem)
    for match in find_matches(table()["models"], reader.tokens, problem, reader.lower):
        reader.read(match)
    reader.count_described_parts()
    numbers = reader.numbers() if reader.is_connected else {}
    has_parts = 1 < len(numbers.get(EACH, ())) <= MAX_PARTS

    def variables(role: str, part: str) -> tuple[Variable, ...]:
        return tuple(
            Variable(role, one) for one in (numbers.get(part, [0]) if has_parts and role in _OF_A_PART else [0])
        )

    assignments = [Assignment(one, index) for role, part, index in reader.values for one in variables(role, part)]
    for part, index in reader.copies.items():
        is_cells = part == WHOLE and words("cells").match(reader.lower, problem.quantities[index].end)
        if is_cells or not has_parts:
            assignments.append(Assignment(Variable("cells" if is_cells else "copies"), index))
    asked = tuple(variables(role_of_ask(problem, ask), reader.asked_part(ask)) for ask in problem.asks)
    circuit = reader.circuit(numbers) if has_parts else None
    is_clear = bool(circuit) and not reader.has_guessed
    return Relations(tuple(assignments), circuit, reader.is_connected, is_clear, tuple(reader.others), asked)

"""Simulates a small world, tells some of its quantities and asks for another.

The question is drawn last, from everything that the told facts settle. So nearly the same text comes with many
different programs, and the numbers left over are as plausible as the ones that are needed.
"""

from collections import Counter
from fractions import Fraction
from itertools import accumulate, combinations
from random import Random
from typing import Any, NamedTuple

from workings.data.generate.family import choose
from workings.data.generate.narration import Narrator, Quantity, Word, wording
from workings.program import Call, Constant, Node, evaluate, infix

# How much a question is favoured by its number of operations, 0 to 4. Tuned to give about 2%, 50%, 38% and 10%.
_FAVOUR = (0.035, 1.0, 1.8, 1.1, 0.35)
_SPARE_NUMBERS = (0, 0, 1, 1, 1, 1, 1, 2, 2, 3)
_SIGNS = {"gain": 1, "take": 1, "loss": -1, "give": -1}
_LAST = 9  # the order of a fact that closes the story

Term = tuple[int, Quantity]  # a sign and a quantity


class Relation(NamedTuple):
    whole: Quantity
    terms: list[Term]
    is_product: bool = False


class Route(NamedTuple):
    """How a quantity follows from the text."""

    program: Node
    facts: tuple[Quantity, ...]


class World:
    def __init__(self, language: str, random: Random) -> None:
        self.random, self.wording = random, wording(language)
        self.setting = setting = random.choice(self.wording.settings)
        self.size = min(setting["most"], random.choice((12, 20, 20, 40, 60, 100, 100, 300, 1000, 5000)))
        self.cast = [] if setting["places"] else random.sample(self.wording.people, 3)
        self.pools: dict[str, list[Any]] = {
            "who": self.cast or self._few("places"),
            "thing": self._few("things"),
            "when": random.choice(self.wording.times),
        }
        self.past, self.present, self.active = ("owned", "own", "do") if self.cast else ("was", "at", "happen")
        self.quantities: list[Quantity] = []
        self.relations: list[Relation] = []
        self.scene = random.choice(("changes", "tallies", "groups"))
        if self.scene == "changes" and not setting["loss"]:
            self.scene = "tallies"
        {"changes": self._changes, "tallies": self._tallies, "groups": self._groups}[self.scene]()

    def _few(self, field: str) -> list[Word]:
        return self.random.sample(self.setting[field], min(3, len(self.setting[field])))

    def _draw(self) -> int:
        return self.random.randint(max(2, self.size // 12), self.size)

    def _add(self, value: int, mode: str, key: str, slots: dict[str, Any], order: float = 0) -> Quantity:
        self.quantities.append(Quantity(value, mode, key, slots, order))
        return self.quantities[-1]

    def _tell(self, value: int, mode: str, key: str, slots: dict[str, Any], order: float = 0) -> Quantity:
        fact = self._add(value, mode, key, slots, order)
        fact.told = True
        return fact

    def _sum(self, terms: list[Term], mode: str, key: str, slots: dict[str, Any], order: float = 0) -> Quantity:
        whole = self._add(sum(sign * part.value for sign, part in terms), mode, key, slots, order)
        self.relations.append(Relation(whole, terms))
        return whole

    def _total(self, parts: list[Quantity], axis: str) -> Quantity:
        slots = parts[0].slots | {axis: self.wording.together([part.slots[axis] for part in parts])}
        return self._sum([(1, part) for part in parts], parts[0].mode, "total", slots, _LAST)

    def _compare(self, one: Quantity, other: Quantity, axis: str) -> list[Quantity]:
        """Adds their difference, worded from either side, and their ratio if it is a small whole number."""
        big, small = (one, other) if one.value > other.value else (other, one)
        key, first, second = self.random.choice((("more", big, small), ("more", big, small), ("fewer", small, big)))
        made = [self._add(big.value - small.value, one.mode, f"{key}_{axis}", _paired(first, second))]
        self.relations.append(Relation(big, [(1, small), (1, made[0])]))
        times, rest = divmod(big.value, max(1, small.value))
        if not rest and 1 < times < 13 and axis in self.pools:
            made.append(self._add(times, one.mode, f"times_{axis}", _paired(big, small)))
            self.relations.append(Relation(big, [(1, small), (1, made[-1])], is_product=True))
        return made

    def _changes(self) -> None:
        """Holders start with amounts, and events change them."""
        random, words = self.random, self.wording.words
        (who, friend, *_), (thing, *others) = self.pools["who"], self.pools["thing"]
        main, sides = (who, thing), [(friend, thing), *((who, other) for other in others[:1])]
        books: dict[tuple[Word, Word], list[Term]] = {}
        first, now = choose(words["first"], random), choose(words["now"], random)
        for holder, held in [main, *random.sample(sides, min(len(sides), random.choice((0, 1, 1, 1, 2))))]:
            slots = {"who": holder, "thing": held, "when": first}
            books[holder, held] = [(1, self._tell(self._draw() + 3, self.past, "start", slots))]
        self._events(books, main, friend)

        ends = []
        for (holder, held), terms in books.items():
            signs = {sign for sign, _ in terms[1:]}
            slots = {"who": holder, "thing": held, "when": now}
            ends.append(self._sum(terms, self.present, "left" if signs == {-1} else "end", slots, _LAST))
        (_, start), *events = books[main]
        for end, terms in zip(ends[1:], list(books.values())[1:], strict=True):
            axis = "who" if end.slots["who"] != who else "thing"
            for pair in [[ends[0], end]] + [[start, terms[0][1]]] * (random.random() < 0.3):
                self._total(pair, axis)
                self._compare(pair[0], pair[1], axis)
        for (sign, event), (later_sign, later) in combinations(events, 2):
            if event.slots["who"] == later.slots["who"]:
                axis = "when" if event.slots["verb"] == later.slots["verb"] else "verb"
                self._compare(event, later, axis)
                if axis == "when":
                    self._total([event, later], axis)
                elif sign == later_sign:
                    self._sum([(1, event), (1, later)], self.active, "total_verb", _paired(event, later))
        if random.random() < 0.3:
            way = 1 if ends[0].value > start.value else -1
            key = "rise" if way > 0 else "fall"
            net = self._sum([(way * sign, event) for sign, event in events], self.present, key, ends[0].slots)
            self.relations.append(Relation(net, [(way, ends[0]), (-way, start)]))

        hidden = random.choice((ends[0], ends[0], start, random.choice(events)[1]))
        if hidden is not ends[0]:
            hidden.told, hidden.vague, ends[0].told = False, True, True
        if self.cast and self.setting["boxes"] and hidden is not start and random.random() < 0.3:
            self._box(random.choice((start, hidden)) if hidden is ends[0] else start)

    def _events(self, books: dict[tuple[Word, Word], list[Term]], main: tuple[Word, Word], friend: Word) -> None:
        random, setting = self.random, self.setting
        owners = [main, *random.choices([main, *books], k=random.choice((0, 1, 1, 1, 2)))]
        random.shuffle(owners)
        timed = random.random() < 0.25 or (not self.cast and len(owners) > 2)
        used, kind, verb = set(), "", Word()
        for step, (holder, held) in enumerate(owners):
            # The same verb twice can be told apart only by its time.
            if not (timed and kind in ("gain", "loss") and random.random() < 0.6):
                kinds = ["gain", "loss"] * 2 + ["give", "take"] * ((holder, held) == main and friend not in used)
                if not (timed or self.cast):  # the ways of leaving a place are synonyms, and so are those of arriving
                    taken = {sign for sign, _ in books[holder, held][1:]}
                    kinds = [kind for kind in kinds if _SIGNS[kind] not in taken]
                fresh = {kind: [verb for verb in setting[kind] if verb not in used] for kind in kinds}
                kind = random.choice([kind for kind in kinds if fresh[kind]])
                verb = random.choice(fresh[kind])
            sign = _SIGNS[kind]
            effects, partner = {(holder, held): sign}, friend
            if kind in ("give", "take"):
                used.add(friend)
                effects[friend, held] = -sign
                converses = [verb for verb in setting["take" if sign < 0 else "give"] if verb not in used]
                if converses and random.random() < 0.4:  # the same transfer, told from the other side
                    holder, partner, sign, verb = friend, holder, -sign, random.choice(converses)
            used.add(verb)
            effects = {owner: way for owner, way in effects.items() if owner in books}
            stocks = [sum(s * part.value for s, part in books[owner]) for owner in effects if effects[owner] < 0]
            when = self.pools["when"][step] if timed else ""
            slots = {"who": holder, "thing": held, "verb": verb, "when": when, "friend": partner}
            value = random.randint(2, max(2, stocks[0] * 3 // 4)) if stocks else self._draw()
            event = self._tell(value, self.active, "gain" if sign > 0 else "loss", slots, step + 1)
            for owner, way in effects.items():
                books[owner].append((way, event))
        if setting["idle"] and random.random() < 0.2:  # an event that changes nothing
            slots = {"who": main[0], "thing": main[1], "verb": random.choice(setting["idle"]), "when": ""}
            self._tell(random.randint(2, books[main][0][1].value - 1), self.active, "idle", slots, 0.5)

    def _box(self, amount: Quantity) -> None:
        """Has the starting amount come in equal groups, or the final amount go into them."""
        if not (counts := [count for count in range(2, 13) if amount.value % count == 0 and amount.value > count]):
            return
        number, mode = self.random.choice(counts), "boxed" if amount.told else "boxing"
        slots = amount.slots | {"box": self.random.choice(self.setting["boxes"])}
        count = self._tell(number, mode, "count", slots, amount.order - 0.2)
        each = self._tell(amount.value // number, mode, "each", slots, amount.order - 0.1)
        self.relations.append(Relation(amount, [(1, count), (1, each)], is_product=True))
        if amount.told:
            amount.told, each.leans_on = False, count
        else:
            self.random.choice((count, each)).told = False

    def _tallies(self) -> None:
        """Amounts that differ only in who, what or when, one of them perhaps told through the others."""
        random, setting = self.random, self.setting
        verbs = setting["do"] if self.cast else setting["gain"] + setting["loss"]
        doing = verbs and (not setting["loss"] or random.random() < 0.6)
        mode = self.active if doing else random.choice((self.present, self.present, self.past))
        timed = doing and (not self.cast or random.random() < 0.6)
        axes = [axis for axis, pool in self.pools.items() if len(pool) > 1 and (timed or axis != "when")]
        axis = random.choice([axis for axis in axes if mode != "happen" or axis != "who"])
        slots = {axis: pool[0] for axis, pool in self.pools.items()} | ({} if timed else {"when": ""})
        slots["verb"] = random.choice(verbs) if doing else ""
        members = self.pools[axis][: random.choice((2, 2, 3))]
        values = [self._draw() for _ in members]
        if multiple := random.random() < 0.25:
            unit = max(2, values[0] // 4)
            values[:2] = random.sample((unit, unit * random.randint(2, 9)), 2)
        cells = [self._tell(value, mode, "count", slots | {axis: m}) for value, m in zip(values, members, strict=True)]
        for other in axes:  # the same in all but one other respect
            if other != axis and random.random() < 0.7:
                self._tell(self._draw(), mode, "count", random.choice(cells).slots | {other: self.pools[other][1]})

        links = [self._compare(one, other, axis) for one, other in combinations(cells, 2)]
        total = self._total(cells, axis)
        if len(cells) == 3:
            apart = random.choice(cells)
            pair = self._total([cell for cell in cells if cell is not apart], axis)
            self.relations.append(Relation(total, [(1, pair), (1, apart)]))
        hidden, way = random.choice(cells[:2]), random.random()
        if way < 0.45:
            hidden.told, links[0][-1 if multiple else 0].told = False, True
            if len(cells) == 3 and random.random() < 0.5:  # a chain of comparisons
                cells[2].told, random.choice(links[1:])[0].told = False, True
        elif way < 0.62:
            hidden.told, hidden.vague, total.told = False, random.random() < 0.5, True
        collective = {"who": self.cast and self.wording.they, "thing": setting["all"] and setting["all"][0], "when": ""}
        if not total.told and collective[axis] != [] and random.random() < 0.6:
            total.slots[axis] = collective[axis]

    def _groups(self) -> None:
        """Equal groups: things packed, shared or in rows, prices and rates."""
        random, setting = self.random, self.setting
        needs = {"pack": "boxes", "share": "give", "price": "price", "rate": "do"} if self.cast else {"rows": "boxes"}
        if not (modes := [mode for mode, field in needs.items() if setting.get(field)]):
            return self._tallies()
        mode = random.choice(modes)
        axis = "who" if mode == "rate" else "thing"
        slots = {axis: pool[0] for axis, pool in self.pools.items() if axis != "when"}
        boxes = self.wording.sharers if mode == "share" else setting["periods" if mode == "rate" else "boxes"]
        slots |= {"box": random.choice(boxes or [""]), "verb": random.choice(setting["do"] or [""])}
        roles = ("total", "each", "count") if mode == "rate" else ("total", "count", "each")
        hidden, sets = random.choice(("total", *roles)), []
        for position, member in enumerate(self.pools[axis][: random.choice((1, 2, 2))]):
            count = random.randint(2, 9 if self.size < 100 else 25)
            each = random.randint(2, setting["price"] if mode == "price" else min(60, max(9, self.size // 4)))
            values = {"total": count * each, "count": count, "each": each}
            trio = {
                role: self._tell(values[role], mode, role, slots | {axis: member}, position + step / 4)
                for step, role in enumerate(roles)
            }
            self.relations.append(Relation(trio["total"], [(1, trio["count"]), (1, trio["each"])], is_product=True))
            trio[hidden].told = False
            if hidden == "each":  # nothing else would say that the groups are equal
                trio["count"].key = "count_equal"
            opener, follower = (part for part in trio.values() if part.told)
            follower.leans_on = opener
            sets.append(trio)
        if len(sets) == 2:
            for role in ("total", random.choice(roles[1:])):
                big, small = sorted((trio[role] for trio in sets), key=lambda part: -part.value)
                for sign, key in ((-1, f"{role}_gap"), (1, f"{role}_sum")):
                    if self.wording.phrasings[mode, key]:
                        self._sum([(1, big), (sign, small)], mode, key, _paired(big, small))
        if mode != "rows" and random.random() < 0.6:  # the groups use up only part of a stock
            spent = [trio["total"] for trio in sets[: 2 if mode == "price" else 1]]
            rest = self._tell(self._draw(), mode, "rest", slots, _LAST if mode == "price" else 0.9)
            stock = self._sum([(1, part) for part in (*spent, rest)], mode, "stock", slots, -1)
            stock.told = True
            unknown = random.choice([rest, rest, stock] + spent * 3 * (len(spent) == 1 and hidden != "total"))
            unknown.told = False
            rest.leans_on = next(part for part in reversed(sets[0].values()) if part.told)
            for part in sets[0].values():
                part.leans_on = stock if part.leans_on is unknown else part.leans_on

    def routes(self) -> dict[Quantity, Route]:
        """Everything the told facts settle. Breadth first, so that each quantity is reached the direct way."""
        known = {fact: Route(Constant(Fraction(fact.value)), (fact,)) for fact in self.quantities if fact.told}
        while True:
            found: dict[Quantity, Route] = {}
            for relation in self.relations:
                missing = [part for _, part in ((1, relation.whole), *relation.terms) if part not in known]
                if len(missing) == 1 and missing[0] not in found:
                    found[missing[0]] = _isolate(missing[0], relation, known)
            if not found:
                return known
            known |= found


def _paired(first: Quantity, second: Quantity) -> dict[str, Any]:
    return first.slots | {slot + "2": word for slot, word in second.slots.items()}


def _isolate(unknown: Quantity, relation: Relation, known: dict[Quantity, Route]) -> Route:
    whole, terms, is_product = relation
    others = [(sign, part) for sign, part in terms if part is not unknown]
    if (1, unknown) in terms:  # undo the others, last first
        terms = [(1, whole), *((-sign, part) for sign, part in reversed(others))]
    elif unknown is not whole:
        terms = [*others, (-1, whole)]
    if not is_product and min(accumulate(sign * part.value for sign, part in terms)) < 0:
        terms = sorted(terms, key=lambda term: -term[0])  # a pupil never passes through a negative number
    program, facts = known[terms[0][1]]
    for sign, part in terms[1:]:
        program = Call(("*/" if is_product else "+-")[sign < 0], (program, known[part].program))
        facts += known[part].facts
    return Route(program, facts)


def pose(world: World) -> tuple[list[Quantity], Quantity, Route] | None:
    """The facts to tell, the quantity to ask for and the way to it, or None if this world makes no good problem."""
    random = world.random
    told = [fact for fact in world.quantities if fact.told]
    values = [fact.value for fact in told]
    # A 1 would need singular wording, and equal numbers would leave it open which one the program means.
    if min(values) < 2 or len(set(values)) < len(values) or any(part.value < 1 for part in world.quantities):
        return None
    options = [
        (asked, route)
        for asked, route in world.routes().items()
        if len(route.facts) <= len(_FAVOUR)
        # Outside tallies, a number used twice cancels out, and no teacher would write that.
        and (world.scene == "tallies" or len(set(route.facts)) == len(route.facts))
    ]
    lengths = Counter(len(route.facts) for _, route in options)
    weights = [_FAVOUR[len(route.facts) - 1] / lengths[len(route.facts)] for _, route in options]
    asked, route = random.choices(options, weights)[0]
    spare = [fact for fact in told if fact not in route.facts]
    wanted = max(random.choice(_SPARE_NUMBERS), len(route.facts) == 1)
    kept = {*route.facts, *random.sample(spare, min(wanted, len(spare)))}
    while missing := {fact.leans_on for fact in kept if fact.leans_on and fact.leans_on not in kept}:
        kept |= missing
    if len(kept) > len(set(route.facts)) + 3:
        return None
    # Without its "some", a closing amount would contradict the rest of the story.
    closed = any(fact.order == _LAST for fact in kept)
    return [fact for fact in world.quantities if fact in kept or (fact.vague and closed)], asked, route


def sample_story(language: str, random: Random) -> dict[str, Any]:
    """A row of `text`, `equation` and `answer`."""
    while not (problem := pose(world := World(language, random))):
        pass
    facts, asked, route = problem
    if evaluate(route.program).answers != (asked.value,):
        raise AssertionError(f"{infix(route.program)} misses the simulated value {asked.value}")
    opening = world.setting.get("opening", "") if random.random() < 0.2 else ""
    text = Narrator(world.wording, world.cast, random).narrate(facts, route.facts, asked, opening)
    return {"text": text, "equation": infix(route.program), "answer": [float(asked.value)]}

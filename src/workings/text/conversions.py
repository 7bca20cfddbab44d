"""Converts between units whose names may mean several things."""

from fractions import Fraction

from workings.text.measures import Unit, parse_unit, units_named

_CURRENCIES = [{"元", "角", "分钱"}, {"$", "cents"}, {"£", "pence"}, {"€", "cents"}, {"rupees"}]


def readings(name: str | None) -> tuple[Unit, ...]:
    """All that a name may mean, the usual reading first: a pound is a mass or money, and 分 a minute or a coin."""
    unit = parse_unit(name) if name else None
    return tuple(dict.fromkeys([unit, *units_named(name)])) if name and unit else ()


def _converts(one: Unit, other: Unit) -> bool:
    currencies = [units for units in _CURRENCIES if one.symbol in units]
    return one.dimension == other.dimension and (not currencies or any(other.symbol in units for units in currencies))


def ratios(left: tuple[Unit, ...], right: tuple[Unit, ...]) -> list[Fraction]:
    """How many of a right unit make a left one, for each pair that can be converted. Currencies cannot."""
    return [one.factor / other.factor for one in left for other in right if _converts(one, other)]

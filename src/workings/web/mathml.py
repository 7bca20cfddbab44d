"""Typesets a step's formula as MathML. Anything that it does not understand is shown as written."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

_UNIT = r"(?:[^\W\d_]|[°$£€¥])+(?:\^[23])?"
_TOKEN = re.compile(
    rf"""(?<=\^)(?P<exponent>-?\d+(?:\.\d+)?)
      | (?P<number>\d+(?:\.\d+)?)(?:×10\^(?P<power>-?\d+))?
        (?P<unit>%|\ {_UNIT}(?:[/·](?:{_UNIT}|\({_UNIT}·{_UNIT}\)))*(?![\w(]))?
      | (?P<function>[a-z]{{2,}}(?=\()|[a-z]{{4,}})
      | (?P<symbol>[A-Za-zα-ωΔ])(?:_(?P<label>[^\W_]+)|(?P<index>[\d₀-₉]+|[一-鿿]+))?
      | (?P<word>[^\W\d_]+|[$£€¥])
      | (?P<sign>\S)""",
    re.VERBOSE,
)
_SUBSCRIPT_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_SIGNS = {"-": "−", "*": "×"}
_RELATIONS = ("=", "≈")
_MAX_BRACKETS = 50  # more are left flat, which bounds the recursion


class _Piece(NamedTuple):
    markup: Markup
    sign: str | None = None  # None for an operand
    inside: Markup | None = None  # a bracket's content, for where the layout does the bracket's job


def _tag(name: str, *content: str) -> Markup:
    return Markup(f"<{name}>") + Markup().join(content) + Markup(f"</{name}>")


def _row(pieces: list[_Piece]) -> Markup:
    return _tag("mrow", *(piece.markup for piece in pieces))


def _amount(number: str, power: str | None, unit: str | None) -> Markup:
    """One operand, so that neither a fraction's bar nor an exponent parts a number from its unit."""
    parts = [_tag("mn", number)]
    if power:
        parts += [_tag("mo", "×"), _tag("msup", _tag("mn", "10"), _tag("mn", power.replace("-", "−")))]
    if unit:
        parts.append(_tag("mtext", unit.replace(" ", "\N{NO-BREAK SPACE}").replace("^2", "²").replace("^3", "³")))
    return _tag("mrow", *parts)


def _token(match: re.Match[str]) -> _Piece:
    if match["exponent"]:
        return _Piece(_tag("mn", match[0].replace("-", "−")))
    if match["number"]:
        return _Piece(_amount(*match.group("number", "power", "unit")))
    if subscript := match["label"] or match["index"]:
        subscript = subscript.translate(_SUBSCRIPT_DIGITS)
        below = _tag("mn" if subscript.isdigit() else "mtext", subscript)
        return _Piece(_tag("msub", _tag("mi", match["symbol"]), below))
    if sign := match["sign"]:
        return _Piece(_tag("mo", _SIGNS.get(sign, sign)), sign)
    return _Piece(_tag("mtext" if match["word"] else "mi", match[0]))


def _join_at(sign: str, layout: str, pieces: list[_Piece]) -> list[_Piece]:
    """Lays out each `operand sign operand` as one operand. Powers group from the right, fractions from the left."""
    pieces = list(pieces)
    place = len(pieces) - 2 if sign == "^" else 1
    while 0 < place < len(pieces) - 1:
        left, middle, right = pieces[place - 1 : place + 2]
        if middle.sign == sign and not left.sign and not right.sign:
            first = left.markup if sign == "^" else left.inside or left.markup
            pieces[place - 1 : place + 2] = [_Piece(_tag(layout, first, right.inside or right.markup))]
            place -= 2 if sign == "^" else 0
        else:
            place += -1 if sign == "^" else 1
    return pieces


def _join_products(pieces: list[_Piece]) -> list[_Piece]:
    """Operands side by side are one, so that all of R1R2 stands over the bar in R1R2 / R."""
    joined: list[_Piece] = []
    for is_operand, run in groupby(pieces, key=lambda piece: piece.sign is None):
        members = list(run)
        joined += [_Piece(_row(members))] if is_operand and len(members) > 1 else members
    return joined


def _group(tokens: Iterator[_Piece], depth: int = 0) -> tuple[list[_Piece], _Piece | None]:
    """The pieces up to a closing bracket, and that bracket if there is one."""
    pieces: list[_Piece] = []
    closing = None
    for token in tokens:
        if token.sign == ")" and depth:
            closing = token
            break
        if token.sign == "(" and depth < _MAX_BRACKETS:
            inner, end = _group(tokens, depth + 1)
            token = _Piece(_row([token, *inner, end]), inside=_row(inner)) if end else _Piece(_row([token, *inner]))
            if token.inside and pieces and pieces[-1].sign == "√":
                pieces.pop()
                token = _Piece(_tag("msqrt", token.inside))
        elif token.sign in ("-", "−") and (not pieces or pieces[-1].sign):
            token = token._replace(markup=Markup('<mo form="prefix">−</mo>'))
        pieces.append(token)
    return _join_at("/", "mfrac", _join_products(_join_at("^", "msup", pieces))), closing


def typeset(formula: str) -> Markup:
    """A `<math>` for each side of `=`, because browsers do not wrap a line inside one."""
    pieces, _ = _group(map(_token, _TOKEN.finditer(formula.replace("²", "^2").replace("³", "^3"))))
    sides: list[list[_Piece]] = []
    for piece in pieces:
        if not sides or piece.sign in _RELATIONS:
            sides.append([])
        sides[-1].append(piece)
    return Markup().join(Markup('<math displaystyle="true">{}</math>').format(_row(side)) for side in sides)

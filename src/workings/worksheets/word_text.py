"""The text of a Word paragraph, with equations on one line. What cannot be read is marked, never dropped."""

import re
from collections.abc import Iterator
from typing import Any

from docx.oxml.ns import qn

from workings.worksheets.cells import join_runs
from workings.worksheets.sheet import UNREADABLE

_SIGNS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "object": UNREADABLE}
# Deleted text, a drawing's second copy for old versions of Word, and the reading above a Chinese character.
_UNSEEN = ("del", "moveFrom", "Fallback", "rt")
# The Symbol font has its own codes, which Word keeps in a private part of Unicode.
_SYMBOL_FONT = str.maketrans("\uf0b4\uf0b8\uf02d\uf02b\uf03d\uf0b0\uf070\uf057\uf06d\uf0d7\uf020", "×÷-+=°πΩμ· ")
_PRIVATE = re.compile("[\uf000-\uf0ff]")
_FIELD_FRACTION = re.compile(r"(?i)\s*eq\s*\\f\s*\(([^(),\\]+),([^(),\\]+)\)\s*")


def name_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def setting(element: Any, path: str, default: str | None = None) -> str | None:
    """The value of a property, such as `w:rPr/w:vertAlign`."""
    found = element.find("/".join(map(qn, path.split("/"))))
    return default if found is None else found.get(qn(f"{path[0]}:val"), "true")


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[\d.]+|\w", text) else f"({text})"


def _fraction(above: str, below: str) -> str:
    return f"({_grouped(above.strip())}/{_grouped(below.strip())})"


def _math(element: Any) -> str:
    """Office Math (OMML), in the notation that the solver reads."""

    def parts(name: str) -> list[str]:
        return [_math(child) for child in element.findall(qn(f"m:{name}"))] or [""]

    match name_of(element):
        case "t":
            return element.text or ""
        case "f" if setting(element, "m:fPr/m:type") != "noBar":
            return _fraction(parts("num")[0], parts("den")[0])
        case "sSup":
            return join_runs([(parts("e")[0], None), (parts("sup")[0], "superscript")])
        case "sSub":
            return join_runs([(parts("e")[0], None), (parts("sub")[0], "subscript")])
        case "rad":
            return f"({_grouped(parts('e')[0])}^(1/{_grouped(parts('deg')[0] or '2')}))"
        case "eqArr":
            return "; ".join(parts("e")).replace("&", "")
        case "d":
            ends = f"{setting(element, 'm:dPr/m:begChr', '(')}{setting(element, 'm:dPr/m:endChr', ')')}"
            inside = ", ".join(parts("e"))
            return inside if ends == "{" else f"({inside})" if ends in ("()", "[]", "{}") else UNREADABLE
        case "oMathPara":
            return "\n".join(parts("oMath"))
        case "oMath" | "r" | "e" | "num" | "den" | "sup" | "sub" | "deg" | "box" | "ins":
            return "".join(map(_math, element))
        case name:
            is_silent = name.endswith("Pr") or name in _UNSEEN or not len(element)
            return "" if is_silent else UNREADABLE


def _is_inline(drawing: Any) -> bool:
    """A picture in the line of text, unlike one that floats beside it, may well be a formula."""
    return any(name_of(child) == "inline" or "absolute" not in child.get("style", "absolute") for child in drawing)


def _runs(element: Any) -> Iterator[tuple[str, str | None]]:
    for child in element:
        name = name_of(child)
        if name in _UNSEEN or name.endswith("Pr") or setting(child, "w:rPr/w:vanish") in ("true", "1", "on"):
            continue
        if name == "t":
            is_a_blank = (
                (child.text or "").isspace() and len(child.text) > 1 and setting(element, "w:rPr/w:u", "none") != "none"
            )
            yield "____" if is_a_blank else child.text or "", setting(element, "w:rPr/w:vertAlign")
        elif name in ("oMath", "oMathPara"):
            yield _math(child), None
        elif name == "sym":
            is_known = child.get(qn("w:font")) == "Symbol"
            yield chr(int(child.get(qn("w:char")), 16) | 0xF000) if is_known else UNREADABLE, None
        elif name in ("drawing", "pict"):
            yield UNREADABLE if _is_inline(child) else "", None
        elif name in ("fldSimple", "instrText"):
            yield _field(child.get(qn("w:instr")) or child.text or ""), None
            yield from _runs(child)
        elif name in _SIGNS:
            yield _SIGNS[name], None
        else:
            yield from _runs(child)


def _field(code: str) -> str:
    """Older Chinese worksheets write fractions as `eq` fields."""
    if fraction := _FIELD_FRACTION.fullmatch(code):
        return _fraction(fraction[1], fraction[2])
    return UNREADABLE if code.lower().split("\\")[0].split()[:1] == ["eq"] else ""


def paragraph_text(paragraph: Any) -> str:
    return _PRIVATE.sub(UNREADABLE, join_runs(_runs(paragraph)).translate(_SYMBOL_FONT)).strip()

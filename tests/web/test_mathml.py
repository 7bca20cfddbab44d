import re
from random import Random
from xml.etree import ElementTree

import pytest

from workings.web.mathml import typeset


def shape(element):
    """MathML in short: fractions, powers and subscripts by name, and upright text in quotes."""
    parts = [shape(child) for child in element]
    if element.tag in ("mfrac", "msup", "msub"):
        assert len(parts) == 2
        return f"{element.tag[1:]}[{', '.join(parts)}]"
    if element.tag == "msqrt":
        return f"sqrt[{parts[0]}]"
    return f"'{element.text.strip()}'" if element.tag == "mtext" else element.text or " ".join(parts)


def sides(formula):
    return [shape(side) for side in ElementTree.fromstring(f"<p>{typeset(formula)}</p>")]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("27 − 6 = 21", ["27 − 6", "= 21"]),
        ("3/4 + 1/3 ≈ 1.08", ["frac[3, 4] + frac[1, 3]", "≈ 1.08"]),
        ("40 × 25% = 10", ["40 × 25 '%'", "= 10"]),
        ("I = U / R = 6 V ÷ 24 Ω = 0.25 A", ["I", "= frac[U, R]", "= 6 'V' ÷ 24 'Ω'", "= 0.25 'A'"]),
        ("R1R2 / (R1 + R2)", ["frac[sub[R, 1] sub[R, 2], sub[R, 1] + sub[R, 2]]"]),
        ("U / R1 + R_total − R总 + I₂", ["frac[U, sub[R, 1]] + sub[R, 'total'] − sub[R, '总'] + sub[I, 2]"]),
        ("P = U² / R = I²R", ["P", "= frac[sup[U, 2], R]", "= sup[I, 2] R"]),
        ("(2/3) ^ (1/2)", ["sup[( frac[2, 3] ), frac[1, 2]]"]),
        ("2^3^4 + 8/4/2", ["sup[2, sup[3, 4]] + frac[frac[8, 4], 2]"]),
        ("(1/3)x + 2xy^2", ["( frac[1, 3] ) x + 2 x sup[y, 2]"]),
        ("ceil(7/2) × gcd(4, 6)", ["ceil ( frac[7, 2] ) × gcd ( 4 , 6 )"]),
        ("60 km/h × 250 mA × 2 kW·h", ["60 'km/h' × 250 'mA' × 2 'kW·h'"]),
        ("4.8 C / 1.6×10^-19 C", ["frac[4.8 'C', 1.6 × sup[10, −19] 'C']"]),
        ("4200 J/(kg·°C) × 2 m^3 / ΔT", ["4200 'J/(kg·°C)' × frac[2 'm³', Δ T]"]),
        ("√(P_out / R) + (2 A)^2", ["sqrt[frac[sub[P, 'out'], R]] + sup[( 2 'A' ), 2]"]),
        ("-1/2 * 3", ["− frac[1, 2] × 3"]),
        ("(1 + ) ) ^ / (<b>", ["( 1 + ) ) ^ / ( < b >"]),
        ("", []),
    ],
)
def test_layout(formula, expected):
    assert sides(formula) == expected


def test_any_text_is_well_formed_and_keeps_its_letters_and_digits():
    random = Random(5)
    for _ in range(500):
        formula = "".join(random.choices([*'14xRΩ√元()/^=+-._ <&"%', " mA", "ceil("], k=random.randrange(25)))
        shown = "".join(ElementTree.fromstring(f"<p>{typeset(formula)}</p>").itertext())
        assert re.findall(r"[^\W_]", shown) == re.findall(r"[^\W_]", formula)


def test_deep_brackets():
    assert typeset("(" * 2000 + "1" + ")" * 2000).count("<mo>") == 4000

from itertools import combinations
from random import Random

from workings.program import FUNCTIONS, Call, Given, parse
from workings.program.functions import Function
from workings.text import read
from workings.web.diagram import trees

COAT = read("A $40 coat is 25% off, and there are twenty-five coats. How much is that?")


def labels(program, problem=COAT):
    return [[box.label for box in tree.boxes] for tree in trees(parse(program), problem)]


def test_leaves_read_as_in_the_text():
    assert labels("n1 * (1 - n2) * n3") == [["×", "×", "$40", "−", "1", "25%", "twenty-five coats"]]
    assert labels("n1 * 60{s}", read("有12支铅笔，一共多少？")) == [["×", "12支", "60 s"]]
    assert trees(parse("n1 * (1 - n2)"), COAT)[0].description == "$40 × (1 − 25%)"


def test_a_law_is_labelled_with_its_formula():
    lamp = read("灯泡两端的电压是6伏，电阻是12Ω，求它的功率。")
    assert labels("powerU_P(n1, n2)", lamp) == [["P = U² / R", "6伏", "12Ω"]]


def test_a_tree_for_each_equation_and_each_value_worked_out():
    assert labels("x + y = 9; x = 2 * y; find(y); find(x + 1)") == [
        ["=", "+", "x", "y", "9"],
        ["=", "x", "×", "2", "y"],
        ["+", "x", "1"],
    ]
    assert labels("n1 + 1; r1 * 2") == [["×", "+", "$40", "1", "2"]]


def test_a_huge_program_is_not_drawn():
    assert labels("+".join(["1"] * 41)) == []


def test_boxes_never_overlap_or_leave_the_picture(monkeypatch):
    monkeypatch.setitem(FUNCTIONS, "law", Function("law", 3, max, sign="W = U × I × t, a long label"))
    random = Random(3)

    def grow(depth):
        if not depth or random.random() < 0.2:
            return Given(random.randrange(3))
        function = FUNCTIONS[random.choice(["+", "ceil", "law", "pi"])]
        return Call(function.name, tuple(grow(depth - 1) for _ in range(function.arity)))

    for _ in range(200):
        (tree,) = trees(grow(3), COAT)
        assert all(box.width / 2 < box.x < tree.width - box.width / 2 and box.y < tree.height for box in tree.boxes)
        for one, other in combinations(tree.boxes, 2):
            assert one.y != other.y or abs(one.x - other.x) > (one.width + other.width) / 2

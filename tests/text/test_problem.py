import pytest

from workings.text import read


@pytest.mark.parametrize(
    "ways",
    [
        [
            "Ann has 25 pens and buys 12 more. How many pens has she?",
            "3. Ann has twenty-five pens and buys a dozen more .  How many\r\npens has she ?",
            "<p>Ann has <b>25</b>&nbsp;pens and buys **12** more.&#32;\x1b[32mHow many pens has she?\x1b[0m</p>",
            "Q7: ANN HAS ２５ PENS AND BUYS 12 MORE. HOW MANY PENS HAS SHE",
            "(4) Ann\u00a0has $25$ pens and buys twelve more.How many pens has she?",
        ],
        [
            "A $1,200 sofa is sold for 3/4 of that. What is the price?",
            "Problem 2. A 1200 dollars sofa is sold for ¾ of that. What is the price?",
            r"A \$1200 sofa is sold for $\frac{3}{4}$ of that. What is the price?",
            "A $ 1200 sofa is sold for three quarters of that. What is the price?",
        ],
        [
            "Jo is twice as old as Al, who is in 3rd grade. Find 20% of it.",
            "Jo is 2 times as old as Al, who is in third grade. Find twenty percent of it",
        ],
        [
            "一条路长15000米，修了它的(1/3)，又修了20%，还剩多少米？",
            "1、一条路长1.5万米，修了它的三分之一，\n又修了百分之二十，还剩多少米。",
            "例2 1条 路 长 １５０００ 米,修了它的1/3,又修了２０％,还剩多少米",
        ],
    ],
)
def test_ways_of_writing_a_problem_read_the_same(ways):
    assert len({(problem.masked, tuple(problem.values)) for problem in map(read, ways)}) == 1


@pytest.mark.parametrize(
    ("text", "values"), [("3.5 kg and 2 kg?", [3.5, 2]), ("3、4和6的最小公倍数是几?", [3, 4, 6]), ("3. 5 cats?", [5])]
)
def test_a_leading_quantity_is_not_an_exercise_number(text, values):
    assert read(text).values == values


@pytest.mark.parametrize(
    ("text", "n_questions"),
    [
        ("Tom has 3 cats.", 0),
        ("小明有3只猫。", 0),
        ("They find 3 shells.", 0),
        ("The sum of 3 and 4 =", 1),
        ("whats 75% of 280", 1),
        ("What do you get if you increase 20 by 40%", 1),
        ("Tom has 3 cats and gets 2, so he has ___ cats.", 1),
        ("小明有3只猫，又买2只，共有（ ）只。", 1),
        ("A side is 3 cm. Find the area.", 1),
        ("Mr. Li forgot how many of his 3 cats left. How many remain? Give your answer in words.", 1),
        ("He has 3 cats and 2 dogs. How many pets? How many legs?", 2),
    ],
)
def test_questions(text, n_questions):
    assert len(read(text).questions) == n_questions


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("Al has 3 red apples. How many more red apples does he need?", ["red apples"]),
        ("A pen is $3. How much do 4 cost?", ["$"]),
        ("A pen is 30 cents and Al has $2. How much money is left?", [None]),
        ("Al walks 3 km in 2 hours. How far does he walk in 5 hours?", ["km"]),
        ("Al walks 3 km in 2 hours. How long does it take to walk 9 km?", ["hours"]),
        ("Al walks 3 km in 2 hours. What is his speed?", ["km/hour"]),
        ("A rug is 3 m by 2 m. Find its area.", ["square m"]),
        ("3 of 4 are red. What percentage are red?", ["%"]),
        ("What is 20 percent of 40?", [None]),
        ("What is 20% of 40?", [None]),
        ("Of 9 pupils 4 are boys. How many boys and how many girls are there?", ["boys", "girls"]),
        ("Of 30 pupils, how many are girls if the percentage of girls is 40%?", [None]),
        ("Find the interest if the interest rate is 5% and the principal is $200.", ["$"]),
        ("A $40 coat is 25% off. What is the price after the percent discount?", ["$"]),
        ("Al earns $8 on $200. What is the annual interest rate?", ["%"]),
        ("Of 40 pupils 10 are girls. What percent are girls and how many boys are there?", ["%", "boys"]),
        ("A rug is 8 cm by 5 cm. Find its area. Find its perimeter.", ["square cm", "cm"]),
        ("A rug is 8 cm by 5 cm. Find its area and its perimeter.", ["square cm", "cm"]),
        ("A rug is 8 cm long. If the area is 40 cm², what is the width?", ["cm"]),
        ("A car goes 90 km in 2 hours. What is its speed in km/h?", ["km/h"]),
        ("A car goes 300 km at 60 km/h and stops for 20 minutes. How long does it take?", [None]),
        ("Rice is $2 for 1 kg. What is the price of a bag that weighs 3 kg?", ["$"]),
        ("Ann is 12. In 6 months how old will she be?", [None]),
        ("Bo has $8 and Al has half of what Bo has. How much money has Al?", ["$"]),
        ("存入1000元，年利率3%，按此利率一年得多少元利息？", ["元"]),
        ("盐20克，水80克，含盐率是多少，盐水多少克？", ["%", "克"]),
        ("长方形面积是40平方厘米，长8厘米，宽是多少？", ["厘米"]),
        ("长8米，宽5米，周长和面积各是多少？", ["米", "平方米"]),
        ("小明有几个苹果，吃了3个，还剩5个，原来有几个？", ["个"]),
        ("有30人，到了27人，出勤率是多少？", ["%"]),
        ("3小时做30个，工作效率是多少？", [None]),
        ("每本3元，买4本要多少钱？", ["元"]),
        ("长3米宽2米，面积是多少平方米？", ["平方米"]),
        ("17个苹果，每盘5个，可以放几盘，还剩几个？", ["盘", "个"]),
    ],
)
def test_asked_units(text, units):
    assert list(read(text).asked_units) == units


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Beth ran 19 seconds. Abigail came 2 seconds behind. What was Abigail's time?", "en"),
        ("Tom有3个apple，吃了1个，还剩几个？", "zh"),
        ("3 + 4 =", "en"),
        ("Marie a 5 pommes. Elle en donne 2. Combien en reste-t-il ?", None),
        ("Juan tiene 5 manzanas y come 2. ¿Cuántas quedan?", None),
        ("Tom hat 5 Äpfel und isst 2. Wie viele hat er noch?", None),
        ("У Маши 5 яблок. Сколько осталось?", None),
        ("りんごが5個あります。2個食べました。残りは何個ですか。", None),
    ],
)
def test_language(text, language):
    assert read(text).language == language

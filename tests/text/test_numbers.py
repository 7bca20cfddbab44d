from fractions import Fraction
from random import Random

import cn2an
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workings.text import MARK, read

ENGLISH = {
    "nine hundred and four hundred": "900 400", "two thousand and five thousand": "2000 5000",
    "one thousand, two hundred": "1200", "twenty five-dollar bills": "20 5", "two million five thousand": "2005000",
    "1,200": "1200", "1,234,567.5": "1234567.5", ".5": "1/2", "$3.50": "3.5", "25%": "1/4", "25 percent": "1/4",
    "3/4": "3/4", "1 1/2": "3/2", "½": "1/2", "1½": "3/2", "2 ¾": "11/4", "(2/5)": "2/5", "3.6×10^6": "3600000",
    "3.6 x 10^-2": "0.036", "3.6×10⁶": "3600000", "2e3": "2000", "-7": "-7", "−7": "-7", "negative seven": "-7",
    "twenty-five": "25", "Twenty five": "25", "twenty-\nfive": "25", "one hundred and five": "105",
    "a hundred": "100", "two thousand three hundred": "2300", "five thousand": "5000",
    "two hundred thousand": "200000", "1.5 million": "1500000", "three point five": "3.5", "a dozen": "12",
    "two dozen": "24", "3 dozen": "36", "half a dozen": "6", "half": "1/2", "twice": "2", "two thirds": "2/3",
    "three-quarters": "3/4", "one third": "1/3", "two and a half": "5/2", "33 1/3%": "1/3", "１２": "12",
    "３．５": "3.5", r"\frac{3}{4}": "3/4", r"$\dfrac{3}{4}$": "3/4", r"$1\frac{1}{2}$": "3/2", r"\frac12": "1/2",
    r"$25\%$": "1/4", "$5$": "5", "12/3/2": "12 3 2", "3/0": "3 0", "10-15": "10 15", "7 - 5": "7 5",
    "1,2,3": "1 2 3", "5 and 5": "5 5", "$5 or $6": "5 6", "3 quarters and 2 dimes": "3 2", "1 000 000": "1000000",
    "12 500": "12500", "120 150 180": "120 150 180", "2,5 kg": "2.5", "50¢": "50", "2-1/2 cups": "5/2",
    "an hour and a half": "3/2", "25/18": "25/18", "R1": "", "3rd grade": "", "a third friend": "", "20th": "20",
    "4 cm²": "4", "five ten": "5 10", "time and a half": "3/2", "is halved": "1/2",
}  # fmt: skip
CHINESE = {
    "一亿二千万": "120000000",
    "两米五": "2.5", "1万2": "12000", "四小袋": "4", "3个半圆": "3", "25/4米": "25/4", "912/19的商": "912 19",
    "两个": "2", "三分之一": "1/3", "百分之二十": "1/5", "百分之12.5": "1/8", "八折": "0.8", "八五折": "0.85",
    "7.5折": "0.75", "三成": "0.3", "二成五": "0.25", "1.5万": "15000", "1.5万元": "15000", "3千米": "3",
    "三千米": "3", "两千元": "2000", "一百零五个": "105", "二十五": "25", "十五人": "15", "十个": "10",
    "一万五千元": "15000", "三万元": "30000", "二十万": "200000", "三点五米": "3.5", "一半": "1/2", "半小时": "1/2",
    "两个半小时": "5/2", "一又二分之一": "3/2", "1(5/6)吨": "11/6", "３０％": "0.3", "零下5度": "-5",
    "120，150，180": "120 150 180", "120,150": "120 150", "1,200元": "1200", "5。3个": "5 3", "1万5千": "15000",
    "五(2)班": "", "五（2）班": "", "三年级": "", "3年级": "", "星期三": "", "第二天": "", "第8页": "8", "一共": "",
    "三角形": "", "1亿2000万": "120000000", "两三天": "", "零件": "", "千克": "", "百货": "", "上半年": "",
    "半径": "", "四川": "", "周长": "", "高三米": "3", "高五十米": "50",
}  # fmt: skip


@pytest.mark.parametrize(("written", "values"), ENGLISH.items())
def test_english_numbers(written, values):
    assert read(f"The shop has {written} of them.").values == [Fraction(value) for value in values.split()]


@pytest.mark.parametrize(("written", "values"), CHINESE.items())
def test_chinese_numbers(written, values):
    assert read(f"商店里面有{written}，请回答。").values == [Fraction(value) for value in values.split()]


def test_a_scale_that_the_question_counts_in_is_a_unit():
    assert read("去年收入3万元，今年多1.5万元，今年收入多少万元？").values == [3, Fraction(3, 2)]
    assert read("产值1.2亿元，成本3000万元，利润多少万元？").values == [12000, 3000]
    assert read("She has 3 dozen eggs and buys 2 dozen. How many dozen has she?").values == [3, 2]


def test_numerals_in_characters_read_back():
    random = Random(0)
    for _ in range(500):
        value = random.randint(1, 10 ** random.randint(1, 6)) * random.choice([1, 100, 10_000])
        assert read(f"仓库里有{cn2an.an2cn(value)}个零件").values == [value]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*ENGLISH, *CHINESE, *" .,/^$\\{}()-?İ\ud800", MARK])) | st.lists(st.characters()))
def test_any_text_reads_with_one_mark_for_each_quantity(pieces):
    problem = read("".join(pieces))
    assert problem.masked.count(MARK) == len(problem.quantities)
    bounds = [bound for quantity in problem.quantities for bound in (quantity.start, quantity.end)]
    assert bounds == sorted(bounds)

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

import workings
from workings import InputError
from workings.worksheets import read_sheet


@pytest.fixture
def document():
    return docx.Document()


@pytest.fixture
def read(document, tmp_path):
    def saved(column=None):
        document.save(tmp_path / "a.docx")
        return read_sheet(tmp_path / "a.docx", column)

    return saved


def add_xml(document, content):
    document.element.body.insert(-1, parse_xml(f"<w:p {nsdecls('w', 'm', 'wp')}>{content}</w:p>"))


def add_table(document, rows):
    for row, texts in zip(document.add_table(len(rows), len(rows[0])).rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def math(kind, **parts):
    inside = "".join(f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in parts.items())
    return f"<m:oMath><m:{kind}>{inside}</m:{kind}></m:oMath>"


def field(*codes):
    return "".join(f"<w:r><w:instrText>{code}</w:instrText></w:r>" for code in codes)


def test_automatic_numbers_open_exercises_and_parts_stay_with_theirs(document, read):
    document.add_heading("Week 3", 0)
    document.add_paragraph("Al has 3 cats", "List Number")
    document.add_paragraph("and gets 2. How many now?")
    document.add_paragraph("Bo has 4 dogs.", "List Number")
    document.add_paragraph("How many legs have they?", "List Bullet")
    document.add_paragraph("If 1 leaves, how many stay?", "List Bullet")
    document.add_paragraph("Cy has 5 hens.", "List Number")
    document.add_paragraph("12 + 7 =", "List Number")
    sheet = read()
    assert (sheet.title, sheet.columns, sheet.total) == ("Week 3", ["No.", "Question"], 4)
    assert [exercise.cells for exercise in sheet.exercises] == [
        ("1", "Al has 3 cats\nand gets 2. How many now?"),
        ("2", "Bo has 4 dogs.\nHow many legs have they?\nIf 1 leaves, how many stay?"),
        ("3", "Cy has 5 hens."),
        ("4", "12 + 7 ="),
    ]


def test_lists_count_restart_and_nest_as_in_word(document, read):
    kinds = enumerate(["chineseCounting", "decimal", "lowerLetter"])
    levels = "".join(f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{kind}"/></w:lvl>' for depth, kind in kinds)
    restart = '<w:lvlOverride w:ilvl="1"><w:startOverride w:val="7"/></w:lvlOverride>'
    definitions = [f'<w:abstractNum {nsdecls("w")} w:abstractNumId="90">{levels}</w:abstractNum>']
    for use, override in ((91, ""), (92, restart)):
        definitions.append(f'<w:num {nsdecls("w")} w:numId="{use}"><w:abstractNumId w:val="90"/>{override}</w:num>')
    document.part.numbering_part.element.extend(map(parse_xml, definitions))
    items = [(91, 0, "计算"), (91, 1, "1+1="), (91, 1, "有3只猫。"), (91, 2, "共几条腿？"), (91, 2, "共几只眼？")]
    for use, depth, text in [*items, (91, 0, "口算"), (91, 1, "2+2="), (92, 1, "3+3="), (92, 1, "4+4=")]:
        listed = f'<w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{use}"/></w:numPr></w:pPr>'
        add_xml(document, listed + run(text))
    assert [exercise.cells for exercise in read().exercises] == [
        (None, "一、计算"),
        ("1", "1+1="),
        ("2", "有3只猫。\n(a) 共几条腿？\n(b) 共几只眼？"),
        (None, "二、口算"),
        ("1", "2+2="),
        ("7", "3+3="),
        ("8", "4+4="),
    ]


UP, DOWN = (f'<w:vertAlign w:val="{where}script"/>' for where in ("super", "sub"))


@pytest.mark.parametrize(
    ("content", "value"),
    [
        (run("6 ÷ ") + math("f", num="1", den="2"), 12),
        (run("2") + math("f", num="1", den="2") + run(" × 2"), 5),
        (math("f", num="1+5", den="4-1"), 2),
        (math("sSup", e="2", sup="1+2") + run(" + 1"), 9),
        (math("rad", deg="", e="9") + run(" + 1"), 4),
        (math("d", e="1+2") + run(" × 3"), 9),
        (run("2") + run("1", UP) + run("0", UP) + run(" + 1"), 1025),
        (run("1", UP) + run("/") + run("2", DOWN) + run(" × 8"), 4),
        (run("3 ") + '<w:r><w:sym w:font="Symbol" w:char="F0B4"/></w:r>' + run(" 4"), 12),
        (field(r"eq \f(1,4)") + run(" × 8"), 2),
        (f"<w:del>{run('9')}</w:del><w:ins>{run('1')}</w:ins>" + run(" + 1") + run("7", "<w:vanish/>"), 2),
    ],
)
def test_typeset_mathematics_keeps_its_value(document, read, content, value):
    add_xml(document, content + run(" ="))
    (exercise,) = read().exercises
    assert (exercise.fault, workings.solve(exercise.text).answers[0].value) == (None, value)


@pytest.mark.parametrize(
    "content",
    [
        math("nary", sub="1", sup="3", e="k"),
        "<w:r><w:object/></w:r>",
        "<w:r><w:drawing><wp:inline/></w:drawing></w:r>",
        field("eq ", r"\f(1,", "4)"),
    ],
)
def test_what_cannot_be_read_marks_its_exercise(document, read, content):
    add_xml(document, run("1. 2 + 3 ") + content + run(" ="))
    document.add_paragraph("2. 12 + 7 =")
    assert [bool(exercise.fault) for exercise in read().exercises] == [True, False]


def test_a_text_box_is_read(document, read):
    box = f"<w:txbxContent><w:p>{run('3 × 4 =')}</w:p></w:txbxContent>"
    add_xml(document, run("12 + 7 =") + f"<w:r><w:drawing><wp:anchor>{box}</wp:anchor></w:drawing></w:r>")
    assert [exercise.text for exercise in read().exercises] == ["12 + 7 =", "3 × 4 ="]


def test_a_table_with_a_header_keeps_its_columns(document, read):
    add_table(document, [["题号", "题目", "分值"], ["7", "12 + 7 =", "5"]])
    document.add_paragraph("3 × 4 =")
    sheet = read()
    assert sheet.columns == ["题号", "题目", "分值"]
    assert [(row.text, row.cells[2]) for row in sheet.exercises] == [("12 + 7 =", "5"), ("3 × 4 =", None)]
    with pytest.raises(InputError, match="No table"):
        read("Aufgabe")


def test_a_table_may_lay_out_problems_or_hold_the_figures_of_one(document, read):
    add_table(document, [["1.", "12 + 7 =", "2.", "3 × 4 ="]])
    document.add_paragraph("3. The table shows the prices of 2 toys.")
    add_table(document, [["Ball", "Kite"], ["$3", "$5"]])
    document.add_paragraph("What do 4 balls cost?")
    first, second, third = read().exercises
    assert [first[:3], second[:3]] == [("1", "12 + 7 =", None), ("2", "3 × 4 =", None)]
    assert "table" in third.fault and third.text.endswith("$5\nWhat do 4 balls cost?")

import io
import json
import zipfile

import pytest

from workings import InputError
from workings.worksheets import TooLarge, read_sheet

SUMS = ["12 + 7 =", "3 × 4 ="]
OBJECTS = [{"Question": SUMS[0], "level": 1}, {"level": [2], "question": SUMS[1]}]


def archive(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, data in members.items():
            file.writestr(name, data)
    return content.getvalue()


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "no-suffix"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(SUMS),
        json.dumps(OBJECTS, indent=2),
        json.dumps({"title": "Sums", "problems": OBJECTS}),
        json.dumps({"problems": SUMS}, indent=2),
        "\n\n".join(map(json.dumps, OBJECTS)),
    ],
)
def test_json_in_any_layout(sheet_of, name, content):
    sheet = sheet_of(name, content)
    assert ([exercise.text for exercise in sheet.exercises], sheet.total) == (SUMS, 2)


def test_json_keys_become_columns(sheet_of):
    sheet = sheet_of("a.json", json.dumps([*OBJECTS, {"question": "1+1", "a": 1, "A": 2}]))
    assert sheet.columns == ["Question", "level", "a", "A"]
    assert [row.cells[1:] for row in sheet.exercises] == [(1, None, None), ([2], None, None), (None, 1, 2)]


def test_bad_json_lines_are_marked(sheet_of):
    deep = '{"text": "1+1", "a": ' + "[" * 60 + "]" * 60 + "}"
    lines = ["{oops", '{"id": "k", "text": 5}', "[1]", deep, '{"text": "1+1", "question": "?"}']
    rows = list(sheet_of("a.jsonl", "\n".join(lines)).exercises)
    assert [row.id for row in rows] == [1, "k", 3, 4, 5]
    for row, cause in zip(rows, ["not valid JSON", "not a string", "not a JSON object", "nested"], strict=False):
        assert cause in row.fault
    assert rows[0].cells[1] == "{oops" and rows[4][1:3] == ("1+1", None)


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("no-suffix", "id;Question\n1;12 + 7 =\n2;3 × 4 =", SUMS),
        ("no-suffix", 'question\n"12 + 7 ="\n3 × 4 =', SUMS),
        ("unicode-text.txt", "id\tQuestion\n1\t12 + 7 =\n2\t3 × 4 =", SUMS),
        ("no-suffix", "12 + 7 =\n3 × 4 =", SUMS),
        ("no-suffix", "[12 + 7] × 2 =", ["[12 + 7] × 2 ="]),
        (
            "no-suffix",
            "Problems\n1. Al has 3 cats\nand gets 2. How many?",
            ["Problems", "1. Al has 3 cats\nand gets 2. How many?"],
        ),
    ],
)
def test_the_format_is_told_from_the_content(sheet_of, name, content, texts):
    assert [exercise.text for exercise in sheet_of(name, content).exercises] == texts


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "\n", "no problems"),
        ("a.csv", "id,Question\n,\n", "no problems"),
        ("a.json", "[]", "no problems"),
        ("a.json", '[\n"1+1",\n oops]', "not valid JSON.*line 3"),
        ("a.json", '// exported\n["1+1"]', "not valid JSON.*line 1"),
        ("a.json", '[{"sum": "1+1"}]', "A 'sum'"),
        ("a.csv", "Question" + ",x" * 1000, "more than 1,000 columns"),
        ("a.xlsx", "Question\n1+1", "damaged"),
        ("a.xlsx", archive({"xl/workbook.xml": "<"}), "damaged"),
        ("a.docx", archive({"word/document.xml": "<"})[:-9], "damaged"),
        ("a.ods", archive({"content.xml": ""}), "not an .xlsx or .docx"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old Office format"),
        ("a.pdf", "%PDF-1.7", "PDF"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_an_unusable_file_is_refused_with_its_cause(sheet_of, name, content, cause):
    with pytest.raises(InputError, match=cause):
        sheet_of(name, content)


@pytest.mark.parametrize("member", ["xl/sharedStrings.xml", "word/document.xml"])
def test_an_archive_is_measured_before_it_is_unpacked(tmp_path, member):
    (tmp_path / "a").write_bytes(archive({member: " " * 2_000_000}))
    with pytest.raises(TooLarge, match="more than 1 MB"):
        read_sheet(tmp_path / "a", max_unpacked_bytes=1_000_000)

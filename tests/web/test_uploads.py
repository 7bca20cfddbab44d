import io
import json

import openpyxl
import pytest

from workings.web.uploads import safe_name

SHEET = (
    "Name;题目\n"
    "Ann;小明有27个苹果，吃了6个，还剩多少个？\n"
    "Bo;Ann has 9 pens and maybe loses 2. How many are left?\n"
    "<q>Cy;12 + 7 =\n"
).encode("gbk")


def upload(client, name="quiz.csv", content=SHEET, **fields):
    return client.post("/api/worksheet", files={"file": (name, content)}, data=fields)


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.fixture(autouse=True)
def nothing_is_left_behind(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    yield
    assert list(tmp_path.iterdir()) == []


def test_the_key_is_a_workbook_by_default(client):
    response = upload(client, "五(2)班.csv")
    rows = list(openpyxl.load_workbook(io.BytesIO(response.content)).active.values)
    assert [(row[0], row[rows[0].index("value")]) for row in rows[1:]] == [("Ann", 21), ("Bo", None), ("<q>Cy", 19)]
    assert json.loads(response.headers["Workings-Summary"]) == {"counts": {"solved": 2, "refused": 1}, "notes": ""}
    assert response.headers["Content-Disposition"] == (
        "attachment; filename=\"key.xlsx\"; filename*=UTF-8''%E4%BA%94%282%29%E7%8F%AD-key.xlsx"
    )


def test_other_formats_and_guesses(client):
    lines = upload(client, format="jsonl", guess="true").text.splitlines()
    assert [json.loads(line)["answers"][0]["value"] for line in lines] == [21, 7, 19]
    printable = upload(client, format="html").text
    assert ("27 − 6 = 21" in printable, "<q>" in printable) == (True, False)
    assert upload(client, format="exe").status_code == 422


def test_doubt_about_the_column_is_settled_by_its_field(client):
    content = workbook([["Question", "Problem"], ["1 + 1 =", "2 + 2 ="]])
    refused = upload(client, "two.xlsx", content)
    assert (refused.status_code, "Give the column field" in refused.json()["detail"]) == (422, True)
    assert upload(client, "two.xlsx", content, column="Problem", format="jsonl").json()["answers"][0]["value"] == 4


@pytest.mark.parametrize("content", [b"", b"%PDF-1.7", b"PK\x03\x04 cut short"])
def test_an_unreadable_file_is_named_without_the_servers_folder(client, content, tmp_path):
    response = upload(client, "quiz.xlsx", content)
    assert response.status_code == 422
    assert "quiz.xlsx" in response.text
    assert str(tmp_path) not in response.text


def test_limits_are_checked_before_anything_is_solved(serve, proposer):
    with serve(rows=2, unpacked_bytes=40_000) as client:
        many_rows = upload(client)
        packed = upload(client, "big.xlsx", workbook([["Question", "Note"], ["1" * 30_000, "2" * 30_000]]))
        long_cells = upload(client, content=b"Question\n" + b"1 + " * 11_000)
    assert [response.status_code for response in (many_rows, packed, long_cells)] == [413, 413, 413]
    assert ("limit of 2." in many_rows.text, proposer.batches) == (True, [])


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("../../term 1.CSV", "term 1.CSV"),
        ("C:\\Users\\me\\quiz.xlsx", "quiz.xlsx"),
        ('a"b\r\nc;\0.txt', "a_b__c__.txt"),
        ("..", "worksheet"),
        (None, "worksheet"),
        ("题" * 300 + ".docx", "题" * 50 + ".docx"),
    ],
)
def test_safe_name(sent, kept):
    assert safe_name(sent) == kept

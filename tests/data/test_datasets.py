import hashlib
import json
import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from workings import InputError
from workings.data import registry
from workings.data.accuracy import is_right
from workings.data.align import align
from workings.data.audit import audit, stats
from workings.data.readers import READERS, records_in
from workings.data.rows import Row, read_answers, read_rows, with_validation, write_rows
from workings.data.twins import TwinIndex
from workings.program import evaluate, infix, parse
from workings.text import read

GOOD = Row("1", "Al has 27 pens and loses 6. How many are left?", "x = 27 - 6", (21,))


@pytest.mark.parametrize(
    ("written", "values"),
    [("10%", (0.1,)), ("((4)/(8))", (0.5,)), ("7((1)/(4))", (7.25,)), ("2(1/2)", (2.5,)), (" 1,200", (1200,)),
     ("4; -5", (4, -5)), ([1, "1/2"], (1, 0.5)), (1e-7, (1e-7,)), ("(B)", None)],
)  # fmt: skip
def test_answers_as_datasets_write_them(written, values):
    assert read_answers(written) == values


@pytest.mark.parametrize(
    ("text", "equation", "answer", "program"),
    [
        ("Al has 5 cats and 5 dogs. How many pets?", "x=5+5", 10, "n1 + n2"),
        ("一根绳长12米，用去(1/3)，还剩多少米？", "x=12*(1-(1/3))", 8, "n2 * (1 - n3)"),
        ("Al eats half of 80 nuts. How many is that?", "80/2", 40, "n1 * n2"),
        ("Al eats 3/4 of 80 nuts. How many is that?", "80/4*3", 60, "n1 * n2"),
        ("A $70 coat is 20% off. What is the price?", "70*.8", 56, "n1 * (1 - n2)"),
        ("What is 30% of 70?", "70*30*.01", 21, "n1 * n2"),
        ("Al has 3 dozen eggs and uses 5. How many are left?", "3*12-5", 31, "n1 - n2"),
        ("Al hits 14 of 70. What percent is that?", "14/70*100", 20, "n1 / n2"),
        ("Mix 30% and 80% for 40 g of 45%. How much of the first?", "30m+80n=40*45; m+n=40; find(m)", 28,
         "n1 * x + n2 * y = n3 * n4; x + y = n3; find(x)"),
    ],
)  # fmt: skip
def test_equations_are_tied_to_the_text(text, equation, answer, program):
    assert infix(align(Row("", text, equation, (answer,)), read(text))) == program


def test_scoring_follows_the_dataset_s_conventions():
    system = evaluate(parse("x + y = 5; x - y = 1; find(y)"))
    assert is_right(system, [2]) and is_right(system, [2, 3]) and not is_right(system, [3])
    ratio = evaluate(parse("3 / 5"))
    assert is_right(ratio, [60], read("What percent is 3 of 5?")) and not is_right(ratio, [60])


def test_gsm8k_steps_refer_to_earlier_results():
    record = {"question": "?", "answer": "So <<48/2=24>>24, then <<48+24=72>>72.\n#### 72"}
    (row,) = READERS["gsm8k"]("gsm8k", {"train": [], "test": [record]})["test"]
    assert (row.equation, row.answers) == ("48 / 2; 48 + r1", (72,))


@pytest.mark.parametrize(("answer", "equation"), [(15, "floor(248/16)"), (16, "ceil(248/16)"), (8, "mod(248, 16)")])
def test_asdiv_remainders(answer, equation):
    record = {"@ID": "a", "Body": "", "Question": "", "Formula": "248/16=15 r8", "Answer": f"{answer} (boxes)"}
    assert READERS["asdiv"]("asdiv-a", {"test": [record]})["test"][0].equation == equation


@pytest.mark.parametrize("content", ['[{"a": 1}, {"a": 2}]', '{"a": 1}\n{"a": 2}\n', '{\n"a": 1\n}{\n"a": 2\n}'])
def test_records_in_any_json_layout(tmp_path, content):
    (tmp_path / "file").write_text(content)
    assert list(records_in(tmp_path / "file")) == [{"a": 1}, {"a": 2}]


def test_audit_finds_each_fault_and_overlap():
    renumbered = Row("4", "Al has 9 pens and loses 4. How many are left?", "9 - 4 + 17", (22,))
    parts = {
        "train": [GOOD, Row("2", "3 and 4?", "3 +", (7,)), Row("3", "3 and 4?", "3 * 4", (7,))],
        "test": [GOOD, renumbered],
    }
    report = audit(parts)
    faults = [(fault["id"], fault["fault"]) for fault in report["faults"]]
    assert faults == [("2", "unparsable"), ("3", "disagrees"), ("4", "unrepresentable")]
    assert report["overlap"] == [{"part": "test", "occurs_in": "train", "same_text": 1, "same_when_masked": 2}]
    assert [(part["rows"], part["with_program"]) for part in stats(parts)] == [(3, 1), (2, 2)]


@pytest.mark.parametrize(
    ("text", "answer", "is_twin"),
    [
        ("Al has 9 pens and loses 4. How many are left?", 5, True),
        ("After losing 6 of his 27 pens, how many pens has Al?", 21, True),
        ("A rope of 27 m is cut into lengths of 6 m. Find the waste.", 3, False),
    ],
)
def test_twins(text, answer, is_twin):
    assert TwinIndex([(GOOD, read(GOOD.text))]).has_twin(Row("", text, None, (answer,)), read(text)) == is_twin


def test_rows_round_trip(tmp_path):
    rows = [GOOD, Row("2", "还剩\u2028几个？", None, (), "mine", 0.5)]
    write_rows(tmp_path / "rows.jsonl", rows)
    assert read_rows(tmp_path / "rows.jsonl") == rows


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"answer": 1}', 'no "text"'),
        ('{"text": "a"}', 'no "answer"'),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    (tmp_path / "rows.jsonl").write_text('{"Text": "a", "Answer": 1}\n\n' + line)
    with pytest.raises(InputError, match=f"Line 3 .*{cause}"):
        read_rows(tmp_path / "rows.jsonl")


def test_held_out_validation_shares_no_text_with_training():
    parts = with_validation({"train": [Row(str(index), f"text {index % 30}", None, ()) for index in range(60)]})
    assert (len(parts["train"]), len(parts["valid"])) == (54, 6)
    assert not {row.text for row in parts["train"]} & {row.text for row in parts["valid"]}


@pytest.fixture
def published(tmp_path, monkeypatch):
    """A dataset called `toy`, served on loopback from `tmp_path / "toy"`."""
    content = json.dumps([{"id": 1, "original_text": GOOD.text, "equation": GOOD.equation, "ans": 21}]).encode()
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy" / "a.json").write_bytes(content)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "toy"))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/a.json"
    file = {"name": "a.json", "part": "train", "url": url, "sha256": hashlib.sha256(content).hexdigest()}
    monkeypatch.setitem(registry.DATASETS, "toy", {"reader": "mawps", "files": [file]})
    monkeypatch.setattr(registry.pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.delenv("WORKINGS_DATA", raising=False)
    yield tmp_path / "toy" / "a.json"
    server.shutdown()
    server.server_close()


def test_a_dataset_is_downloaded_once(published):
    assert not registry.is_fetched("toy")
    first = registry.load("toy")
    published.unlink()
    assert registry.load("toy") == first == {"train": [Row("1", GOOD.text, GOOD.equation, (21,), "toy")]}


def test_a_changed_file_is_refused(published, tmp_path, monkeypatch):
    published.write_text("[]")
    with pytest.raises(InputError, match="Could not download"):
        registry.load("toy")
    monkeypatch.setenv("WORKINGS_DATA", str(tmp_path))
    with pytest.raises(InputError, match="SHA-256"):
        registry.load("toy")


PUBLISHED_SIZES = {
    "math23k": [21162, 1000, 1000], "mawps-s": [1589, 199, 199], "svamp": [800, 100, 100], "asdiv-a": [974, 122, 122],
    "gsm8k": [6973, 500, 1319], "draw1k": [600, 200, 200], "alg514": [411, 51, 52], "hmwp": [4392, 549, 550],
    "dolphin18k": [3728], "mawps": [2373], "paramawps": [3255], "ape210k": [5000], "asp6.6k": [5332, 1334],
    "math23k-f": [1000],
}  # fmt: skip


@pytest.mark.skipif("WORKINGS_DATA" not in os.environ, reason="needs the public datasets in WORKINGS_DATA")
@pytest.mark.parametrize("name", registry.DATASETS)
def test_public_datasets_lose_no_row(name):
    assert [len(rows) for rows in registry.load(name).values()] == PUBLISHED_SIZES[name]

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from workings import solve
from workings.marking import check

APPLES = "Ann has 27 apples and gives 6 to Tom. How many apples are left?"
DOUBTFUL = APPLES.replace("gives", "maybe gives")
JSON = {"Content-Type": "application/json"}


def test_solve_gives_the_commands_object(client, command):
    _, printed, _ = command("solve", "计算：3/4 + 1/2", "--json")
    assert client.post("/api/solve", json={"text": "计算：3/4 + 1/2"}).text == printed


@pytest.mark.parametrize(
    ("text", "guess", "status"),
    [(APPLES, False, "solved"), (DOUBTFUL, False, "refused"), (DOUBTFUL, True, "guess"), ("", False, "refused")],
)
def test_solve(client, solver, text, guess, status):
    reply = client.post("/api/solve", json={"text": text, "guess": guess, "id": 7}).json()
    assert reply == solve(text, guess=guess, model=solver).to_dict() | {"id": 7, "status": status}


def test_32_clients_each_get_their_own_answer(client):
    def ask(count):
        return client.post("/api/solve", json={"text": APPLES.replace("27", str(count))}).json()["answers"][0]["value"]

    with ThreadPoolExecutor(32) as clients:
        assert list(clients.map(ask, range(10, 74))) == list(range(4, 68))


def test_batch(client, solver):
    texts = [APPLES, "", DOUBTFUL, *(f"{n} + 1 =" for n in range(40))]
    reply = client.post("/api/batch", json={"texts": texts, "guess": True}).json()
    assert reply == {"solutions": [solve(text, guess=True, model=solver).to_dict() for text in texts]}
    assert client.post("/api/batch", json={"texts": []}).json() == {"solutions": []}


@pytest.mark.parametrize(
    ("text", "answer", "given", "verdict"),
    [
        (APPLES, "21 apples", "21 apples", "right"),
        (APPLES, 33, "33", "wrong"),
        ("1 ÷ 100000 =", 1e-5, "0.00001", "right"),
        (DOUBTFUL, "33", "33", "unsure"),
    ],
)
def test_check(client, solver, text, answer, given, verdict):
    reply = client.post("/api/check", json={"text": text, "answer": answer}).json()
    assert reply == check(text, given, model=solver).to_dict() | {"verdict": verdict}


@pytest.mark.parametrize("path", ["/api/solve", "/api/check", "/api/batch", "/page/result"])
def test_a_lone_surrogate(client, path):
    text = "Ann \ud83d" + APPLES[3:]
    response = client.post(path, content=json.dumps({"text": text, "texts": [text], "answer": "\udc00"}), headers=JSON)
    assert response.status_code == 200
    assert "21" in response.content.decode()


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/api/solve", '{"question": "Secret"}', "text: Field required."),
        ("/api/solve", '{"text": ["Secret"]}', "text: Input should be a valid string."),
        ("/api/solve", '{"text": "1", "guess": "Secret"}', "guess: Input should be a valid boolean"),
        ("/api/solve", '{"text": "Secret', "must be a JSON object"),
        ("/api/solve", '["Secret"]', "must be a JSON object"),
        ("/api/solve", "", "must be a JSON object"),
        ("/api/batch", '{"texts": ["Secret", 5]}', "texts[1]: Input should be a valid string."),
        ("/api/check", '{"text": "Secret", "answer": true}', "answer: Input should be a valid string."),
    ],
)
def test_an_invalid_body_is_named_and_not_quoted(client, path, body, cause):
    response = client.post(path, content=body, headers=JSON)
    assert response.status_code == 422
    assert cause in response.json()["detail"]
    assert "Secret" not in response.text


def test_a_forgotten_content_type(client):
    assert "Content-Type: application/json" in client.post("/api/solve", data={"text": "1 + 1"}).json()["detail"]


def test_health(client):
    assert client.get("/health").json().items() >= {"status": "ok", "solver": "stub"}.items()


def test_openapi_describes_the_real_replies(client):
    description = client.get("/openapi.json").json()
    assert set(description["paths"]) == {"/api/solve", "/api/batch", "/api/check", "/api/worksheet", "/health"}
    marked = client.post("/api/check", json={"text": APPLES, "answer": "21"}).json()
    solved = client.post("/api/solve", json={"text": "Work out 2 ÷ 3 to 2 decimal places"}).json()
    real = {"SolutionReply": solved, "MarkReply": marked, "Answer": solved["answers"][0], "Step": solved["steps"][0]}
    for name, reply in real.items():
        assert set(description["components"]["schemas"][name]["properties"]) == set(reply)
    assert [client.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]

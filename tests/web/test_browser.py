"""The page in real Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
APPLES = "Ann has 27 apples and gives 6 to Tom, who is 9. How many apples are left?"


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*OFFLINE, "--disable-gpu"])
        expect.set_options(timeout=20_000)
        yield browser.new_page(locale="en-GB")
        browser.close()


@pytest.fixture
def page(tab, client):
    """Also fails a test in which a script throws, the policy blocks something, or another server is asked."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: "Content Security Policy" in message.text and faults.append(message.text),
        "request": lambda request: str(client.base_url) in request.url or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1100, "height": 800})
    tab.goto(str(client.base_url))
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


def solve(page, text):
    page.get_by_role("textbox", name="Problem", exact=True).fill(text)
    page.keyboard.press("Control+Enter")


def test_solving_and_checking_by_keyboard(page):
    solve(page, APPLES)
    expect(page.locator(".answers")).to_have_text("21 apples")
    expect(page.locator("mark")).to_have_text(["27", "6", "9"])
    expect(page.locator("mark.unused")).to_have_text("9")
    expect(page.locator(".formula")).to_have_text("27−6=21")
    expect(page.get_by_role("img", name="27 apples − 6")).to_be_visible()
    expect(page.locator("#announcement")).to_have_text("Answer 21 apples Confidence 99%")
    for answer, verdict in [("33", "Wrong"), ("21 apples", "Right")]:
        page.get_by_label("Check an answer").fill(answer)
        page.keyboard.press("Enter")
        expect(page.locator(".verdict h3")).to_have_text(verdict)


def test_a_refusal_has_its_guess_one_click_away(page):
    solve(page, APPLES.replace("gives", "maybe gives"))
    expect(page.locator(".refused")).to_contain_text("Not sure enough")
    expect(page.locator(".answers")).to_have_count(0)
    page.get_by_role("button", name="Show the best guess").click()
    expect(page.locator(".guess .answers")).to_have_text("21 apples")
    expect(page.locator("#solution")).to_be_focused()


def test_markup_in_a_problem_or_an_answer_stays_text(page):
    markup = "<q id=planted>x</q>"
    page.locator("#text").fill(APPLES.replace("apples and", f"{markup} apples and"))
    page.locator("#answer").fill(markup)
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text(markup)
    expect(page.locator(".reading")).to_contain_text(markup)
    expect(page.locator("#planted")).to_have_count(0)


def test_an_example_on_a_phone_survives_the_language_switch(page):
    page.set_viewport_size({"width": 340, "height": 600})
    page.get_by_role("button", name="Fractions").click()
    expect(page.locator(".answers")).to_be_in_viewport()
    page.get_by_role("link", name="中文").click()
    expect(page.locator(".outcome h3")).to_have_text("答案")
    expect(page.locator("#text")).to_have_value("3/4 + 5/6 × 2/5 =")
    above, below = (part.bounding_box() for part in page.locator("mfrac").first.locator("mn").all())
    assert above["y"] + above["height"] <= below["y"]
    assert page.evaluate("[document.documentElement.scrollWidth, sessionStorage.length]") == [340, 0]


def test_a_dropped_worksheet_gives_a_key(page):
    page.get_by_label("Answer key as").select_option("jsonl")
    dropped = page.evaluate_handle(
        "text => { const data = new DataTransfer(); data.items.add(new File([text], '练习 1.csv')); return data }",
        "Question\n12 + 7 =\nWhat is love?\n",
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    expect(page.locator("#sheet-status")).to_have_text("练习 1.csv Solved: 1 · Refused: 1")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the answer key").click()
    assert page.locator("#download").get_attribute("download") == "练习 1-key.jsonl"
    assert json.loads(download.value.path().read_text("utf-8").splitlines()[0])["answers"][0]["value"] == 19

    page.locator("#file").set_input_files({"name": "broken.xlsx", "mimeType": "text/plain", "buffer": b"PK\x03\x04"})
    expect(page.locator("#sheet-status .failure")).to_contain_text("broken.xlsx")
    expect(page.locator("#download")).to_be_hidden()


def test_a_server_that_has_stopped(page):
    page.route("**/page/result", lambda route: route.abort(), times=1)
    solve(page, APPLES)
    expect(page.locator("#result")).to_contain_text("The server does not answer")

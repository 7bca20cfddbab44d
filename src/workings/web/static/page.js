// The server renders and escapes every solution. This file only sends forms and puts the replies in place.
const $ = (id) => document.getElementById(id);
const words = JSON.parse(document.body.dataset.words);

async function post(path, options) {
  const headers = { "Accept-Language": document.documentElement.lang, ...options.headers };
  const response = await fetch(path, { ...options, method: "POST", headers });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

function failure(message) {
  return Object.assign(document.createElement("p"), { className: "failure", textContent: message });
}

// fetch throws a TypeError when nothing answers.
const explain = (error) => failure(error instanceof TypeError ? words.offline : error.message);

// One problem

let shown = null;
let solving = new AbortController();

async function show(request) {
  solving.abort();
  const { signal } = (solving = new AbortController());
  shown = request;
  $("result").ariaBusy = "true";
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await post("page/result", { body: JSON.stringify(request), headers, signal });
    $("result").innerHTML = await response.text();
  } catch (error) {
    if (signal.aborted) return;
    $("result").replaceChildren(explain(error));
  }
  $("result").ariaBusy = "false";
  const parts = [...$("result").querySelectorAll("[data-announce], .failure")];
  $("announcement").textContent = parts.map((part) => part.textContent).join(" ");
  const { top } = $("solution").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) $("solution").scrollIntoView();
}

$("solve").addEventListener("submit", (event) => {
  event.preventDefault();
  show({ text: $("text").value });
});

$("check").addEventListener("submit", (event) => {
  event.preventDefault();
  if ($("text").reportValidity()) show({ text: $("text").value, answer: $("answer").value });
});

$("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) $("solve").requestSubmit();
});

$("examples").addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  $("text").value = target.value;
  $("answer").value = "";
  $("solve").requestSubmit();
});

$("result").addEventListener("click", ({ target }) => {
  if (target.id !== "guess") return;
  $("solution").focus({ preventScroll: true }); // the button is about to go
  show({ ...shown, guess: true });
});

// The language switch loads a new page. What was typed crosses over in the tab's storage, to stay out of the URL.

$("language").addEventListener("click", () => {
  sessionStorage.setItem("draft", JSON.stringify({ text: $("text").value, answer: $("answer").value, shown }));
});

function restoreDraft() {
  const draft = JSON.parse(sessionStorage.getItem("draft"));
  if (!draft) return;
  sessionStorage.removeItem("draft");
  $("text").value = draft.text;
  $("answer").value = draft.answer;
  if (draft.shown) show(draft.shown);
}

// A worksheet

let sheet = null;
let uploading = new AbortController();

function setSheetStatus(status, isWorking = false) {
  uploading.abort();
  URL.revokeObjectURL($("download").href);
  $("sheet-status").replaceChildren(status);
  $("working").hidden = !isWorking;
  $("download").hidden = true;
}

async function upload() {
  if (!sheet) return;
  if (sheet.size > Number($("file").dataset.maxBytes)) return setSheetStatus(failure(words.too_large));
  setSheetStatus(words.working.replace("{name}", () => sheet.name), true);
  const { signal } = (uploading = new AbortController());
  const body = new FormData();
  body.set("file", sheet);
  body.set("format", $("format").value);
  body.set("column", $("column").value.trim());
  body.set("guess", $("guesses").checked);
  try {
    const response = await post("api/worksheet", { body, signal });
    const key = await response.blob();
    const { counts, notes } = JSON.parse(response.headers.get("Workings-Summary"));
    const tally = Object.entries(counts).map(([status, count]) => words[status].replace("{count}", count));
    setSheetStatus([sheet.name, tally.join(" · "), notes].join("\n").trim());
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    Object.assign($("download"), { href: URL.createObjectURL(key), download: name, hidden: false });
  } catch (error) {
    if (!signal.aborted) setSheetStatus(explain(error));
  }
}

function choose(files) {
  if (files.length > 1) return setSheetStatus(failure(words.one_file));
  sheet = files[0];
  upload();
}

$("file").addEventListener("change", () => {
  choose($("file").files);
  $("file").value = ""; // so that choosing the same file again, once it is corrected, counts as a change
});
for (const id of ["format", "column", "guesses"]) $(id).addEventListener("change", upload);
$("cancel").addEventListener("click", () => {
  setSheetStatus(words.cancelled);
  $("file").focus();
});

// Anywhere on the page, because a file dropped beside the target would otherwise replace the page.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type !== "drop") return;
    choose(event.dataTransfer.files);
    $("worksheet").scrollIntoView({ block: "nearest" });
  });
}

restoreDraft();

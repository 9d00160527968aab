// Edits the grid in place, by letter, click and drag. The same form works without this.
//
// Edits go to the server one at a time, in order. A cell looks pending until the server's own
// version of the page is merged in, by live.js.
const ERASE = "-";
const DETAILS = "...";
// A letter such as D waits this long in case it is the start of D8.
const NEXT_KEY_MS = 700;
// The page is fetched again only after this long with no further edit.
const STILL_TYPING_MS = 120;

const editor = byId("editor");
const letters = [...editor.querySelectorAll("[data-letter]")].map((tool) => tool.value);
const placeOf = (value) => value.split(".", 2).join(".");
const cellAt = (place) => editor.querySelector(`[name=cell][value^="${place}."]`);
const cellOf = ({ target }) => target.closest?.("[name=cell]");

const waiting = [];
const edited = new Set(); // the places whose buttons are out of date
let problems = [];

function send(fields, mark) {
  const places = [fields.cell, fields.to].filter(Boolean).map(placeOf);
  const follows = (place) => edited.has(place) || waiting.some((edit) => edit.places.includes(place));
  waiting.push({ fields, mark, places, followsOwnEdit: !places.length || places.some(follows) });
  markWaiting();
  if (waiting.length === 1) sendAll();
}

function markWaiting() {
  for (const { places, mark } of waiting) {
    for (const place of places) cellAt(place)?.setAttribute("data-pending", mark);
  }
}

async function sendAll() {
  problems = [];
  try {
    for (; waiting.length; waiting.shift()) {
      await sendOne(waiting[0]);
      waiting[0].isSaved = true;
      if (waiting.length === 1) await new Promise((resume) => setTimeout(resume, STILL_TYPING_MS));
      if (waiting.length === 1) await refresh(1);
    }
  } catch ({ status, wasBusy }) {
    waiting.length = 0;
    for (const cell of editor.querySelectorAll("[data-pending]")) delete cell.dataset.pending;
    showHowTapWent(status ?? 0, wasBusy);
    setTimeout(poll, 500);
  }
}

async function sendOne({ fields, places, followsOwnEdit }) {
  if (followsOwnEdit) {
    if (edited.size) await refresh(0);
    for (const name of ["cell", "to"]) {
      if (fields[name]) fields[name] = cellAt(placeOf(fields[name]))?.value ?? fields[name];
    }
  }
  const undo = editor.querySelector("[name=step]");
  const body = new URLSearchParams(places.length ? fields : { step: undo.value });
  body.set("csrfmiddlewaretoken", editor.querySelector("[name=csrfmiddlewaretoken]").value);
  for (const place of places.length ? places : ["undo"]) edited.add(place);
  lastTapped = Date.now();
  const answer = await ask(places.length ? editor.action : undo.formAction, { method: "POST", body });
  say((await answer.json()).messages);
}

async function ask(url, options) {
  const answer = await fetch(url, { ...options, headers: options && { "HX-Request": "true" } });
  const wasBusy = options && answer.headers.has("X-Busy");
  if (!answer.ok || answer.redirected) throw { status: answer.redirected ? 401 : answer.status, wasBusy };
  return answer;
}

// `done` is how many of the waiting edits the fresh page has.
async function refresh(done) {
  const html = await (await ask(location.href)).text();
  lastTapped = Date.now();
  byId("tap-lost").hidden = byId("tap-busy").hidden = true;
  edited.clear();
  waiting.slice(0, done).forEach((edit) => (edit.places = []));
  showFreshPage(html);
  markWaiting();
}

// A refusal or a warning stays in view while the edits that were typed after it go through.
function say(messages) {
  const isPlain = messages.every(({ tone }) => !["error", "warning"].includes(tone));
  if (!isPlain) problems[messages[0].tone === "error" ? "unshift" : "push"](...messages);
  const shown = problems.length ? problems : messages;
  const tone = ["error", "warning"].find((tone) => shown.some((message) => message.tone === tone));
  const says = [...new Set(shown.map(({ says }) => says))].join(" ");
  Object.assign(byId("said"), { className: `hint ${tone ?? ""}`, textContent: says, title: says });
}

// Clicking

editor.addEventListener("submit", (event) => {
  const { name, value } = event.submitter ?? {};
  const [person, , seen, usual] = value?.split(".") ?? [];
  const isNew = !seen && !event.submitter?.dataset.pending;
  const letter = editor.elements.letter.value || (isNew && usual);
  const opensCell = !letter || letter === DETAILS || (person === "0" && letter !== ERASE);
  if (name === "cell" && opensCell && !event.submitter.dataset.pending) return;
  event.preventDefault();
  if (name === "step") send({});
  if (name === "cell" && !opensCell) send({ cell: value, letter }, letter === ERASE ? "" : letter);
});

// Typing

let typed = "";
let typingTimer;

function finishTyping() {
  const letter = typed && (letters.includes(typed) ? typed : letters.find((text) => text.startsWith(typed)));
  const cell = document.activeElement.closest("[name=cell]");
  clearTimeout(typingTimer);
  typed = "";
  if (!letter || !cell) return;
  send({ cell: cell.value, letter }, letter);
  nextTarget(cell.parentElement, STEPS.ArrowRight)?.focus();
}

function type(key) {
  const startingWith = (start) => letters.filter((text) => text.startsWith(start));
  if (!startingWith(typed + key).length) finishTyping();
  const matches = startingWith((typed += key));
  clearTimeout(typingTimer);
  if (!matches.length) say([{ tone: "info", says: `${key} is not a shift. Type ${letters.join(", ")}.` }]);
  if (matches.every((text) => text === typed)) finishTyping();
  else typingTimer = setTimeout(finishTyping, NEXT_KEY_MS);
}

// This runs before schedule.js moves the focus, so that a waiting letter goes in its own cell.
document.addEventListener("keydown", (event) => {
  const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
  const isShortcut = ctrlKey || metaKey || altKey;
  if (cellOf(event) && !isShortcut && /^[\p{L}\d]$/u.test(key)) {
    event.preventDefault();
    return type(key.toUpperCase());
  }
  if (key === "Shift") return;
  if (typed && key === "Enter") event.preventDefault();
  finishTyping();
  if (key === "Escape") stopDragging();
  if (key === "z" && (ctrlKey || metaKey) && !shiftKey) {
    event.preventDefault();
    send({});
  } else if (cellOf(event) && ["Delete", "Backspace"].includes(key)) {
    send({ cell: cellOf(event).value, letter: ERASE }, "");
  }
}, true);

// Dragging. A finger scrolls instead, and moves a shift on the cell's own page.

let dragged;

function stopDragging() {
  dragged = undefined;
  editor.classList.remove("dragging");
}

editor.addEventListener("pointerdown", (event) => {
  finishTyping();
  const hasShift = cellOf(event)?.querySelector("b, ins");
  if (hasShift && event.pointerType === "mouse" && !event.button) dragged = cellOf(event).value;
});
editor.addEventListener("pointerover", (event) => {
  if (dragged && cellOf(event)?.value !== dragged) editor.classList.add("dragging");
});
document.addEventListener("pointerup", (event) => {
  const to = cellOf(event);
  if (dragged && to && placeOf(to.value) !== placeOf(dragged)) {
    send({ cell: dragged, to: to.value }, "…");
    to.focus();
  }
  stopDragging();
});

addEventListener("beforeunload", (event) => {
  finishTyping();
  if (waiting.some((edit) => !edit.isSaved)) event.preventDefault();
});

// Replacing only the rows that changed is much quicker, and leaves live.js nothing to swap.
document.addEventListener("polled", ({ detail: page }) => {
  const { name, value } = document.activeElement;
  const [old, fresh] = [document, page].map((root) => [...root.querySelectorAll("#grid tr")]);
  for (const [index, row] of old.length === fresh.length ? old.entries() : []) {
    if (!row.isEqualNode(fresh[index])) row.replaceWith(document.importNode(fresh[index], true));
  }
  // A cell's button changes with its shifts, so live.js cannot find it again to focus it.
  queueMicrotask(() => {
    if (name === "cell") cellAt(placeOf(value))?.focus({ preventScroll: true });
    if (name === "step") editor.querySelector("[name=step]").focus({ preventScroll: true });
  });
});

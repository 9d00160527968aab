// Keeps a page fresh without moving anything under a thumb. Every page works without it.
//
// A poll fetches the whole page, and what changed is merged in by id:
//   data-swap          replaced as a whole; nothing in it changes anything
//   data-item="..."    replaced in place, at the same height, when that value or a card's words change
//   data-whole         replaced as a whole, keeping what was typed; deaf to taps for a moment
//   data-list="hold"   new items wait behind the pill
//   data-list="append" new items go to the end
//     data-first       goes to the top instead, or behind the pill while the page is being used
//   data-list="quiet"  new items wait for the pill without asking for it
const POLL_MS = 5000;
// A wall display is never touched, and should not fill up with grayed-out cards.
const TIDY_AFTER_IDLE_MS = 10 * 60 * 1000;

const IN_USE_MS = 10 * 1000;
const PUT_OFF_BEFORE_SAYING = 3;

const DEAF_MS = 800;
const DOUBLE_TAP_MS = 700;
const THUMB_PX = 24;
const JUST_CHANGED = "This just changed. Check it again.";

// Swapped too, on every page, so that they follow the user's access and the unit's name.
const FRAME = ["title", ".tabs", "h1", "#fresh", "nav[aria-label=Units]"];

const main = document.querySelector("main");
const byId = (id) => document.getElementById(id);
const itemsOf = (root) => [...root.querySelectorAll("[data-item]")];
// As a page last had them. The answer to a tap has its own, which stay until the card changes.
const wordsOf = new WeakMap(itemsOf(main).map((item) => [item, item.textContent]));
let lastTouched = Date.now();
let lastTapped = 0;
let pollStarted = 0;
let wasOffline = false;
let timesPutOff = 0;

function adopt(element) {
  const copy = document.importNode(element, true);
  queueMicrotask(() => htmx.process(copy));
  wordsOf.set(copy, element.textContent);
  return copy;
}

function replaceInPlace(old, fresh) {
  const copy = adopt(fresh);
  const focused = old.contains(document.activeElement) && document.activeElement;
  // A card may grow if all of it must be seen, such as who still works a shift.
  copy.style["mayGrow" in copy.dataset ? "minHeight" : "height"] = `${old.getBoundingClientRect().height}px`;
  copy.classList.add("pinned");
  replaceKeepingInput([old], [copy]);
  // Not on a button, which should not be pressed before the card is read again.
  if (focused && !copy.contains(document.activeElement)) focusOn(copy);
}

function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

// What the user has opened or typed carries over only to a form that acts on the very same thing.
const subjectOf = (part) => part?.querySelector("[name=seen]")?.value;
const foldOf = (details) => `${details.id || details.querySelector("summary").textContent} ${subjectOf(details)}`;

function gistOf(element) {
  const acts = [...element.querySelectorAll("[name=seen], [name=shown], a, form")];
  const targets = acts.map((act) => act.getAttribute("href") ?? act.getAttribute("action") ?? act.value);
  return [element.textContent, ...targets].join();
}

const within = (parts, selector) => parts.flatMap((part) => [...part.querySelectorAll(selector)]);

// A form may move between the parts. False if something that was open is gone.
function replaceKeepingInput(olds, copies) {
  const opened = within(olds, "details[open]").map(foldOf);
  const fields = within(olds, "input[id], select[id]");
  const focused = document.activeElement;
  olds.forEach((old, index) => old.replaceWith(copies[index]));
  for (const fold of within(copies, "details")) fold.open = opened.includes(foldOf(fold));
  for (const field of fields) {
    const twin = byId(field.id);
    if (!twin || subjectOf(twin.form) !== subjectOf(field.form)) continue;
    Object.assign(twin, { value: field.value, checked: field.checked });
    if (field === focused) focusOn(twin);
  }
  return within(copies, "details[open]").length >= opened.length;
}

function actOf(control) {
  const { textContent, href, form } = control;
  return [textContent, href, form?.getAttribute("action"), subjectOf(control.closest("form, details"))].join();
}

function replaceWholes(olds, page) {
  const copies = olds.map((old) => adopt(page.getElementById(old.id)));
  const focusedIn = copies[olds.findIndex((old) => old.contains(document.activeElement))];
  const act = focusedIn && actOf(document.activeElement);
  const keptAll = replaceKeepingInput(olds, copies);
  if (act && !copies.some((copy) => copy.contains(document.activeElement))) {
    focusOn(within(copies, "a, button, summary").find((control) => actOf(control) === act) ?? focusedIn);
  }
  // The last tap's message may no longer be true, but its Undo stays until the shift itself changes.
  const [was, is] = [olds, copies].map((parts) => within(parts, "[name=seen]")[0]?.value);
  const stale = `:scope > .notice.success${was === is ? ":not(.undoable)" : ""}`;
  for (const notice of main.querySelectorAll(stale)) notice.remove();
  if (!keptAll) {
    const notice = { className: "notice warning", role: "alert", textContent: JUST_CHANGED };
    const part = focusedIn ?? copies[0];
    part.dataset.gist = gistOf(part);
    part.prepend(Object.assign(document.createElement("p"), notice));
  }
  copies.forEach(deafen);
}

function deafen(part) {
  part.style.pointerEvents = "none";
  setTimeout(() => (part.style.pointerEvents = ""), DEAF_MS);
}

function swap(old, fresh) {
  if (!old || !fresh || fresh.innerHTML === old.innerHTML) return;
  const { activeElement } = document;
  const focused = old.contains(activeElement) && (activeElement.getAttribute("href") ?? activeElement.value);
  old.replaceChildren(...adopt(fresh).childNodes);
  if (old.querySelector("[hx-post]")) htmx.process(old);
  const same = `[href="${CSS.escape(focused)}"], [value="${CSS.escape(focused)}"]`;
  if (focused) old.querySelector(same)?.focus({ preventScroll: true });
}

function hasChanged(old, fresh) {
  if (!wordsOf.has(old)) wordsOf.set(old, fresh.textContent);
  const isReworded = old.matches(".card") && wordsOf.get(old) !== fresh.textContent;
  return isReworded || fresh.dataset.item !== old.dataset.item;
}

function merge(page) {
  const isStale = (old) => gistOf(page.getElementById(old.id)) !== (old.dataset.gist ?? gistOf(old));
  const stale = within([document], "[data-whole]").filter(isStale);
  if (stale.length) replaceWholes(stale, page);
  for (const old of document.querySelectorAll("[data-swap]")) swap(old, page.getElementById(old.id));
  for (const part of FRAME) swap(document.querySelector(part), page.querySelector(part));
  markFresh();
  for (const old of itemsOf(main)) {
    const fresh = page.getElementById(old.id);
    if (!fresh) {
      old.inert = true;
      old.dataset.item = "gone";
    } else if (hasChanged(old, fresh) && !old.querySelector(".htmx-request")) {
      replaceInPlace(old, fresh);
    }
  }
  showPill(mergeLists(page));
}

function mergeLists(page) {
  let waiting = 0;
  for (const list of document.querySelectorAll("[data-list]")) {
    const fresh = page.getElementById(list.id);
    const news = itemsOf(fresh).filter((item) => !list.querySelector(`#${item.id}`));
    if (!news.length) continue;
    const nothingToMove = !itemsOf(main).length;
    const untouched = Date.now() - lastTouched > TIDY_AFTER_IDLE_MS;
    if (nothingToMove || (list.dataset.list === "append" && untouched)) {
      list.replaceChildren(...[...fresh.children].map(adopt));
    } else if (list.dataset.list === "append") {
      const firsts = news.filter((item) => "first" in item.dataset);
      list.append(...news.filter((item) => !firsts.includes(item)).map(adopt));
      if (Date.now() - lastTouched < IN_USE_MS) waiting += firsts.length;
      else if (firsts.length) putFirst(list, firsts);
    } else if (list.dataset.list === "hold") {
      waiting += news.filter((item) => item.matches(".takeable, .for_trade, .message")).length;
    }
  }
  return waiting;
}

function putFirst(list, items) {
  deafen(main);
  list.prepend(...items.map(adopt));
  announce(items[0].querySelector("strong").textContent);
}

function showPill(count) {
  const pill = byId("pill");
  if (count && pill.textContent !== `${count} new`) announce(`${count} new`);
  pill.textContent = `${count} new`;
  pill.hidden = !count;
}

function announce(text) {
  byId("announcer").textContent = text;
}

function markFresh() {
  const time = new Date().toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  document.querySelector("#offline time").textContent = time;
  const stamp = document.querySelector("#fresh span");
  if (stamp) stamp.textContent = `${stamp.previousSibling ? "· updated" : "Updated"} ${time}`;
}

function poll() {
  if (!document.hidden && main.dataset.freshness) htmx.trigger(main, "poll");
}

function afterPoll(xhr) {
  const putOff = xhr.getResponseHeader("Retry-After"); // the server is busy with taps
  timesPutOff = putOff ? timesPutOff + 1 : 0;
  const isAnswered = [200, 204, 401, 403, 404].includes(xhr.status);
  byId("offline").hidden = isAnswered && timesPutOff < PUT_OFF_BEFORE_SAYING;
  byId("offline").firstChild.textContent = isAnswered ? "ShiftSwap is busy." : "No connection.";
  byId("signed-out").hidden = xhr.status !== 401;
  byId("closed").hidden = ![403, 404].includes(xhr.status);
  if ([200, 204].includes(xhr.status) && !putOff) {
    markFresh();
    if (pollStarted > lastTapped + POLL_MS || wasOffline) byId("tap-lost").hidden = byId("tap-busy").hidden = true;
  }
  wasOffline = !xhr.status;
  // An answer from before the last tap could put back the card that the tap replaced.
  if (xhr.status !== 200 || pollStarted <= lastTapped) return;
  showFreshPage(xhr.responseText);
}

function showFreshPage(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  main.dataset.freshness = page.querySelector("main").dataset.freshness;
  document.dispatchEvent(new CustomEvent("polled", { detail: page })); // for other scripts
  merge(page);
}

function showHowTapWent(status, wasBusy) {
  lastTapped = Date.now();
  byId("signed-out").hidden = ![401, 403].includes(status);
  byId("tap-busy").hidden = !wasBusy;
  byId("tap-lost").hidden = wasBusy || (status > 0 && status < 404);
}

function afterTap(form, xhr, isUpToDate = false) {
  showHowTapWent(xhr.status, xhr.getResponseHeader("X-Busy"));
  if (xhr.status === 200 && form.matches("[data-reset]")) form.reset();
  if (!isUpToDate) setTimeout(poll, 500);
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt !== main) return;
  pollStarted = Date.now();
  detail.parameters.seen = main.dataset.freshness;
  detail.parameters.shown = itemsOf(main).map((item) => item.id).join(" ");
});

document.addEventListener("htmx:beforeSend", ({ detail }) => {
  const { xhr, elt } = detail;
  if (elt.matches("[data-asks]")) return; // it changes nothing, so it is no tap
  if (elt.closest("[data-merges]")) return; // signup.js takes these
  xhr.addEventListener("loadend", () => (elt === main ? afterPoll(xhr) : afterTap(elt, xhr)));
});

// A tap's answer replaces its card. It may grow to fit a refusal, but never shrinks.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { id, offsetHeight } = detail.target;
  if (!detail.shouldSwap || !detail.target.matches(".card")) return;
  queueMicrotask(() => {
    const card = byId(id);
    card.style.minHeight = `${offsetHeight}px`;
    card.focus({ preventScroll: true });
    announce(card.querySelector("[data-announce]")?.textContent ?? "");
  });
});

// With no signal, a form stays where it is, with all that was typed.
function sayTapLost() {
  lastTapped = Date.now();
  byId("tap-lost").hidden = false;
}
// A browser can say that it is offline while the site answers, so the site is tried first.
let siteJustAnswered = false;
document.addEventListener("submit", async (event) => {
  if (navigator.onLine || siteJustAnswered || event.defaultPrevented) return;
  event.preventDefault();
  const { target: form, submitter } = event;
  const answer = await fetch("/manifest.json", { cache: "no-store" }).catch(() => null);
  if (!answer) return sayTapLost();
  siteJustAnswered = true;
  form.requestSubmit(submitter);
  siteJustAnswered = false;
});
new BroadcastChannel("tap-lost").onmessage = () => document.hidden || sayTapLost();
addEventListener("online", () => (byId("tap-lost").hidden = true));

// The second half of a double tap must not press whatever the next page has under the thumb.
const lastPagesTap = JSON.parse(sessionStorage.getItem("tap"));
document.addEventListener("click", (event) => {
  const { detail: byPointer, clientX: x, clientY: y, target } = event;
  if (!byPointer) return sessionStorage.removeItem("tap");
  const isEcho = lastPagesTap && Date.now() - lastPagesTap.at < DOUBLE_TAP_MS &&
    Math.hypot(x - lastPagesTap.x, y - lastPagesTap.y) < THUMB_PX;
  if (isEcho && target.closest("button")) event.preventDefault();
  sessionStorage.setItem("tap", JSON.stringify({ at: Date.now(), x, y }));
}, true);

// A form's result is read out, and the next Tab goes on from it and not from the top of the side bar.
addEventListener("load", () => {
  const result = main.querySelector(".notice[role], .undoable");
  if (!result || document.activeElement !== document.body || main.querySelector("[autofocus]")) return;
  if (lastPagesTap) result.style.outline = "none";
  focusOn(result);
});

// Not for the reason, which the user leaves by tapping the button that an answer would move.
document.addEventListener("change", ({ target }) => {
  const asks = target.form?.querySelector("[data-asks]");
  if (asks && target.name !== "reason") htmx.trigger(asks, "ask");
  // These checkboxes share a name, and at most one of them can be on.
  if (target.matches("[data-one-of]")) {
    for (const box of document.getElementsByName(target.name)) box.checked &&= box === target;
  }
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-print]")) print();
  if (target.closest("#pill")) location.assign(location.pathname);
});
for (const input of ["pointerdown", "pointermove", "keydown", "wheel"]) {
  document.addEventListener(input, () => (lastTouched = Date.now()), { passive: true });
}
document.addEventListener("visibilitychange", poll);
addEventListener("online", poll);
setInterval(poll, POLL_MS);
markFresh();
if (matchMedia("(min-width: 60rem)").matches) {
  for (const fold of document.querySelectorAll("[data-open-if-wide]")) fold.open = true;
}

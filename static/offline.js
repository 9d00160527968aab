// Keeps a read-only copy of My shifts on a nurse's own phone. The service worker shows it with no signal.
const STORE = "my-shifts";
const RESAVE_MS = 15 * 60 * 1000;
const { save, forget } = document.currentScript.dataset;
let savedAt = 0;

async function saveCopy() {
  savedAt = Date.now();
  const page = await fetch(save, { redirect: "manual" });
  if (page.type === "opaqueredirect" || page.status === 403) return caches.delete(STORE);
  if (!page.ok) return;
  const store = await caches.open(STORE);
  const files = [...document.querySelectorAll("[data-offline]")].map((file) => file.href ?? file.src);
  await store.addAll(files);
  await store.put(save, page);
  for (const kept of await store.keys()) {
    if (!files.includes(kept.url) && !kept.url.endsWith(save)) store.delete(kept);
  }
}

function sayAge(time) {
  const minutes = Math.max(Math.round((Date.now() - Date.parse(time.dateTime)) / 60000), 0);
  const [count, unit] =
    minutes < 120 ? [minutes, "minute"] : minutes < 2880 ? [minutes / 60, "hour"] : [minutes / 1440, "day"];
  const age = new Intl.RelativeTimeFormat("en").format(-Math.floor(count), unit);
  time.textContent = `, ${minutes ? age : "just now"}`;
}

for (const time of document.querySelectorAll("#age")) {
  sayAge(time);
  setInterval(sayAge, 30 * 1000, time);
  document.addEventListener("visibilitychange", () => sayAge(time));
}
if (forget) window.caches?.delete(STORE);
if (save && "serviceWorker" in navigator) {
  const trySaving = () => saveCopy().catch(() => {}); // with no signal, the old copy stays
  addEventListener("load", () => navigator.serviceWorker.register("/service-worker.js").then(trySaving));
  document.addEventListener("htmx:afterRequest", ({ detail }) => {
    const tapped = detail.requestConfig.verb === "post";
    if (detail.successful && (tapped || Date.now() - savedAt > RESAVE_MS)) trySaving();
  });
  // A refresh that changes what the page says about the nurse's own shifts changes the copy too.
  const ownShiftsOn = (page) => [...page.querySelectorAll("[data-saved]")].map((part) => part.textContent).join();
  let shown = ownShiftsOn(document);
  document.addEventListener("polled", ({ detail: page }) => {
    if (ownShiftsOn(page) !== shown) trySaving();
    shown = ownShiftsOn(page);
  });
}

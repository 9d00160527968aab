// Only Open and My shifts come with the number on the Open tab. Other pages show the last number
// that this tab saw, and ask for a new one if a unit or the minute has changed since.
{
  const RETRY_MS = 5000;
  const { ask, person } = document.currentScript.dataset;
  const key = `open-count:${person}`;
  const badgeIn = (page) => page.getElementById("open-count");
  const kept = () => JSON.parse(sessionStorage.getItem(key)) ?? { count: "" };
  const keep = (count, asOf) => sessionStorage.setItem(key, JSON.stringify({ count, asOf }));
  let wanted;
  let isAsking = false;

  function showIn(page) {
    const { count } = kept();
    if (badgeIn(page).textContent === count) return;
    const number = Object.assign(page.createElement("b"), { className: "count", textContent: count });
    badgeIn(page).replaceChildren(...(count ? [number] : []));
  }

  async function askIfStale() {
    if (isAsking || document.hidden || kept().asOf === wanted) return;
    const asOf = wanted;
    isAsking = true;
    try {
      const answer = await fetch(ask, { headers: { "HX-Request": "true" }, signal: AbortSignal.timeout?.(15000) });
      if (answer.status === 401) wanted = kept().asOf; // The session has ended, so stop asking.
      if (answer.status !== 200) return;
      keep(await answer.text(), asOf);
      showIn(document);
    } catch {
      // With no signal, the last number stays until a later try gets through.
    } finally {
      isAsking = false;
    }
  }

  function follow(page) {
    const { asOf, hasOpenCount } = page.querySelector(".tabs").dataset;
    wanted = asOf;
    if (hasOpenCount !== undefined) return keep(badgeIn(page).textContent, asOf);
    showIn(page);
    askIfStale();
  }

  follow(document);
  document.addEventListener("polled", ({ detail: page }) => follow(page));
  setInterval(askIfStale, RETRY_MS);
}

// The answer to a pick is the whole page, which live.js merges in day by day.
document.addEventListener("htmx:beforeSend", ({ detail: { xhr, elt } }) => {
  if (!elt.closest("[data-merges]")) return;
  const cell = elt.closest("td");
  const sentAt = Date.now();
  xhr.addEventListener("loadend", () => {
    // If two taps were in flight together, neither answer need have both of them.
    afterTap(elt, xhr, xhr.status === 200 && sentAt > lastTapped);
    if (xhr.status !== 200 || !xhr.responseText) return;
    const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
    const hadFocus = cell.contains(document.activeElement);
    merge(page);
    byId("answer").replaceChildren(...page.getElementById("answer").children);
    if (hadFocus) focusOn(cell.firstElementChild ?? cell);
    deafen(cell); // The second half of a double tap would give the day up again.
  });
});

// A period that opens or is canceled brings another calendar, or none.
document.addEventListener("polled", ({ detail: page }) => {
  const calendarIn = (root) => root.querySelector("[data-merges]")?.id;
  if (calendarIn(page) !== calendarIn(document)) location.reload();
});

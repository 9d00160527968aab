// The grid by keyboard: arrows move between days, Tab leaves it, and Escape goes back to it.
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

function nextTarget(cell, [down, across]) {
  const { rows } = cell.closest("table");
  let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
  while ((cell = rows[(row += down)]?.cells[(column += across)])) {
    const target = cell.querySelector("button, a");
    if (target?.offsetParent) return target;
  }
}

document.addEventListener("keydown", (event) => {
  const cell = event.target.closest("#grid td");
  if (event.key === "Escape") document.querySelector("[data-escape]")?.click();
  if (!cell || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key in STEPS) {
    event.preventDefault();
    nextTarget(cell, STEPS[event.key])?.focus();
  } else if (event.key === "Tab") {
    // The browser then moves on from there, and not through a thousand cells.
    document.getElementById(event.shiftKey ? "grid" : "after-grid").focus({ preventScroll: true });
  }
});

"use strict";
const collator = new Intl.Collator(undefined, { numeric: true });

// Case, accents and the kind of minus sign make no difference to a search.
const plain = (text) =>
  text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replaceAll("\u2212", "-").toLowerCase();

function compareNumbers(a, b) {
  const k = a.findIndex((value, k) => value !== b[k]);
  return k < 0 ? 0 : a[k] < b[k] ? -1 : 1;
}

// Cells with nothing to sort by go last in either direction.
function sortRows(table, rows, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const cells = rows.map((row) => row.cells[heading.cellIndex]);
  const numeric = cells.some((cell) => cell.dataset.key);
  const compare = numeric ? compareNumbers : collator.compare;
  const keyed = cells.map((cell) => ({
    row: cell.parentElement,
    key: numeric ? cell.dataset.key?.split(" ").map(Number) : cell.textContent,
  }));
  keyed.sort((a, b) => (a.key && b.key ? sign * compare(a.key, b.key) : !a.key - !b.key));
  table.tBodies[0].append(...keyed.map(({ row }) => row));
}

function filterRows(rows, query, counter) {
  const wanted = plain(query.trim());
  for (const row of rows) {
    row.hidden = ![...row.cells].some((cell) => plain(cell.textContent).includes(wanted));
  }
  counter.value = wanted ? `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows` : "";
}

// Phones and many desktops hide scroll bars, so a clipped table says that there is more.
function noteClipping(block) {
  const box = block.querySelector(".scroll");
  const more = []; // A few pixels are only the last cell's padding.
  if (box.scrollHeight > box.clientHeight + 1) more.push("rows");
  if (box.scrollWidth > box.clientWidth + 10) more.push("columns");
  if (more.length) block.dataset.more = more.join(" and ");
  else delete block.dataset.more;
}

for (const figure of document.querySelectorAll("figure:not(.explorer)")) {
  const box = figure.querySelector(".scroll");
  box.addEventListener("click", () => figure.classList.toggle("enlarged"));
  box.addEventListener("keydown", (event) => event.key === "Enter" && box.click());
}

for (const block of document.querySelectorAll(".table")) {
  const table = block.querySelector("table");
  const rows = [...table.tBodies[0].rows];
  const observer = new ResizeObserver(() => noteClipping(block));
  observer.observe(table);
  observer.observe(table.parentElement);
  for (const heading of table.tHead.rows[0].cells) {
    heading.addEventListener("click", () => sortRows(table, rows, heading));
  }
  block.querySelector("input")?.addEventListener("input", (event) => {
    filterRows(rows, event.target.value, block.querySelector("output"));
  });
}

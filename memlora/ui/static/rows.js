// Which row is selected, and which are marked. A row that is on its way out is `inert`.

// So much of a row must show for it to count as in sight.
const SIGHT_PX = 24;

export const markedBar = document.querySelector("#marked");

export const rows = () => [...document.querySelectorAll("[data-row]:not([inert])")];
export const activeRow = () => document.querySelector("[data-row].active");
export const rowOf = (id) => rows().find((row) => row.dataset.row === id);
export const isTyping = (node) => node.matches(".editor *, #search *");

const boxes = () => [...document.querySelectorAll("[data-row]:not([inert]) > [form=marked]")];
export const markedRows = () => boxes().filter((box) => box.checked).map((box) => box.parentElement);

// The focus follows, or Enter would press something in a row that does not look selected.
export function select(row, { scroll = false } = {}) {
  activeRow()?.classList.remove("active");
  if (!row) return;
  row.classList.add("active");
  const focused = document.activeElement;
  if (!isTyping(focused) && !row.contains(focused)) row.focus({ preventScroll: true });
  if (scroll) row.scrollIntoView({ block: "nearest" });
}

export function step(by) {
  const all = rows();
  select(all[all.indexOf(activeRow()) + by] ?? activeRow() ?? all[0], { scroll: true });
}

export function isInSight(row) {
  const { top, bottom } = row.getBoundingClientRect();
  return bottom > SIGHT_PX && top < innerHeight - SIGHT_PX;
}

export function setAside(leaving) {
  const all = rows();
  const at = all.indexOf(activeRow());
  for (const row of leaving) row.inert = true;
  if (!activeRow()?.inert) return;
  const stays = (row) => !row.inert;
  select(all.slice(at).find(stays) ?? all.findLast(stays), { scroll: true });
}

export function mark(wanted) {
  const ids = new Set(wanted.map((row) => row.dataset.row));
  for (const box of document.querySelectorAll("[form=marked]")) box.checked = ids.has(box.value);
  showMarks();
}

export function showMarks() {
  const { length } = markedRows();
  markedBar.hidden = !length;
  markedBar.querySelector("strong").textContent = `${length} marked`;
}

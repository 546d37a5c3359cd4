// The server renders the pages. This turns keys and clicks into moves and changes.

import { change, isSaving, refresh, saved } from "./changes.js";
import { changesIn, openEditors } from "./editor.js";
import { dismiss, tell } from "./messages.js";
import {
  activeRow, isInSight, isTyping, mark, markedBar, markedRows, rowOf, rows, select, showMarks, step,
} from "./rows.js";

const SEARCH_DELAY_MS = 100;
const DOUBLE_CLICK_MS = 500;
const STEPS = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
const ROW_KEYS = new Set("yetpdfx123");

const search = document.querySelector("#search");
const help = document.querySelector("#keys");
let searchTimer;
let pointer; // where it last was
let press; // the last click, if it made a change and no key has come since

function runSearch() {
  clearTimeout(searchTimer);
  history.replaceState(null, "", `/?${new URLSearchParams(new FormData(search))}`);
  return refresh({ toTheTop: true });
}

function leaveSearch() {
  search.elements.q.blur();
  step(0);
}

function whileTyping(event) {
  const { target, key } = event;
  const form = target.closest("form");
  const hasOwnUse = target.matches("button, summary, [data-lines]");
  if (form === search) {
    if (!["Escape", "ArrowDown"].includes(key)) return;
    leaveSearch();
  } else if (key === "Escape") {
    form.reset();
  } else if (key === "Enter" && (event.ctrlKey || event.metaKey || !hasOwnUse)) {
    form.requestSubmit();
  } else {
    return;
  }
  event.preventDefault();
}

// A key presses the control that names it: for the marked rows, the selected row, or the page.
function controlFor(key) {
  const named = `[data-key~="${CSS.escape(key)}"]`;
  const own = (!markedBar.hidden && markedBar.querySelector(named)) || activeRow()?.querySelector(named);
  const others = [...document.querySelectorAll(named)];
  return own ?? others.find((each) => !each.closest("[data-row], #marked"));
}

function pressKey(key, event) {
  const control = (event.shiftKey && controlFor(`shift+${key}`)) || controlFor(key);
  const row = control?.closest("[data-row]");
  if (!control) {
    if (!ROW_KEYS.has(key)) return false;
    tell(activeRow() ? `${key.toUpperCase()} does nothing to this row.` : "No row is selected.");
  } else if (row && !isInSight(row)) {
    row.scrollIntoView({ block: "center" });
    tell("Nothing was done, since the selected row was out of sight. Here it is.");
  } else if (control.matches("[type=search]")) {
    control.select();
  } else {
    control.click();
    if (row && key === "x") step(1);
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  press = null;
  if (event.isComposing) return;
  if (isTyping(event.target)) return whileTyping(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (help.matches(":popover-open") && key !== "Shift") return help.hidePopover(); // It hides rows.
  if (key === "Escape") return markedRows().length ? mark([]) : dismiss();
  if (key in STEPS && rows().length) {
    step(STEPS[key]);
  } else if (event.repeat || !pressKey(key, event)) {
    return;
  }
  event.preventDefault();
});

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (event.target !== search) return change(event.target, event.submitter);
  await runSearch();
  leaveSearch();
});

// After a change another row slides under the pointer, and would get a double-click's second half.
document.addEventListener("click", (event) => {
  if (!event.detail) return; // A key did it.
  const isQuick = event.timeStamp - press?.timeStamp < DOUBLE_CLICK_MS;
  const isStill = press && Math.hypot(event.x - press.x, event.y - press.y) < 4;
  if (press && (event.detail > 1 || (isQuick && isStill))) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    const button = event.target.closest("[data-row] form button");
    press = button?.type === "submit" ? event : null;
  }
}, { capture: true });

document.addEventListener("click", async (event) => {
  const { target } = event;
  if (target.closest("[data-dismiss]")) dismiss();
  if (target.closest("[data-mark-none]")) mark([]);
  if (target.closest("[data-mark-all]")) mark(rows());
  const link = target.closest("a[href]");
  if (!link) return;
  history.replaceState({ row: activeRow()?.dataset.row }, "");
  if (isSaving() && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    if (await saved()) location.assign(link.href);
  }
});

document.addEventListener("change", showMarks);

document.addEventListener("focusin", ({ target }) => {
  const row = target.closest("[data-row]");
  if (row) select(row);
});

// A row that only scrolls under a resting pointer is not being pointed at.
document.addEventListener("pointermove", ({ target, screenX, screenY }) => {
  const [row, place] = [target.closest?.("[data-row]"), `${screenX} ${screenY}`];
  if (row && place !== pointer && row !== activeRow()) select(row);
  pointer = place;
});

search?.addEventListener("input", () => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(runSearch, SEARCH_DELAY_MS);
});

// Sessions go on while the tab is in the background.
document.addEventListener("visibilitychange", () => document.hidden || refresh());

addEventListener("beforeunload", (event) => {
  if (isSaving() || openEditors().some((editor) => changesIn(editor).length)) event.preventDefault();
});

addEventListener("pageshow", showMarks); // The browser may have restored them.

// The cookie holds the token from here on, so it need not show in the address bar.
const address = new URL(location.href);
address.searchParams.delete("token");
history.replaceState(history.state, "", address);
select(rowOf(history.state?.row) ?? rows()[0]);

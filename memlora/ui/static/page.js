// The server renders everything. This moves through it by keyboard, sends its forms, and swaps in
// the parts marked `data-live` when they may have changed.

const SEARCH_DELAY_MS = 100;
const TOAST_MS = 6000;
const STEPS = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };

const search = document.querySelector("#search");
const toast = document.querySelector("#toast");
let latestRefresh = 0;
let searchTimer;
let toastTimer;
let changing = false;

const rows = () => [...document.querySelectorAll("[data-row]")];
const activeRow = () => document.querySelector("[data-row].active");

function activate(row) {
  activeRow()?.classList.remove("active");
  row?.classList.add("active");
}

function step(by) {
  const all = rows();
  const row = all[all.indexOf(activeRow()) + by];
  row?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
}

function tell(message, { failed = false, undoable = false } = {}) {
  toast.hidden = false;
  toast.classList.toggle("failed", failed);
  toast.querySelector("form").hidden = !undoable;
  toast.querySelector("span").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), TOAST_MS);
}

async function ask(address, options) {
  try {
    const response = await fetch(address, options);
    return { ok: response.ok, text: await response.text() };
  } catch {
    tell("memlora ui has stopped. Start it again, and open its new address.", { failed: true });
    return null;
  }
}

// Keeps the place: the same row if it is still there, or else the one that took its position.
async function refresh({ fromTheTop = false } = {}) {
  const ticket = ++latestRefresh;
  const reply = await ask(location.href);
  if (!reply || ticket !== latestRefresh) return;
  const fresh = new DOMParser().parseFromString(reply.text, "text/html");
  const before = fromTheTop ? null : activeRow();
  const position = Math.max(rows().indexOf(before), 0);
  for (const part of fresh.querySelectorAll("[data-live]")) {
    document.getElementById(part.id).replaceWith(part);
  }
  const all = rows();
  const same = all.find((row) => row.dataset.row === before?.dataset.row);
  activate(same ?? all[position] ?? all.at(-1));
  if (document.activeElement === document.body) activeRow()?.focus();
}

function runSearch() {
  clearTimeout(searchTimer);
  history.replaceState(null, "", `/?${new URLSearchParams(new FormData(search))}`);
  return refresh({ fromTheTop: true });
}

async function change(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const reply = await ask("/change", { method: "POST", body });
  if (!reply) return;
  if (reply.ok) {
    form.reset();
    await refresh();
  }
  tell(reply.text, { failed: !reply.ok, undoable: reply.ok && body.get("do") !== "undo" });
}

function openEditor(button) {
  const editor = button.closest("[data-editable]").querySelector(".editor");
  editor.hidden = false;
  editor.elements.text.selectionStart = editor.elements.text.textLength;
  editor.elements[button.dataset.edit].focus();
}

function whileTyping(event) {
  const form = event.target.form;
  if (form === search) {
    if (!["Escape", "ArrowDown"].includes(event.key)) return;
    step(0);
    if (!activeRow()) event.target.blur();
  } else if (event.key === "Escape") {
    form.reset();
  } else if (event.key === "Enter") {
    form.requestSubmit();
  } else {
    return;
  }
  event.preventDefault();
}

// A key presses the control that names it: the active row's own, or else the page's.
function controlFor(key) {
  const controls = [...document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`)];
  return controls.find((control) => [null, activeRow()].includes(control.closest("[data-row]")));
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input, textarea, select")) return whileTyping(event);
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const control = controlFor(key);
  if (key in STEPS && activeRow()) {
    step(STEPS[key]);
  } else if (control && !event.repeat) {
    control.matches("input") ? control.select() : control.click();
  } else {
    return;
  }
  event.preventDefault();
});

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (event.target === search) {
    await runSearch();
    step(0);
  } else if (!changing) {
    changing = true;
    await change(event.target, event.submitter).finally(() => (changing = false));
  }
});

document.addEventListener("reset", ({ target: form }) => {
  if (!form.matches(".editor")) return;
  form.hidden = true;
  (form.closest("[data-row]") ?? form.parentElement.querySelector("[data-edit]")).focus();
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-edit]");
  if (button) openEditor(button);
});

document.addEventListener("focusin", ({ target }) => {
  const row = target.closest("[data-row]");
  if (row) activate(row);
});

search?.addEventListener("input", () => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(runSearch, SEARCH_DELAY_MS);
});

// Sessions go on while the tab is in the background.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !document.querySelector(".editor:not([hidden])")) refresh();
});

// The cookie holds the token from here on, so it need not show in the address bar.
const address = new URL(location.href);
address.searchParams.delete("token");
history.replaceState(null, "", address);
activate(rows()[0]);

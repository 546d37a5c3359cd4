// Sends changes in the order that they were asked for, and then swaps in the parts marked
// `data-live`. The selection moves on at once, so no key has to wait for the server.

import { openEditors, putAway, submitted } from "./editor.js";
import { complain, mended, tell } from "./messages.js";
import {
  activeRow, isInSight, isTyping, mark, markedBar, markedRows, rowOf, rows, select, setAside,
} from "./rows.js";

const STOPPED = "`memlora ui` has stopped. Start it again, and open its new address.";

let queue = Promise.resolve(true);
let unsent = 0;
let latestRefresh = 0;

export const isSaving = () => unsent > 0;
// Resolves to whether all that was waiting went through.
export const saved = () => queue;

async function ask(address, options) {
  try {
    const response = await fetch(address, options);
    return { ok: response.ok, headers: response.headers, text: await response.text() };
  } catch {
    return { ok: false, headers: new Headers(), text: STOPPED };
  }
}

export function change(form, button) {
  const editor = form.matches(".editor") ? form : null;
  const body = editor ? submitted(editor) : new URLSearchParams(new FormData(form, button));
  const own = form === markedBar ? markedRows() : [form.closest("[data-row]")].filter(Boolean);
  const leaves = editor ? own[0]?.matches("[data-waits]") : button.matches("[data-leaves]");
  if (editor) putAway(editor);
  if (leaves) setAside(own);
  mark(form === markedBar ? [] : markedRows());
  const earlier = isSaving() ? queue : true;
  unsent += 1;
  queue = (async () => {
    const [soFar, done] = [await earlier, await send(body, editor, own)];
    return soFar && done;
  })();
}

async function send(body, editor, own) {
  const selected = activeRow();
  const reply = await ask("/change", { method: "POST", body });
  const about = body.get("id") ?? "page";
  const isLast = --unsent === 0;
  if (reply.ok) {
    editor?.remove();
    mended(about);
    tell(reply.text, body.get("do") === "undo" ? "redo" : "undo");
  } else {
    complain(reply.text, about);
    for (const row of own) row.inert = false;
    if (own.length > 1) mark([...markedRows(), ...own]);
    if (editor) editor.hidden = false;
    if (isLast && selected === activeRow() && !isTyping(document.activeElement)) {
      if (own.length) select(own[0], { scroll: true });
      editor?.elements.text.focus();
    }
  }
  if (isLast) refresh({ wanted: reply.headers.get("Memlora-Row"), from: selected });
  return reply.ok;
}

// Keeps the place, the marks and the drafts. It moves to `wanted` unless the user has moved `from`.
export async function refresh({ wanted, from, toTheTop = false } = {}) {
  const ticket = ++latestRefresh;
  const reply = await ask(location.href);
  if (ticket !== latestRefresh || isSaving()) return; // Another refresh will follow.
  if (!reply.headers.get("Content-Type")?.includes("html")) return complain(reply.text, "reading");
  mended("reading");
  const [before, marked, focused] = [activeRow(), markedRows(), document.activeElement];
  const position = before ? rows().indexOf(before) : 0;
  const wasInSight = !before || isInSight(before);
  swapIn(new DOMParser().parseFromString(reply.text, "text/html"));
  mark(marked);
  if (focused.isConnected) focused.focus({ preventScroll: true });
  const all = rows();
  const asked = from === before && !isTyping(focused) && rowOf(wanted);
  const next = asked || rowOf(before?.dataset.row) || all[position] || all.at(-1);
  select(toTheTop ? all[0] : next, { scroll: Boolean(asked || (before && wasInSight)) });
}

function swapIn(fresh) {
  const drafts = openEditors().map((editor) => [editor, editor.closest("[data-row]")]);
  const list = document.querySelector("#rows");
  for (const part of fresh.querySelectorAll("[data-live]")) {
    document.getElementById(part.id).replaceWith(part);
  }
  for (const [editor, old] of drafts.filter(([, row]) => row)) {
    if (!rowOf(old.dataset.row)) {
      old.inert = false;
      if (!document.querySelector("#rows")) {
        document.querySelector("#content").prepend(list.cloneNode());
      }
      document.querySelector("#rows").prepend(old);
    }
    rowOf(old.dataset.row).append(editor);
  }
}

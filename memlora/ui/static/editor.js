// The form that edits a memory, or makes a new one. It exists only while there is a draft.

const NEW = {
  text: "", type: "", scope: "project", standing: true, paths: [], topics: [], checks: [],
};
const CHECK_LISTS = ["has", "unless", "paths"];

const started = new WeakMap(); // by editor: the memory's id, and its values when it was opened

const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
const lines = (field) => field.value.split("\n").filter((line) => line.trim());
const part = (check, name) => check.querySelector(`[data-field=${name}]`);

export const openEditors = () => [...document.querySelectorAll(".editor:not([hidden])")];

export function openEditor(host, field) {
  const editor = host.querySelector(".editor:not([hidden])") ?? makeEditor(host);
  editor.elements[field].focus();
  editor.scrollIntoView({ block: "nearest" });
}

function makeEditor(host) {
  const memory = host.dataset.editable ? JSON.parse(host.dataset.editable) : NEW;
  const editor = host.appendChild(copyOf("editor"));
  const fields = editor.elements;
  for (const name of ["text", "type", "scope"]) fields[name].value = memory[name];
  for (const name of ["paths", "topics"]) fields[name].value = memory[name].join("\n");
  fields.standing.checked = memory.standing;
  if (memory.id) fields.type.options[0].remove();
  for (const check of memory.checks) addCheck(editor, check);
  editor.querySelector("details").open = [memory.paths, memory.topics, memory.checks].flat().length > 0;
  if (memory.file) {
    fields.text.readOnly = fields.scope.disabled = true;
    editor.querySelector(".from-file").hidden = false;
    editor.querySelector(".from-file code").textContent = memory.file;
  }
  started.set(editor, { id: memory.id, values: valuesOf(editor) });
  return editor;
}

function addCheck(editor, given) {
  const check = editor.querySelector(".check-list").appendChild(copyOf("check"));
  part(check, "do").value = given.do;
  part(check, "on").value = given.on ?? "any";
  for (const name of CHECK_LISTS) part(check, name).value = (given[name] ?? []).join("\n");
  check.toggleAttribute("data-derived", Boolean(given.derived));
  return check;
}

function valuesOf(editor) {
  const fields = editor.elements;
  return {
    text: fields.text.value,
    type: fields.type.value,
    scope: fields.scope.value,
    standing: fields.standing.checked,
    paths: lines(fields.paths),
    topics: lines(fields.topics),
    checks: [...editor.querySelectorAll(".check")].map((check) => ({
      do: part(check, "do").value,
      on: part(check, "on").value,
      ...Object.fromEntries(CHECK_LISTS.map((name) => [name, lines(part(check, name))])),
      derived: check.hasAttribute("data-derived"),
    })),
  };
}

export function changesIn(editor) {
  const { values } = started.get(editor);
  const differs = ([name, value]) => JSON.stringify(value) !== JSON.stringify(values[name]);
  return Object.entries(valuesOf(editor)).filter(differs);
}

// Only what was changed is sent, so the rest stays as it is stored, derived checks too.
export function submitted(editor) {
  const { id } = started.get(editor);
  const body = new URLSearchParams(id ? { do: "correct", id } : { do: "remember" });
  for (const [name, value] of changesIn(editor)) {
    body.set(name, typeof value === "string" ? value : JSON.stringify(value));
  }
  if (id) { // It may be opened again before the server has answered.
    const { dataset } = editor.parentElement;
    dataset.editable = JSON.stringify({ ...JSON.parse(dataset.editable), ...valuesOf(editor) });
  }
  return body;
}

export function putAway(editor) {
  const host = editor.parentElement;
  editor.hidden = true;
  if (host.matches("[data-row]")) host.focus({ preventScroll: true });
  else document.activeElement.blur();
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-edit]");
  const editor = target.closest(".editor");
  if (opener) {
    openEditor(opener.closest("[data-editable]"), opener.dataset.edit);
  } else if (target.closest("[data-add-check]")) {
    part(addCheck(editor, { do: "stop" }), "has").focus();
  } else if (target.closest("[data-remove-check]")) {
    target.closest(".check").remove();
    editor.querySelector("[data-add-check]").focus();
  }
});

document.addEventListener("reset", ({ target: editor }) => {
  putAway(editor);
  editor.remove();
});

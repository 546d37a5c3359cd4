// What happened, and what went wrong. Neither goes away by itself, and neither covers the other.

const toast = document.querySelector("#toast");
const fault = document.querySelector("#fault");
const faults = fault.querySelector("[role=alert]");

function write(element, message) {
  const parts = message.split(/`([^`]+)`/).map((text, at) =>
    at % 2 ? Object.assign(document.createElement("code"), { textContent: text }) : text);
  element.replaceChildren(...parts);
}

// `offer` is "undo" or "redo".
export function tell(message, offer) {
  toast.hidden = false;
  for (const button of toast.querySelectorAll("form button")) button.hidden = button.value !== offer;
  write(toast.querySelector("span"), message);
}

// `about` names what failed, so that `mended` can take the message away when that succeeds.
export function complain(message, about) {
  const line = document.createElement("p");
  write(line, message);
  line.dataset.about = about;
  [...faults.children].find((old) => old.textContent === line.textContent)?.remove();
  fault.hidden = false;
  faults.append(line);
}

export function mended(about) {
  for (const line of [...faults.children]) if (line.dataset.about === about) line.remove();
  fault.hidden = !faults.children.length;
}

export function dismiss() {
  toast.hidden = fault.hidden = true;
  faults.replaceChildren();
}

// Says what a tap did, or why it did nothing. Everything is set as text, never as markup.

const BRIEF = 7_000;
const notice = document.getElementById("notice");
const words = document.getElementById("notice-text");
let timer;

export function dismiss() {
  clearTimeout(timer);
  notice.className = "";
  words.replaceChildren();
}

function overruleButton(overrule) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "small" });
  button.textContent = "Overrule";
  button.addEventListener("click", overrule, { once: true });
  return button;
}

export function tell(text) {
  dismiss();
  notice.className = "shown";
  words.textContent = text;
  if (!text.includes("\n") && text.length < 90) timer = setTimeout(dismiss, BRIEF);
}

// A refusal stands in its form, where the form has a place for it.
export function refuse(form, text, overrule) {
  const message = document.createElement("p");
  message.textContent = text;
  const parts = overrule ? [message, overruleButton(overrule)] : [message];
  const place = form?.isConnected && form.querySelector(".error");
  dismiss();
  if (place) {
    place.replaceChildren(...parts);
    place.hidden = false;
    place.scrollIntoView({ block: "nearest" });
  } else {
    notice.className = "shown refused";
    words.replaceChildren(...parts);
  }
}

export function clearRefusal(form) {
  const place = form.querySelector(".error");
  if (place) place.hidden = true;
}

document.getElementById("notice-close").addEventListener("click", dismiss);
document.addEventListener("keydown", (event) => event.key === "Escape" && dismiss());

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

// A message comes in phrases, some of which name a field or lead to a form. One from a guard is text alone.
export function worded({ text, error, phrases = [{ text: text ?? error }] }) {
  return phrases.map(({ text, look, link }) => {
    if (!look) return text;
    const element = Object.assign(document.createElement(link ? "a" : "span"), { textContent: text });
    if (link) Object.assign(element, { href: link }).dataset.dialog = "";
    else element.className = look;
    return element;
  });
}

export function tell(reply) {
  dismiss();
  notice.className = "shown";
  words.replaceChildren(...worded(reply.text ? reply : { text: "Done." }));
  // A casting and its duration are two lines, and must not lie over the next spell for the rest of the fight.
  const lines = words.textContent.split("\n");
  if (lines.length <= 2 && lines.every((line) => line.length < 90)) timer = setTimeout(dismiss, BRIEF * lines.length);
}

// A refusal stands in its form, where the form has a place for it.
export function refuse(form, reply, overrule, remark = "") {
  const message = document.createElement("p");
  message.append(...worded(reply), remark);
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

// A link marked [data-dialog] opens its page's form over this one, out of reach of live updates.

import { parse } from "./morph.js";
import { dismiss } from "./notice.js";

const dialog = document.getElementById("dialog");
const body = document.getElementById("dialog-body");

document.addEventListener("click", async (event) => {
  if (event.target.closest("[data-close]")) event.target.closest("dialog").close();
  const link = event.target.closest("a[data-dialog]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const response = await fetch(link.href).catch(() => null);
  const main = response && parse(await response.text()).querySelector("main");
  if (!main) {
    location.assign(link.href);
    return;
  }
  dismiss();
  body.replaceChildren(...main.childNodes);
  dialog.setAttribute("aria-label", body.querySelector("h1").textContent);
  dialog.showModal();
  // A box that is only one of the ways to answer takes the keyboard where that covers nothing.
  const box = matchMedia("(pointer: fine)").matches && body.querySelector("[data-at-a-desk]");
  (box || body.querySelector("input:not([type=hidden]), select, textarea, button"))?.focus();
  document.dispatchEvent(new Event("boline:drawn"));
});

dialog.addEventListener("close", () => dialog.open || body.replaceChildren());

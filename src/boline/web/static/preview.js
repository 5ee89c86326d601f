// Forms that answer as they are filled in: [data-preview] fetches a fragment, [data-follow] the whole page.

import { refresh, show } from "./live.js";
import { morph, parse } from "./morph.js";

const PAUSE = 90;
const latest = new WeakMap();

async function ask(form) {
  const following = "follow" in form.dataset;
  const address = new URL(following ? location.pathname : form.dataset.preview, location.href);
  for (const [name, value] of new FormData(form)) {
    if (typeof value === "string") address.searchParams.append(name, value);
  }
  const turn = latest.get(form);
  const response = await fetch(address).catch(() => null);
  if (!response?.headers.get("content-type")?.startsWith("text/html")) return;
  const html = await response.text();
  if (latest.get(form) !== turn) return;
  if (following) {
    history.replaceState(null, "", address);
    show(html);
    refresh(); // the stream must follow the new address
  } else if (form.isConnected) {
    morph(document.getElementById(form.dataset.into), parse(html).body);
  }
}

function askSoon(form, pause) {
  clearTimeout(latest.get(form));
  latest.set(form, setTimeout(ask, pause, form));
}

function previewAll() {
  for (const form of document.querySelectorAll("form[data-preview]")) {
    if (!form.closest("details:not([open]), dialog:not([open])")) askSoon(form, 0);
  }
}

for (const kind of ["input", "reset"]) {
  document.addEventListener(kind, ({ target }) => {
    const form = target.form ?? target;
    if (form.matches("[data-preview], [data-follow]")) askSoon(form, PAUSE);
  });
}
document.addEventListener("toggle", ({ target }) => target.open && previewAll(), true);
document.addEventListener("boline:drawn", previewAll);
previewAll();

// Keeps the page in step with the campaign. The server sends a new page only when this reader's page has changed.

import { morph, parse } from "./morph.js";

const LONGEST_SILENCE = 35_000; // the server speaks every 15 seconds
const RETRY = 1_500;

const page = document.getElementById("page");
const offline = document.getElementById("offline");
const live = "live" in page.dataset;
let source;
let timer;
let waiting = [];

function settle(changed) {
  for (const resolve of waiting.splice(0)) resolve(changed);
}

function heard(changed) {
  offline.hidden = true;
  clearTimeout(timer);
  timer = setTimeout(connect, LONGEST_SILENCE);
  settle(changed);
}

function hangUp() {
  source?.close();
  clearTimeout(timer);
}

export function show(html) {
  const fresh = parse(html);
  const next = fresh.getElementById("page");
  page.dataset.version = next.dataset.version;
  document.title = fresh.title;
  morph(page, next);
  document.dispatchEvent(new Event("boline:drawn"));
}

function connect() {
  hangUp();
  const address = new URL(location.href);
  address.searchParams.set("_seen", page.dataset.version);
  source = new EventSource(address);
  source.addEventListener("same", () => heard(false));
  source.addEventListener("page", ({ data }) => {
    show(JSON.parse(data));
    heard(true);
  });
  source.addEventListener("gone", () => {
    hangUp();
    location.reload();
  });
  source.addEventListener("error", () => {
    hangUp();
    settle(false);
    timer = setTimeout(() => {
      offline.hidden = false;
      connect();
    }, RETRY);
  });
}

// Resolves once the page is up to date, to whether it had changed. A form that was reset needs drawing `afresh`.
export function refresh({ afresh = false } = {}) {
  if (!live) return Promise.resolve(false);
  if (afresh) page.dataset.version = "";
  connect();
  return new Promise((resolve) => waiting.push(resolve));
}

if (live) {
  // A browser allows a site only six connections, so a hidden tab gives up its own and catches up on its return.
  const follow = () => (document.hidden ? hangUp() : connect());
  document.addEventListener("visibilitychange", follow);
  window.addEventListener("online", follow);
  window.addEventListener("pageshow", (event) => event.persisted && follow());
  window.addEventListener("pagehide", hangUp);
  follow();
}

// Sends a form as one order, which acts once however often it is tapped or resent.

import { confirmed } from "./confirm.js";
import { askFaces, wantsRealDice } from "./dice.js";
import { refresh } from "./live.js";
import { isTouched } from "./morph.js";
import { clearRefusal, refuse, tell, worded } from "./notice.js";

const DOUBLE_TAP = { time: 450, distance: 24 };
const PAUSES = [0, 500, 1_500, 3_000];
const UNANSWERED = "Boline did not answer. Check the connection and tap again: it will not be done twice.";
const UNREADABLE = "That file cannot be read. Choose it again.";
const OUT_OF_DATE = "This page was out of date, and has now caught up.";

const underWay = new Set();
const unanswered = new Map(); // the key of each order that may or may not have arrived
let lastTap = { timeStamp: -Infinity };

const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

function encoded(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([blob]));
  });
}

// A form marked [data-changes] sends only what was touched, so it cannot put back a figure changed meanwhile.
async function fieldsOf(form, submitter) {
  const onlyChanges = "changes" in form.dataset;
  const fields = {};
  for (const [name, value] of new FormData(form, submitter)) {
    const controls = [...form.querySelectorAll(`[name="${CSS.escape(name)}"]`)];
    const fixed = controls.every((control) => control.type === "hidden");
    const empty = value === "" || value.name === "";
    if (onlyChanges && !fixed ? !controls.some(isTouched) : empty) continue;
    const isFile = controls.some((control) => control.type === "file");
    (fields[name] ??= []).push(isFile ? await encoded(value) : (controls[0]?.dataset.prefix ?? "") + value);
    if (value.name && form.elements.filename) fields.filename = [value.name];
  }
  return fields;
}

async function post(address, order) {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(order) };
  for (const time of PAUSES) {
    if (time) await pause(time);
    const reply = await fetch(address, request).then((response) => response.json()).catch(() => null);
    if (reply) return reply;
  }
  return { ok: false, error: UNANSWERED, lost: true };
}

// If the campaign moves on between rolls, the act may want others: it starts again, keeping each face for its own roll.
async function postWithDice(address, order) {
  const spare = [];
  let thrown = [];
  let seen = order.seen;
  let agreed = "";
  for (;;) {
    const reply = await post(address, { ...order, seen, agreed, answers: thrown.map((each) => each.faces) });
    if (reply.unconfirmed) {
      if (!(await confirmed(reply.error))) return null;
      agreed = reply.error;
      continue;
    }
    if (reply.stale && seen !== order.seen) {
      spare.unshift(...thrown);
      [thrown, seen] = [[], order.seen];
      continue;
    }
    if (!reply.wanted) return reply;
    const roll = JSON.stringify(reply.wanted);
    const kept = spare.findIndex((each) => each.roll === roll);
    const faces = kept < 0 ? await askFaces(reply.wanted) : spare.splice(kept, 1)[0].faces;
    if (faces === undefined) return null;
    thrown.push({ roll, faces });
    seen = reply.version;
  }
}

async function succeed(form, reply, submitter) {
  if (reply.go) return location.assign(reply.go);
  const answer = form.querySelector(".answer");
  if (answer && (!submitter || !("finish" in submitter.dataset))) {
    answer.replaceChildren(...worded(reply));
    answer.hidden = false;
    answer.scrollIntoView({ block: "nearest" });
  } else {
    tell(reply);
    if (answer) answer.hidden = true;
    if (!("stay" in form.dataset)) form.reset();
    form.closest("dialog")?.close();
    form.querySelector("[data-first]")?.focus();
  }
  form.dispatchEvent(new CustomEvent("boline:done", { bubbles: true, detail: reply }));
  await refresh({ afresh: true });
}

async function fail(form, reply, overrule) {
  refuse(form, reply, reply.overrulable && overrule);
  if (!reply.lost && (await refresh()) && !reply.stale) {
    refuse(form, reply, reply.overrulable && overrule, `\n${OUT_OF_DATE}`);
  }
}

async function send(form, submitter, address, { _seen, ...fields }, force) {
  const signature = JSON.stringify([address, fields, force]);
  if (underWay.has(signature)) return;
  underWay.add(signature);
  form.setAttribute("aria-busy", "true");
  clearRefusal(form);
  const key = unanswered.get(signature) ?? newKey();
  const reply = await postWithDice(address, { fields, key, force, ask: wantsRealDice(), seen: _seen?.[0] });
  if (reply?.lost) unanswered.set(signature, key);
  else unanswered.delete(signature);
  if (reply?.ok) await succeed(form, reply, submitter);
  else if (reply) await fail(form, reply, () => send(form, submitter, address, fields, true));
  underWay.delete(signature);
  form.removeAttribute("aria-busy");
}

export async function submit(form, submitter) {
  const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const fields = await fieldsOf(form, submitter).catch(() => refuse(form, { error: UNREADABLE }));
  if (fields) await send(form, submitter, address, fields, false);
}

document.addEventListener("submit", (event) => {
  if (event.target.getAttribute("method") !== "post") return;
  event.preventDefault();
  submit(event.target, event.submitter);
});

// The second half of a double tap is dropped wherever it lands: by then another button may lie under the finger.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button, a");
  if (!button) return;
  const soon = event.timeStamp - lastTap.timeStamp < DOUBLE_TAP.time;
  const near = Math.hypot(event.clientX - lastTap.clientX, event.clientY - lastTap.clientY) < DOUBLE_TAP.distance;
  const again = event.detail ? near : button === lastTap.target;
  if (soon && again) {
    event.preventDefault();
    event.stopPropagation();
  } else if (button.type === "submit" && button.form?.getAttribute("method") === "post") {
    lastTap = event;
  }
}, true);

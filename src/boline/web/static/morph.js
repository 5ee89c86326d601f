// Brings part of the page up to date in place, leaving alone whatever the reader has typed, ticked or opened.

const touched = new WeakSet();

document.addEventListener("input", ({ target }) => {
  const group = target.type === "radio" ? [...(target.form?.elements ?? [])].filter((e) => e.name === target.name) : [];
  for (const control of [target, ...group]) touched.add(control);
}, true);

document.addEventListener("reset", ({ target }) => {
  for (const control of target.elements) touched.delete(control);
}, true);

export const isTouched = (control) => touched.has(control);

function mayUpdate(attribute, element) {
  if (attribute === "open" || attribute === "aria-busy") return false;
  if (!["value", "checked", "selected"].includes(attribute)) return true;
  return !touched.has(element.closest("select") ?? element);
}

export function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

export function morph(element, fresh) {
  Idiomorph.morph(element, [...fresh.childNodes], {
    morphStyle: "innerHTML",
    callbacks: {
      beforeAttributeUpdated: mayUpdate,
      beforeNodeMorphed: (node, next) => !(node.matches?.("[data-keep]") && node.id === next.id),
    },
  });
}

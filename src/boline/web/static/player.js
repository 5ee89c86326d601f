// The controls of a player's pages. Every figure comes from the server: nothing here knows a rule.

function enter(box, value) {
  box.value = value;
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

// The slider has a stop for each column of its chart, and the server has priced each one.
document.addEventListener("input", ({ target, isTrusted }) => {
  const slider = target.form?.querySelector("[data-prices]");
  if (!slider) return;
  const prices = JSON.parse(slider.dataset.prices);
  const box = target.form.elements.supplies;
  if (target === slider) enter(box, prices[slider.value]);
  else if (target === box && isTrusted) slider.value = prices.findLastIndex((price) => price <= box.value);
});

// This listens early, so that a link has its full address by the time that it is followed.
document.addEventListener("click", ({ target }) => {
  const stepper = target.closest("[data-step]");
  if (stepper) {
    const box = stepper.parentElement.querySelector("input");
    box.stepUp(stepper.dataset.step);
    enter(box, box.value);
  }
  const link = target.closest("a[data-spell-from]");
  if (link) {
    const address = new URL(link.href);
    address.searchParams.set("spell", document.getElementById(link.dataset.spellFrom).value);
    link.href = address;
  }
}, true);

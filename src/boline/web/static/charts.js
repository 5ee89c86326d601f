// The slider under a chart has a stop for each column, and the server has priced each one.

document.addEventListener("input", ({ target, isTrusted }) => {
  const slider = target.form?.querySelector("[data-prices]");
  if (!slider) return;
  const prices = JSON.parse(slider.dataset.prices);
  const box = target.form.elements.supplies;
  if (target === slider) {
    box.value = prices[slider.value];
    box.dispatchEvent(new Event("input", { bubbles: true }));
  } else if (target === box && isTrusted) {
    slider.value = prices.findLastIndex((price) => price <= box.value);
  }
});

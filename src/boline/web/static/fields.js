// What a browser's own controls lack.

document.addEventListener("click", ({ target }) => {
  const field = document.getElementById(target.closest("[data-copy]")?.dataset.copy);
  if (!field) return;
  if (field.select) field.select();
  else getSelection().selectAllChildren(field);
  // The newer clipboard interface is withheld from plain http, which is what a home network has.
  if (document.execCommand("copy")) target.textContent = "Copied";
});

// A browser suggests whole values only, so in a comma-separated list each suggestion is put after what is there.
document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-many]") || !target.list) return;
  const before = target.value.match(/^(.*,\s*)?/)[0];
  for (const option of target.list.options) option.value = before + (option.dataset.name ??= option.value);
});

// A file is either chosen or pasted, and one that is too large is refused before it is read.
document.addEventListener("input", ({ target }) => {
  const chooser = target.closest(".field")?.querySelector("[type=file]");
  if (!chooser) return;
  (target === chooser ? target.closest(".field").querySelector("textarea") : chooser).value = "";
  const largest = Number(chooser.dataset.largest);
  chooser.setCustomValidity(chooser.files[0]?.size > largest ? `The limit is ${Math.round(largest / 2 ** 20)} MB.` : "");
});

// A tick that brings its own fields. With none ticked a command would mean everyone, so one must be.
document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-enables]")) return;
  document.getElementById(target.dataset.enables).disabled = !target.checked;
  const ticks = [...target.form.querySelectorAll("[data-enables]")];
  ticks[0].setCustomValidity(ticks.some((tick) => tick.checked) ? "" : "Tick at least one.");
});

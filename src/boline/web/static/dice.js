// Real dice: the switch that asks for them, and the prompt for each roll.

const dialog = document.getElementById("dice");
const faces = document.getElementById("dice-faces");
const setting = `real dice ${document.getElementById("page").dataset.seat}`;
const toggle = document.getElementById("real-dice");

if (toggle) {
  toggle.checked = localStorage.getItem(setting) === "true";
  toggle.addEventListener("change", () => localStorage.setItem(setting, toggle.checked));
}

export const wantsRealDice = () => Boolean(toggle?.checked);

function faceInput(sides, label) {
  const input = document.createElement("input");
  input.setAttribute("aria-label", label);
  return Object.assign(input, { type: "number", inputMode: "numeric", min: 1, max: sides, required: true });
}

// Resolves to the faces, to none if Boline is to roll them, to null if it is to roll all the rest as well, or to
// undefined if the act is called off.
export function askFaces({ name, whose, count, sides }) {
  document.getElementById("dice-title").textContent = `Roll ${count > 1 ? count : "a "}d${sides}`;
  document.getElementById("dice-for").textContent = whose ? `${whose}: the ${name} roll.` : `The ${name} roll.`;
  const inputs = Array.from({ length: count }, (_, index) => faceInput(sides, `Die ${index + 1}`));
  faces.replaceChildren(...inputs);
  dialog.returnValue = "";
  dialog.showModal();
  inputs[0].focus();
  return new Promise((resolve) => {
    const answers = () => ({ typed: inputs.map((input) => input.valueAsNumber), one: [], rest: null });
    dialog.addEventListener("close", () => resolve(answers()[dialog.returnValue]), { once: true });
  });
}

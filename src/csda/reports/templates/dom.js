// Users' text goes into a page by textContent and setAttribute alone, so that it stays text.
const $ = (selector, within = document) => within.querySelector(selector);

function setAttributes(element, values) {
  for (const [name, value] of Object.entries(values)) element.setAttribute(name, value);
}

function press(buttons, value) {
  for (const button of buttons.children) button.setAttribute("aria-pressed", button.value === value);
}

function onPress(buttons, action) {
  for (const button of buttons.children) button.onclick = () => action(button.value);
}

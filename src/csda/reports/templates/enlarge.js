// A click on a figure's picture shows it as large as the window allows.
const enlargeable = [...document.querySelectorAll("main figure .picture")];
let enlarged = 0;

function enlarge(index) {
  enlarged = Math.min(Math.max(index, 0), enlargeable.length - 1);
  const figure = enlargeable[enlarged].closest("figure").cloneNode(true);
  $(".picture", figure).onclick = () => $("#viewer").close();
  $("#viewer figure").replaceWith(figure);
  if (!$("#viewer").open) $("#viewer").showModal();
}

enlargeable.forEach((button, index) => (button.onclick = () => enlarge(index)));
$("#previous").onclick = () => enlarge(enlarged - 1);
$("#next").onclick = () => enlarge(enlarged + 1);
$("#close").onclick = () => $("#viewer").close();
$("#viewer").onclose = () => enlargeable[enlarged].focus();
document.onkeydown = ({ key }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (step && $("#viewer").open) enlarge(enlarged + step);
};

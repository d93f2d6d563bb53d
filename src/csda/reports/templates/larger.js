// The report's larger view of one photo.
const VIEWS = ["photo", "overlay", ...(photos.some((photo) => photo.strip) ? ["colorspace"] : [])];

const larger = {
  index: 0,
  view: "overlay",

  show(index = this.index, view = this.view) {
    this.index = Math.min(Math.max(index, 0), tiles.photos.length - 1);
    this.view = view;
    const photo = tiles.photos[this.index];
    const pictures = view === "colorspace" ? colorspacePictures(photo) : [];
    const figure = tickable(figureOf(photo), photo);
    if (pictures.length) showStrip(figure, photo, pictures);
    $("button", figure).onclick = () => this.flip(1);
    $(".state", figure).append(` · ${this.index + 1} of ${tiles.photos.length}`);
    $("#large").replaceChildren(figure);
    $("#viewer").dataset.view = view;
    press($("#views"), view);
    if (!$("#viewer").open) $("#viewer").showModal();
  },

  flip(step) {
    this.show(this.index, VIEWS.at((VIEWS.indexOf(this.view) + step) % VIEWS.length));
  },
};

function showStrip(figure, { width, height, strip }, pictures) {
  setAttributes($("svg", figure), { viewBox: `0 0 ${width} ${strip}` });
  setAttributes($("svg svg", figure), { viewBox: `0 ${height} ${width} ${strip}`, height: strip });
  const labels = Object.assign(document.createElement("div"), { className: "labels" });
  for (const { label } of pictures) labels.appendChild(document.createElement("span")).textContent = label;
  figure.prepend(labels);
}

const LARGER_KEYS = {
  ArrowLeft: () => larger.show(larger.index - 1),
  ArrowRight: () => larger.show(larger.index + 1),
  ArrowUp: () => larger.flip(-1),
  ArrowDown: () => larger.flip(1),
  " ": () => $("#large input").click(),
  ...Object.fromEntries(VIEWS.map((view, i) => [i + 1, () => larger.show(larger.index, view)])),
};
document.onkeydown = (event) => {
  const action = LARGER_KEYS[event.key];
  if (!$("#viewer").open || !action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
};

for (const button of $("#views").children) button.hidden = !VIEWS.includes(button.value);
onPress($("#views"), (view) => larger.show(larger.index, view));
$("#previous").onclick = LARGER_KEYS.ArrowLeft;
$("#next").onclick = LARGER_KEYS.ArrowRight;
$("#close").onclick = () => $("#viewer").close();
$("#viewer").onclose = () => $("button", tiles.reach(larger.index)).focus();

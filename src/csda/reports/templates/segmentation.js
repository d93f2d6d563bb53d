"use strict";
const $ = (selector, within = document) => within.querySelector(selector);

const photos = JSON.parse($("#rows").textContent).map(
  ([name, status, confidence, share, picture, width, height, strip, outline, faults]) => ({
    name, status, confidence, share, picture, width, height, strip, outline, faults,
    group: status === "to review" || status === "confident" ? "blade" : status,
    folder: name.slice(0, Math.max(0, name.lastIndexOf("/"))) || ".",
    ticked: false,
  }),
);
const ORDERS = {
  doubt: (a, b) => (b.status === "to review") - (a.status === "to review") || a.confidence - b.confidence,
  name: () => 0,
  size: (a, b) => a.share - b.share,
};
const VIEWS = ["photo", "overlay", ...(photos.some((photo) => photo.strip) ? ["colorspace"] : [])];
const TILES_AT_ONCE = 48;

let group = photos.find((photo) => photo.group === "blade")?.group ?? photos[0]?.group ?? "blade";
let listed = [];
let opened = 0;
let view = "overlay";

// Names go in by textContent and setAttribute alone, so they stay text.
function figureOf(photo, view, onClick) {
  const figure = $("#tile").content.firstElementChild.cloneNode(true);
  const [top, height] = view === "colorspace" ? [photo.height, photo.strip] : [0, photo.height];
  const set = (selector, values) =>
    Object.entries(values).forEach(([name, value]) => $(selector, figure).setAttribute(name, value));
  set("svg", { viewBox: `0 0 ${photo.width} ${height}` });
  set("svg svg", { viewBox: `0 ${top} ${photo.width} ${height}`, width: photo.width, height });
  set("image", { href: photo.picture, width: photo.width, height: photo.height + photo.strip });
  set("path", { d: photo.outline });
  set("button", { "aria-label": photo.name });
  $("b", figure).textContent = photo.name;
  const note = $("span span", figure);
  const trust = photo.confidence === null ? "Corrected" : `Confidence ${photo.confidence.toFixed(2)}`;
  note.textContent = `${trust} · ${(100 * photo.share).toFixed(1)}% blade`;
  if (photo.faults) note.append(` · ${photo.faults}`);
  note.classList.toggle("warning", photo.status === "to review" || !!photo.faults);
  $("input", figure).checked = photo.ticked;
  $("input", figure).onchange = () => tick(photo);
  $("button", figure).onclick = onClick;
  return figure;
}

function press(buttons, value) {
  for (const button of buttons.children) button.setAttribute("aria-pressed", button.value === value);
}

const isIn = (photo, group) => (group === "fly again" ? photo.faults : photo.group === group);

function list() {
  const folder = $("#folder").value;
  const inFolder = photos.filter((photo) => !folder || photo.folder === folder);
  for (const button of $("#groups").children) {
    $("span", button).textContent = inFolder.filter((photo) => isIn(photo, button.value)).length;
  }
  press($("#groups"), group);
  listed = inFolder.filter((photo) => isIn(photo, group)).sort(ORDERS[$("#order").value]);
  $("#tiles").replaceChildren();
  $("#end").textContent = listed.length ? "" : "No photos in this group.";
  addTiles();
}

function addTiles() {
  const first = $("#tiles").childElementCount;
  const batch = listed.slice(first, first + TILES_AT_ONCE);
  if (!batch.length) return;
  $("#tiles").append(...batch.map((photo, i) => figureOf(photo, "overlay", () => show(first + i))));
  // Observing afresh reports the end again if it is still in sight.
  nearEnd.unobserve($("#end"));
  nearEnd.observe($("#end"));
}

const nearEnd = new IntersectionObserver(
  (changes) => changes.some((change) => change.isIntersecting) && addTiles(),
  { rootMargin: "1000px" },
);

function show(index) {
  opened = Math.min(Math.max(index, 0), listed.length - 1);
  $("#large").replaceChildren(figureOf(listed[opened], view, () => flip(1)));
  $("#large span span").append(` · ${opened + 1} of ${listed.length}`);
  $("#viewer").dataset.view = view;
  press($("#views"), view);
  if (!$("#viewer").open) $("#viewer").showModal();
}

function setView(name) {
  view = name;
  show(opened);
}

function flip(step) {
  setView(VIEWS.at((VIEWS.indexOf(view) + step) % VIEWS.length));
}

function tick(photo) {
  photo.ticked = !photo.ticked;
  const tile = $("#tiles").children[listed.indexOf(photo)];
  if (tile) $("input", tile).checked = photo.ticked;
  const count = photos.filter((photo) => photo.ticked).length;
  $("#download span").textContent = count;
  $("#download").disabled = !count;
}

const KEYS = {
  ArrowLeft: () => show(opened - 1),
  ArrowRight: () => show(opened + 1),
  ArrowUp: () => flip(-1),
  ArrowDown: () => flip(1),
  " ": () => $("#large input").click(),
  ...Object.fromEntries(VIEWS.map((name, i) => [i + 1, () => setView(name)])),
};
document.onkeydown = (event) => {
  if (!$("#viewer").open || !KEYS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key]();
};

for (const button of $("#groups").children) {
  button.onclick = () => {
    group = button.value;
    list();
  };
}
for (const button of $("#views").children) {
  button.hidden = !VIEWS.includes(button.value);
  button.onclick = () => setView(button.value);
}
for (const link of document.querySelectorAll("a[data-folder]")) {
  link.onclick = () => {
    $("#folder").value = link.dataset.folder;
    if (link.closest("#fly-again")) group = "fly again";
    list();
  };
}
$("#folder").onchange = $("#order").onchange = list;
$("#previous").onclick = KEYS.ArrowLeft;
$("#next").onclick = KEYS.ArrowRight;
$("#close").onclick = () => $("#viewer").close();
$("#download").onclick = () => {
  const lines = photos.filter((photo) => photo.ticked).map((photo) => `${photo.name}\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "text/plain" }));
  link.download = "to-correct.txt";
  link.click();
};
list();

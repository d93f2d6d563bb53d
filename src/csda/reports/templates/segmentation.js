// The report's list of photos: its filters, and the ticks on its tiles.
const groupButtons = [...$("#groups").children];
const tiles = new Tiles($("#tiles"), $("#end"), (photo, index) => {
  const figure = tickable(figureOf(photo), photo);
  $("button", figure).onclick = () => larger.show(index);
  return figure;
});
let group = "blade";

function tickable(figure, photo) {
  $("input", figure).checked = photo.isTicked;
  $("input", figure).onchange = ({ target }) => {
    ticks.set(photo, target.checked);
    showTicks();
  };
  return figure;
}

function showTicks() {
  [...$("#tiles").children].forEach((tile, i) => ($("input", tile).checked = tiles.photos[i].isTicked));
  const count = ticks.photos().length;
  $("#download span").textContent = count;
  $("#download").disabled = $("#untick").hidden = !count;
}

function list(wanted = group) {
  const folder = $("#folder").value;
  for (const button of groupButtons) $("span", button).textContent = photosIn(folder, button.value).length;
  press($("#groups"), (group = wanted));
  tiles.list(photosIn(folder, group).sort(ORDERS[$("#order").value]));
}

// In the wanted group if the folder has photos there, and otherwise in the first that has.
function listFolder(folder, wanted = group) {
  $("#folder").value = folder;
  const groups = [wanted, ...groupButtons.map((button) => button.value)];
  list(groups.find((name) => photosIn(folder, name).length));
}

for (const link of document.querySelectorAll("a[data-folder]")) {
  link.onclick = () => listFolder(link.dataset.folder, link.dataset.group);
}
onPress($("#groups"), list);
$("#folder").onchange = () => listFolder($("#folder").value);
$("#order").onchange = () => list();
$("#download").onclick = () => ticks.download();
$("#untick").onclick = () => {
  if (!confirm(`Clear all ${ticks.photos().length} ticks?`)) return;
  for (const photo of ticks.photos()) ticks.set(photo, false);
  showTicks();
};
// Another tab may show the same report.
window.onstorage = () => {
  ticks.load();
  showTicks();
};
ticks.load();
listFolder("");
showTicks();

// Joins the page's controls to their actions, and opens the queue.
const BUTTONS = {
  undo: () => editor.step(-1),
  redo: () => editor.step(1),
  model: () => editor.restore(),
  "no-blade": () => editor.empty(),
  accept: () => editor.accept(),
  previous: () => editor.go(-1),
  next: () => editor.go(1),
  "zoom-in": () => zoomBy(ZOOM_STEP),
  "zoom-out": () => zoomBy(1 / ZOOM_STEP),
  zoom: () => toggleZoom(),
  "show-help": () => $("#help").showModal(),
  "show-adapt": () => $("#adapt").showModal(),
  "show-fly-again": () => showFaults().catch((error) => trouble.tell(error.message)),
};

// The server's template has escaped the names.
async function showFaults() {
  $("#faults > div").innerHTML = await (await ask("fly-again")).text();
  $("#faults").showModal();
}

$("#faults").onclick = (event) => {
  const { folder, group } = event.target.dataset;
  if (!folder) return;
  event.preventDefault();
  $("#faults").close();
  [$("#folder").value, $("#group").value] = [folder, group];
  queue.list();
};

for (const [id, action] of Object.entries(BUTTONS)) $(`#${id}`).onclick = action;
onPress($("#tools"), (tool) => editor.setTool(tool));
onPress($("#views"), (view) => editor.setView(view));
$("#folder").onchange = $("#group").onchange = () => queue.list();
$("#brush").oninput = () => pointer.show();

// After a click on a control, Enter and Space belong to the photo again.
$("main").onclick = ({ target, detail }) => detail && !target.closest("#notices") && stage.element.focus();
for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = () => stage.element.focus();
window.onbeforeunload = (event) => {
  if (editor.unsaved) event.preventDefault();
};

editor.setTool("blade");
queue.list();

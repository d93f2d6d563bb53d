// The keyboard. The page's help lists these.
const ZOOM_STEP = Math.SQRT2;
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

const zoomBy = (factor, about) => moveView(() => camera.zoomBy(factor, about));

function toggleZoom(about) {
  if (camera.isFitted) zoomBy(1 / camera.zoom, about);
  else moveView(() => camera.fit());
}

function resizeBrush(steps) {
  $("#brush").stepUp(steps);
  pointer.show();
}

// Past the stage's edge, the photo moves instead.
function nudge(direction, step) {
  const wanted = (pointer.point ?? camera.centre).map((at, i) => at + direction[i] * step);
  const point = wanted.map((at, i) => clamp(at, 0, camera.stage[i] - 1));
  moveView(() => camera.pan(point.map((at, i) => at - wanted[i])));
  pointer.isByKeys = true;
  pointer.move(point);
}

const HELD_KEYS = {
  arrowleft: () => editor.go(-1),
  arrowright: () => editor.go(1),
  "+": () => zoomBy(ZOOM_STEP, pointer.point ?? undefined),
  "=": () => HELD_KEYS["+"](),
  "-": () => zoomBy(1 / ZOOM_STEP, pointer.point ?? undefined),
  "[": () => resizeBrush(-2),
  "]": () => resizeBrush(2),
};

// These act once however long they are held, or Enter would accept photos unseen.
const KEYS = {
  arrowup: () => editor.flip(-1),
  arrowdown: () => editor.flip(1),
  1: () => editor.setView("photo"),
  2: () => editor.setView("overlay"),
  3: () => editor.setView("colorspace"),
  b: () => editor.setTool("blade"),
  x: () => editor.setTool("not blade"),
  p: () => editor.setTool("brush"),
  e: () => editor.setTool("eraser"),
  n: () => editor.empty(),
  m: () => editor.restore(),
  z: () => toggleZoom(pointer.point ?? undefined),
  "?": () => $("#help").showModal(),
  enter: () => editor.accept(),
  " ": () => pointer.down(pointer.point ?? camera.centre),
};

function actionOf({ key: typed, target, repeat, shiftKey, altKey, ctrlKey, metaKey }) {
  const key = typed.toLowerCase();
  if (target.closest("dialog, select, input[type=text]")) return null;
  if (target.closest("button, a") && (key === "enter" || key === " ")) return null;
  if (target.closest("input") && key in ARROWS) return null;
  // Some keyboards type the brackets with Alt or AltGr, which counts as Ctrl too.
  if (key === "[" || key === "]") return metaKey ? null : HELD_KEYS[key];
  if (altKey) return null;
  if (ctrlKey || metaKey) return { z: () => editor.step(shiftKey ? 1 : -1), y: () => editor.step(1) }[key];
  if (shiftKey && key in ARROWS) return () => nudge(ARROWS[key], repeat ? 16 : 6);
  return HELD_KEYS[key] ?? (repeat && key in KEYS ? () => {} : KEYS[key]);
}

document.onkeydown = (event) => {
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
};
document.onkeyup = ({ key }) => key === " " && !pressed.size && pointer.up();

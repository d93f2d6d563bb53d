// Mouse, pen and fingers on the stage. The keyboard moves and presses the same pointer.
const DRAG_FROM = 6;
const MOST_POINTS = 20000;
const SECOND_BUTTON = 2;
const PEN_ERASER = 5;

const pointer = {
  point: null,
  isByKeys: false,
  gesture: null,

  get isBrush() {
    return editor.tool === "brush" || editor.tool === "eraser";
  },

  // `isOpposite` takes away where the tool would add, and adds where it would take away.
  down(point, { isOpposite = false, onlyPans = false } = {}) {
    const isBlade = (editor.tool === "blade" || editor.tool === "brush") !== isOpposite;
    this.point = point;
    this.gesture = { from: point, isBlade, pans: onlyPans, sheet: editor.sheet };
    if (!this.isBrush || onlyPans || !editor.canEdit) return;
    const radius = Math.max($("#brush").value / camera.scale, 0.5);
    this.gesture.stroke = { points: [camera.toPhoto(point)], radius, is_blade: isBlade };
    stage.strokes.add(this.gesture.stroke);
    stage.redraw();
  },

  move(point) {
    const { gesture, point: last } = this;
    this.point = point;
    this.show();
    if (gesture?.stroke) {
      if (gesture.stroke.points.length < MOST_POINTS) gesture.stroke.points.push(camera.toPhoto(point));
      stage.redraw();
    } else if (gesture && !this.isByKeys) {
      gesture.pans ||= distance(point, gesture.from) > DRAG_FROM;
      if (gesture.pans) moveView(() => camera.pan(point.map((at, i) => at - last[i])));
    }
  },

  up() {
    const { gesture } = this;
    if (!gesture || gesture.sheet !== editor.sheet) return this.cancel();
    this.gesture = null;
    if (gesture.stroke) editor.paint(gesture.stroke);
    else if (!gesture.pans && !this.isBrush) editor.click(gesture.from, gesture.isBlade);
  },

  cancel() {
    stage.strokes.delete(this.gesture?.stroke);
    this.gesture = null;
    stage.redraw();
  },

  show() {
    const cursor = $("#cursor");
    cursor.hidden = !this.point || !(this.isBrush || this.isByKeys);
    if (cursor.hidden) return;
    const side = `${this.isBrush ? 2 * $("#brush").value : 12}px`;
    Object.assign(cursor.style, { left: `${this.point[0]}px`, top: `${this.point[1]}px`, width: side, height: side });
  },
};

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function moveView(move) {
  move();
  stage.moved();
}

function pointOf(event) {
  const { left, top } = stage.element.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

// The points that are pressed, by their pointer. Two of them pinch.
const pressed = new Map();
let isPenNear = false;

function pinch(id, point) {
  const last = pressed.get(id);
  const other = [...pressed].find(([one]) => one !== id)[1];
  moveView(() => {
    camera.pan(point.map((at, i) => (at - last[i]) / 2));
    const middle = point.map((at, i) => (at + other[i]) / 2);
    camera.zoomBy((distance(point, other) + 1) / (distance(last, other) + 1), middle);
  });
}

stage.element.onpointerdown = (event) => {
  // A hand rests on the screen while it holds the pen.
  if (event.pointerType === "touch" && isPenNear) return;
  stage.element.setPointerCapture(event.pointerId);
  pressed.set(event.pointerId, pointOf(event));
  pointer.isByKeys = false;
  if (pressed.size > 1) return pointer.cancel();
  const adds = editor.tool === "blade" || editor.tool === "brush";
  const isRightClick = event.button === SECOND_BUTTON || event.ctrlKey; // As on a Mac.
  const isOpposite = isRightClick || event.shiftKey || (event.button === PEN_ERASER && adds);
  pointer.down(pointOf(event), { isOpposite, onlyPans: event.button === 1 });
};
stage.element.onpointermove = (event) => {
  const [id, point] = [event.pointerId, pointOf(event)];
  isPenNear ||= event.pointerType === "pen";
  if (pressed.size && !pressed.has(id)) return;
  pointer.isByKeys = false;
  if (pressed.size > 1) pinch(id, point);
  else pointer.move(point);
  if (pressed.has(id)) pressed.set(id, point);
};
stage.element.onpointerup = (event) => pressed.delete(event.pointerId) && pointer.up();
stage.element.onpointercancel = (event) => pressed.delete(event.pointerId) && pointer.cancel();
stage.element.onpointerleave = (event) => {
  isPenNear &&= event.pointerType !== "pen";
  $("#cursor").hidden = true;
};
stage.element.oncontextmenu = (event) => event.preventDefault();
stage.element.onwheel = (event) => {
  event.preventDefault();
  // A pinch on a touchpad comes as a wheel with Ctrl, in small steps.
  const pixels = clamp(event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1), -200, 200);
  moveView(() => camera.zoomBy(Math.exp(-pixels / 400), pointOf(event)));
};

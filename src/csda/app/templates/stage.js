// Draws the photo, its mask, the clicks and the stroke in progress.
const DETAIL_DELAY = 120;
const MOST_DETAIL = 8192;
const camera = new Camera();

const stage = {
  element: $("#stage"),
  context: $("#stage canvas").getContext("2d"),
  sheet: null,
  view: "overlay",
  panel: 0,
  detail: null,
  strokes: new Set(),

  show(sheet) {
    if (sheet?.photo !== this.sheet?.photo) {
      this.detail = null;
      if (sheet) camera.fit(sheet.size);
    }
    this.sheet = sheet;
    this.moved();
  },

  // The overview is too coarse for a closer look, so the part that is seen is asked for.
  moved() {
    this.redraw();
    $("#zoom").textContent = `${Math.round(100 * camera.zoom)}%`;
    clearTimeout(this.timer);
    const { sheet } = this;
    if (!sheet?.overview || Math.min(camera.zoom, 1) * sheet.size[0] < 1.1 * sheet.overview.width) return;
    this.timer = setTimeout(async () => {
      const [left, top, right, bottom] = camera.frame;
      const [width, height] = [right - left, bottom - top].map((side) =>
        clamp(Math.round(side * Math.min(camera.zoom, 1)), 1, MOST_DETAIL),
      );
      const query = new URLSearchParams({ left, top, right, bottom, width, height });
      const asked = (this.asked = askPicture(`${sheet.address}/view?${query}`).catch(() => null));
      const picture = await asked;
      if (!picture || asked !== this.asked || sheet.photo !== this.sheet?.photo) return;
      this.detail = { picture, box: [left, top, right - left, bottom - top] };
      this.redraw();
    }, DETAIL_DELAY);
  },

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  },

  draw() {
    const { context, sheet } = this;
    context.reset();
    if (!sheet) return;
    const [x, y] = camera.corner.map((at) => at * devicePixelRatio);
    context.setTransform(camera.zoom, 0, 0, camera.zoom, x, y);
    this.drawPhoto(context, sheet);
    const colour = getComputedStyle(this.element).getPropertyValue("--mask");
    for (const stroke of this.strokes) drawStroke(context, stroke, colour);
    context.resetTransform();
    if (this.view !== "overlay") return;
    paintMask(context, sheet.now.mask, camera, colour);
    context.scale(devicePixelRatio, devicePixelRatio);
    for (const [across, down, isBlade] of sheet.now.clicks) {
      drawMark(context, camera.toStage([across * sheet.size[0], down * sheet.size[1]]), isBlade);
    }
  },

  drawPhoto(context, { photo, size, overview, preview }) {
    const colorspace = this.view === "colorspace" && colorspacePictures(photo)[this.panel];
    if (colorspace || !overview) {
      const box = colorspace ? colorspace.box : [0, 0, photo.width, photo.height];
      if (preview) context.drawImage(preview, ...box, 0, 0, ...size);
      return;
    }
    const isPixelated = camera.zoom >= 3;
    context.imageSmoothingEnabled = !(isPixelated && overview.width === size[0]);
    context.drawImage(overview, 0, 0, ...size);
    context.imageSmoothingEnabled = !isPixelated;
    if (this.detail) context.drawImage(this.detail.picture, ...this.detail.box);
  },
};

function drawStroke(context, { points, radius, is_blade }, colour) {
  context.save();
  Object.assign(context, { lineWidth: 2 * radius, lineCap: "round", lineJoin: "round", globalAlpha: 0.5 });
  context.strokeStyle = is_blade ? colour : "white";
  context.beginPath();
  context.moveTo(points[0][0] + 0.01, points[0][1]);
  for (const point of points) context.lineTo(...point);
  context.stroke();
  context.restore();
}

function drawMark(context, [x, y], isBlade) {
  context.fillStyle = getComputedStyle($(isBlade ? ".adds" : ".removes")).backgroundColor;
  Object.assign(context, { strokeStyle: "white", lineWidth: 1.5 });
  context.beginPath();
  context.arc(x, y, 7, 0, 2 * Math.PI);
  context.fill();
  context.stroke();
  context.fillStyle = "white";
  context.fillRect(x - 4, y - 1, 8, 2);
  if (isBlade) context.fillRect(x - 1, y - 4, 2, 8);
}

new ResizeObserver(() => {
  const { width, height } = stage.element.getBoundingClientRect();
  stage.context.canvas.width = Math.round(width * devicePixelRatio);
  stage.context.canvas.height = Math.round(height * devicePixelRatio);
  camera.resize([width, height]);
  stage.draw();
  stage.moved();
}).observe(stage.element);

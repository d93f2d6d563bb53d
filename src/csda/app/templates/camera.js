// Which part of the photo is on the stage. A stage point is in CSS pixels from its corner.
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const MOST_ZOOM = 16;

class Camera {
  size = [1, 1];
  stage = [1, 1];
  corner = [0, 0];
  scale = 1;

  get fittingScale() {
    return Math.min(this.stage[0] / this.size[0], this.stage[1] / this.size[1]);
  }

  get isFitted() {
    return Math.abs(this.scale / this.fittingScale - 1) < 1e-6;
  }

  // The screen's own pixels for each of the photo's.
  get zoom() {
    return this.scale * devicePixelRatio;
  }

  get centre() {
    return this.stage.map((side) => side / 2);
  }

  // Left, top, right and bottom of what can be seen, in whole pixels of the photo.
  get frame() {
    const low = this.toPhoto([0, 0]).map((at, i) => clamp(Math.floor(at), 0, this.size[i] - 1));
    const high = this.toPhoto(this.stage).map((at, i) => clamp(Math.ceil(at), low[i] + 1, this.size[i]));
    return [...low, ...high];
  }

  toPhoto(point) {
    return point.map((at, i) => (at - this.corner[i]) / this.scale);
  }

  toStage(place) {
    return place.map((at, i) => at * this.scale + this.corner[i]);
  }

  fit(size = this.size) {
    this.size = size;
    this.scale = this.fittingScale;
    this.pan([0, 0]);
  }

  resize(stage) {
    const wasFitted = this.isFitted;
    this.stage = stage.map((side) => Math.max(side, 1));
    if (wasFitted) this.fit();
    else this.pan([0, 0]);
  }

  zoomBy(factor, about = this.centre) {
    const place = this.toPhoto(about);
    const limits = [this.fittingScale, 1 / devicePixelRatio];
    this.scale = clamp(this.scale * factor, Math.min(...limits), Math.max(...limits, MOST_ZOOM));
    this.pan(this.toStage(place).map((at, i) => about[i] - at));
  }

  // A side that is shorter than the stage stays in its middle, and a longer one covers it.
  pan(shift) {
    this.corner = this.corner.map((at, i) => {
      const spare = this.stage[i] - this.size[i] * this.scale;
      return spare >= 0 ? spare / 2 : clamp(at + shift[i], spare, 0);
    });
  }
}

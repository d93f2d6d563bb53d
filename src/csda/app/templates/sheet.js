// A photo that is open: its pictures, the steps of its mask, and the saving of each step.
const MOST_CLICKS = 100;
const MOST_STEPS = 200;

// What outlasts a visit to a photo. The pictures do not, since they are large.
const histories = new WeakMap();

class Sheet {
  static async open(photo) {
    const sheet = Object.assign(new Sheet(), { photo, address: `photos/${photo.key}` });
    const [overview, preview] = await Promise.all([
      askPicture(`${sheet.address}/overview`).catch((error) => void (sheet.lack = error)),
      askPicture(photo.picture).catch(() => null),
      sheet.read(),
    ]);
    return Object.assign(sheet, { overview, preview });
  }

  async read() {
    const { size, version, mask, row } = await (await ask(this.address)).json();
    this.size = size;
    this.history = histories.get(this.photo);
    if (this.history?.version !== version) {
      this.history = { version, steps: [{ mask, isCorrected: Boolean(version), clicks: [] }], at: 0 };
    }
    this.adopt({ version, mask, row });
  }

  get now() {
    return this.history.steps[this.history.at];
  }

  canStep(by) {
    return this.history.at + by in this.history.steps;
  }

  // Each of these saves one change, and calls `onShown` when the new mask is known.
  step(by, onShown) {
    if (!this.canStep(by)) return;
    this.history.at += by;
    onShown();
    return this.save({}, () => {});
  }

  set(mask, onShown) {
    this.push({ mask: mask ?? this.now.mask, isCorrected: Boolean(mask), clicks: [] });
    onShown();
    return this.save({}, () => {});
  }

  click(place, frame, onShown) {
    const places = [...this.now.clicks, place].slice(-MOST_CLICKS);
    return this.save({ mask: this.now.mask, clicks: { places, frame } }, (mask) => {
      this.push({ mask, isCorrected: true, clicks: places });
      onShown();
    });
  }

  paint(stroke, onShown) {
    return this.save({ mask: this.now.mask, stroke }, (mask) => {
      this.push({ mask, isCorrected: true, clicks: this.now.clicks });
      onShown();
    });
  }

  push(step) {
    const { history } = this;
    history.steps = [...history.steps.slice(0, history.at + 1), step].slice(-MOST_STEPS);
    history.at = history.steps.length - 1;
    histories.set(this.photo, history);
  }

  // Ends only when the change is saved, or the person has given it up.
  async save(work, onMask) {
    for (;;) {
      try {
        const { version } = this.history;
        const mask = this.now.isCorrected ? this.now.mask : null;
        const nextLine = linesOf(await post(this.address, { version, mask, ...work }));
        const made = await nextLine();
        if (work.mask) onMask(made.mask);
        work = {};
        this.adopt(await nextLine());
        break;
      } catch (error) {
        if (!(error instanceof Trouble)) throw error;
        if ((await trouble.ask(this.photo, error)) === "discard") return this.discard();
        this.history.version = error.version ?? this.history.version;
      }
    }
    trouble.clear();
  }

  async discard() {
    trouble.clear();
    histories.delete(this.photo);
    await ask(`${this.address}/unsaved?version=${this.history.version}`, { method: "DELETE" });
    await this.read();
  }

  // The model's mask may be a newer one than the step remembers.
  adopt({ version, mask, row }) {
    this.history.version = version;
    this.now.mask = mask;
    Object.assign(this.photo, readPhoto(row));
  }
}

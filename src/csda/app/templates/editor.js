// The photo on the stage, the tool in hand, and what each action does.
const editor = {
  photo: null,
  tool: "blade",
  // The sheet of each change that is not saved yet.
  changing: [],
  turn: Promise.resolve(),
  next: null,

  get unsaved() {
    return this.changing.length;
  },

  get sheet() {
    return stage.sheet?.photo === this.photo ? stage.sheet : null;
  },

  get canEdit() {
    return Boolean(this.sheet?.overview) && !trouble.isAsking;
  },

  async open(photo) {
    this.photo = photo;
    queue.point(photo);
    if (!trouble.isAsking) trouble.clear();
    stage.element.ariaBusy = Boolean(photo);
    this.refresh();
    const sheet = photo && (await this.sheetOf(photo).catch((error) => trouble.tell(error.message)));
    if (photo !== this.photo) return;
    stage.show(sheet ?? null);
    stage.element.ariaBusy = false;
    stage.element.focus({ preventScroll: true });
    relocation.offer(sheet?.lack);
    this.setView(stage.view, stage.panel);
    if (sheet) queue.update(photo);
    const next = sheet?.overview && queue.after(photo);
    this.next = next && { photo: next, sheet: this.sheetOf(next).catch(() => null) };
  },

  // A photo with changes under way is not read again, since the server has yet to see them.
  async sheetOf(photo) {
    const held = [...this.changing, stage.sheet].find((sheet) => sheet?.photo === photo);
    const sheet = held ?? (this.next?.photo === photo && (await this.next.sheet));
    return sheet?.overview ? sheet : Sheet.open(photo);
  },

  go(by) {
    const photo = queue.after(this.photo, by);
    if (photo) this.open(photo);
  },

  // Changes take turns, and each stays with the photo that was on the stage when it was made.
  change(make) {
    if (!this.canEdit) return;
    const { sheet } = this;
    this.changing.push(sheet);
    this.refresh();
    this.turn = this.turn
      .then(() => make(sheet, () => this.refresh()))
      .catch((error) => trouble.tell(error.message))
      .then(() => {
        this.changing.shift();
        this.refresh();
        queue.update(sheet.photo);
      });
    return this.turn;
  },

  click(point, isBlade) {
    const [x, y] = camera.toPhoto(point).map((at, i) => at / camera.size[i]);
    if (x < 0 || x >= 1 || y < 0 || y >= 1) return;
    const { frame } = camera;
    this.setView("overlay");
    this.change((sheet, onShown) => sheet.click([x, y, isBlade], frame, onShown));
  },

  async paint(stroke) {
    this.setView("overlay");
    const lift = () => stage.strokes.delete(stroke) && this.refresh();
    await this.change((sheet) => sheet.paint(stroke, lift));
    lift();
  },

  step(by) {
    this.change((sheet, onShown) => sheet.step(by, onShown));
  },

  empty() {
    this.change((sheet, onShown) => sheet.set([], onShown));
  },

  restore() {
    this.change((sheet, onShown) => sheet.now.isCorrected && sheet.set(null, onShown));
  },

  // The queue is done with the last photo that needed review, or else with the last of all.
  async accept() {
    const { photo } = this;
    const saved = this.change((sheet, onShown) => sheet.now.isCorrected || sheet.set(sheet.now.mask, onShown));
    if (!saved) return;
    this.go(1);
    await saved;
    const isLast = photo.isDoubtful || !queue.after(photo);
    if (isLast && photo.status === "corrected" && !photosIn("", "to review").length) $("#adapt").showModal();
  },

  setTool(tool) {
    this.tool = $("main").dataset.tool = tool;
    press($("#tools"), tool);
    pointer.show();
  },

  // A colorspace of more than three channels takes several pictures, which come in turn.
  setView(view, panel = view === stage.view ? stage.panel + 1 : 0) {
    const pictures = this.photo ? colorspacePictures(this.photo) : [];
    stage.view = view === "colorspace" && !pictures.length ? "overlay" : view;
    stage.panel = panel < pictures.length ? panel : 0;
    press($("#views"), stage.view);
    $("#views [value=colorspace]").hidden = !pictures.length;
    $("#legend").hidden = stage.view !== "colorspace";
    const more = pictures.length > 1 ? ` · ${stage.panel + 1} of ${pictures.length}` : "";
    $("#legend").textContent = pictures[stage.panel]?.label + more;
    this.refresh();
  },

  flip(by) {
    const panels = (this.photo ? colorspacePictures(this.photo) : []).map((_, i) => ["colorspace", i]);
    const views = [["photo", 0], ["overlay", 0], ...panels];
    const at = stage.view === "colorspace" ? 2 + stage.panel : Number(stage.view === "overlay");
    this.setView(...views.at((at + by) % views.length));
  },

  refresh() {
    const { photo, sheet, canEdit } = this;
    $("#name").textContent = $("#name").title = photo?.name ?? "";
    $("#state").textContent = photo ? describe(photo) : "";
    $("#state").classList.toggle("warning", photo?.status === "to review" || Boolean(photo?.faults));
    const saving = trouble.isAsking ? "Not saved" : "Saving…";
    $("#saved").textContent = this.unsaved ? saving : photo?.status === "corrected" ? "Saved" : "";
    $("#saved").classList.toggle("warning", this.unsaved > 0);
    $("#undo").disabled = !(canEdit && sheet.canStep(-1));
    $("#redo").disabled = !(canEdit && sheet.canStep(1));
    $("#model").disabled = !(canEdit && sheet.now.isCorrected);
    $("#accept").disabled = $("#no-blade").disabled = !canEdit;
    $("#previous").disabled = !queue.after(photo, -1);
    $("#next").disabled = !queue.after(photo, 1);
    stage.redraw();
  },
};

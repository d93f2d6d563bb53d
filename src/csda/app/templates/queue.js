// The queue: its filters, its tiles and the progress. A change moves no photo until a filter does.
const queue = {
  tiles: new Tiles(
    $("#tiles"),
    $("#end"),
    (photo) => {
      const figure = figureOf(photo);
      const folder = Object.assign(document.createElement("small"), { textContent: photo.folder });
      if (photo.folder !== ".") $("b", figure).before(folder);
      $("b", figure).textContent = photo.name.split("/").at(-1);
      figure.title = photo.name;
      figure.onclick = () => editor.open(photo);
      return figure;
    },
    $("#queue"),
  ),

  get photos() {
    return this.tiles.photos;
  },

  list() {
    this.tiles.list(photosIn($("#folder").value, $("#group").value).sort(ORDERS.doubt));
    $("#queue").scrollTo(0, 0);
    this.count();
    editor.open(this.photos[0]);
  },

  after(photo, by = 1) {
    return this.photos[this.photos.indexOf(photo) + by];
  },

  point(photo) {
    $("#tiles [aria-current]")?.removeAttribute("aria-current");
    const tile = photo && this.tiles.reach(this.photos.indexOf(photo));
    tile?.setAttribute("aria-current", "true");
    tile?.scrollIntoView({ block: "nearest", inline: "nearest" });
  },

  update(photo) {
    const tile = this.tiles.tileOf(photo);
    if (tile) updateFigure(tile, photo);
    this.count();
  },

  count() {
    for (const option of $("#group").options) {
      option.textContent = `${option.dataset.name} (${photosIn($("#folder").value, option.value).length})`;
    }
    const [waiting, corrected] = ["to review", "corrected"].map((group) => photosIn("", group).length);
    const doubtful = photos.filter((photo) => photo.isDoubtful).length;
    Object.assign($("#progress"), { max: doubtful || 1, value: doubtful ? doubtful - waiting : 1 });
    const reviewed = doubtful ? `${doubtful - waiting} of ${doubtful} reviewed` : "No photo needs review";
    $("#count").textContent = `${reviewed} · ${corrected} corrected`;
    $("#show-adapt").hidden = !corrected;
    const left = waiting ? `${waiting} to review` : "none left to review";
    $("#adapt-count").textContent = `Corrected photos: ${corrected}, with ${left}.`;
  },
};

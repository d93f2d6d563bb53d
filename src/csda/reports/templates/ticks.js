// The photos that are ticked. The browser keeps them, by the report's place and the photo's content.
const ticks = {
  place: (photo) => `csda ${location.pathname} ${photo.key}`,

  load() {
    this.withStorage((storage) => {
      for (const photo of photos) photo.isTicked = storage.getItem(this.place(photo)) !== null;
    });
  },

  set(photo, isTicked) {
    photo.isTicked = isTicked;
    const place = this.place(photo);
    this.withStorage((storage) => (isTicked ? storage.setItem(place, "") : storage.removeItem(place)));
  },

  withStorage(action) {
    try {
      action(localStorage);
    } catch {
      $("#forgetful").hidden = false;
    }
  },

  photos: () => photos.filter((photo) => photo.isTicked),

  download() {
    const lines = this.photos().map((photo) => `${photo.name}\n`);
    const href = URL.createObjectURL(new Blob(lines, { type: "text/plain" }));
    Object.assign(document.createElement("a"), { href, download: "to-correct.txt" }).click();
  },
};

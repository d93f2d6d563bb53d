// A photo's preview with its outline, and a list of them that grows as it is scrolled.
const TILES_AT_ONCE = 48;

function figureOf(photo) {
  const figure = $("#tile").content.firstElementChild.cloneNode(true);
  const { width, height } = photo;
  setAttributes($("svg", figure), { viewBox: `0 0 ${width} ${height}` });
  setAttributes($("svg svg", figure), { viewBox: `0 0 ${width} ${height}`, width, height });
  setAttributes($("image", figure), { href: photo.picture, width, height: height + photo.strip });
  setAttributes($("button", figure), { "aria-label": photo.name });
  $("b", figure).textContent = photo.name;
  updateFigure(figure, photo);
  return figure;
}

function updateFigure(figure, photo) {
  figure.dataset.status = photo.status;
  $("path", figure).setAttribute("d", photo.outline);
  $(".state", figure).textContent = describe(photo);
  $(".state", figure).classList.toggle("warning", photo.status === "to review" || Boolean(photo.faults));
}

class Tiles {
  photos = [];

  // `end` follows the tiles. `scroller` is the element that scrolls them, unless the page does.
  constructor(grid, end, makeTile, scroller = null) {
    Object.assign(this, { grid, end, makeTile });
    this.nearEnd = new IntersectionObserver(
      (changes) => changes.some((change) => change.isIntersecting) && this.addSome(),
      { root: scroller, rootMargin: "1000px" },
    );
  }

  list(photos) {
    this.photos = photos;
    this.grid.replaceChildren();
    this.end.textContent = photos.length ? "" : "No photos in this group.";
    this.addSome();
  }

  addSome() {
    const first = this.grid.childElementCount;
    const some = this.photos.slice(first, first + TILES_AT_ONCE);
    if (!some.length) return;
    this.grid.append(...some.map((photo, i) => this.makeTile(photo, first + i)));
    // Observing afresh reports the end again if it is still in sight.
    this.nearEnd.unobserve(this.end);
    this.nearEnd.observe(this.end);
  }

  // Undefined where the list has not been scrolled that far.
  tileOf(photo) {
    return this.grid.children[this.photos.indexOf(photo)];
  }

  reach(index) {
    while (this.grid.childElementCount <= Math.min(index, this.photos.length - 1)) this.addSome();
    return this.grid.children[index];
  }
}

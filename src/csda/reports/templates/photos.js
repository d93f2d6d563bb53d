// The photos of an output folder, as reports/photos.py lists them, and the ways to pick from them.
function readPhoto([name, key, status, isDoubtful, confidence, share, picture, faults, ...preview]) {
  const [width, height, strip, outline, channels] = preview;
  const folder = name.slice(0, Math.max(0, name.lastIndexOf("/"))) || ".";
  return {
    name, key, status, isDoubtful, confidence, share, picture, faults,
    width, height, strip, outline, channels, folder,
  };
}

const { rows, labels: COLORSPACE_LABELS } = JSON.parse($("#rows").textContent);
const photos = rows.map(readPhoto);

const GROUPS = {
  all: () => true,
  blade: (photo) => photo.status === "to review" || photo.status === "confident",
  "to review": (photo) => photo.status === "to review",
  confident: (photo) => photo.status === "confident",
  "no blade": (photo) => photo.status === "no blade",
  corrected: (photo) => photo.status === "corrected",
  "fly again": (photo) => Boolean(photo.faults),
};

// The photos come in the order of their names, and sorting keeps that among equals.
const ORDERS = {
  doubt: (a, b) =>
    (b.status === "to review") - (a.status === "to review") || (a.confidence ?? 2) - (b.confidence ?? 2),
  name: () => 0,
  size: (a, b) => a.share - b.share,
};

const photosIn = (folder, group) =>
  photos.filter((photo) => (!folder || photo.folder === folder) && GROUPS[group](photo));

function describe(photo) {
  const trust = photo.confidence === null ? "Corrected" : `Confidence\u00a0${photo.confidence.toFixed(2)}`;
  const parts = [trust, `${(100 * photo.share).toFixed(1)}%\u00a0blade`, photo.faults];
  return [photo.status === "to review" && "To review", ...parts].filter(Boolean).join(" · ");
}

// The preview holds the photo, and below it these pictures side by side.
function colorspacePictures(photo) {
  const count = photo.strip && Math.round(photo.height / photo.strip);
  const labels =
    COLORSPACE_LABELS[photo.channels] ?? Array.from({ length: count }, (_, i) => `Picture ${i + 1} of Y`);
  const width = photo.width / labels.length;
  // Half a pixel in, or enlarging a picture would bring its neighbour's edge along.
  const box = (i) => [i * width + 0.5, photo.height + 0.5, width - 1, photo.strip - 1];
  return labels.map((label, i) => ({ label, box: box(i) }));
}

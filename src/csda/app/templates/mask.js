// Paints a mask from its runs: the rising places y * (width + 1) + x where blade starts and stops.
function firstFrom(flips, place) {
  let [low, high] = [0, flips.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (flips[middle] < place) low = middle + 1;
    else high = middle;
  }
  return low;
}

// One row of the screen at a time, so it costs the same at any size of photo and any zoom.
function paintMask(context, flips, camera, colour) {
  const [width, height] = camera.size;
  const [left, top] = camera.corner.map((at) => at * devicePixelRatio);
  const { zoom } = camera;
  const line = Math.round(1.5 * devicePixelRatio);
  const eachRun = (columns, paint) => {
    for (let i = 0; i < columns.length; i += 2) paint(columns[i], columns[i + 1]);
  };
  context.fillStyle = colour;
  let above = [];
  for (let row = -line; row < context.canvas.height + line; row++) {
    const y = Math.floor((row + 0.5 - top) / zoom);
    const start = y * (width + 1);
    const own = y >= 0 && y < height ? flips.slice(firstFrom(flips, start), firstFrom(flips, start + width + 1)) : [];
    const columns = own.map((flip) => Math.round(left + (flip - start) * zoom));
    context.globalAlpha = 0.25;
    eachRun(columns, (from, to) => context.fillRect(from, row, to - from, 1));
    context.globalAlpha = 1;
    for (const column of columns) context.fillRect(column - (line >> 1), row, line, 1);
    // Merged in order, the flips of two rows bound the places where they differ.
    const changes = [...above, ...columns].sort((a, b) => a - b);
    eachRun(changes, (from, to) => to > from && context.fillRect(from, row - (line >> 1), to - from, line));
    above = columns;
  }
}

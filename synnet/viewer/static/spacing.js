// Where a network's parts go in a box of some size. Text keeps its size, so less of it fits as the network grows.

const HEADING = 62, EDGE = 8, LEAST_PITCH = 12, NAMED_PITCH = 17, LEAST_GAP = 22, MOST_PITCH = 190;
const pen = new OffscreenCanvas(1, 1).getContext("2d");

export function textWidth(text, font, family) {
  pen.font = `${font}px ${family}`;
  return pen.measureText(text).width;
}

// `detail` is 2 where a neuron has room for all its numbers, 1 for its output alone, or else 0.
export function space({ columns, neurons, synapses, blocks, unrolled }, width, height, family) {
  const heights = columns.map(({ fold }) => (fold ? [fold[0]] : []));
  for (const [, , , column, y] of neurons) heights[column].push(y);
  const steps = heights.flatMap((ys) => ys.sort((a, b) => a - b).slice(1).map((y, i) => y - ys[i]));
  const all = [...heights.flat(), ...synapses.flatMap(([, , lanes]) => lanes)], heading = unrolled ? 24 : HEADING;
  const top = Math.min(...all), step = Math.min(70, ...steps), rows = all.length ? (Math.max(...all) - top) / step + 1 : 1;
  const named = unrolled || ["input", "output"].some((side) => neurons.filter(([, , role]) => role === side).length > 2);
  const pitch = Math.max(named ? NAMED_PITCH : LEAST_PITCH, Math.min(MOST_PITCH, (height - heading - EDGE) / rows));
  const font = Math.round(Math.max(12, Math.min(20, Math.max(pitch / 7.5, Math.min(15, pitch / 3.8)), width / 52)));

  const margin = (isNamed) => {
    const names = neurons.filter(([, , role]) => isNamed(role)).map(([, name]) => textWidth(name, font + 1, family));
    return Math.max(18, Math.min(0.17 * width, 1 + Math.max(0, ...names))) + 10;
  };
  const left = blocks.length ? 0.36 * width / columns.length : margin((role) => unrolled || role === "input");
  const right = margin((role) => !unrolled && role === "output");
  const room = width - left - right - EDGE, gaps = Math.max(1, columns.length - 1);
  const lines = 2.4 * font + 4, widest = room / (3.4 * gaps + 2), roomy = !unrolled && Math.min((pitch - lines) / 2, widest) >= 1.75 * font;
  const detail = roomy ? 2 : Math.min(0.44 * pitch, widest) >= 1.6 * font ? 1 : 0;
  const radius = Math.floor(Math.max(5, Math.min(2.5 * font, widest, roomy ? (pitch - lines) / 2 : 0.43 * pitch)));
  const gap = Math.max(LEAST_GAP, Math.min(24 * font, (room - 2 * radius) / gaps));

  const tall = Math.max(pitch * rows, blocks.length ? height - heading - EDGE : 0);
  const used = [left + right + 2 * radius + gap * gaps, heading + EDGE + tall];
  const [spareX, spareY] = [width - used[0], height - used[1]].map((spare) => Math.max(0, spare / 2));
  const x = (column) => spareX + left + radius + gap * column;
  return {
    width: Math.max(width, used[0]), height: Math.max(height, used[1]), font, radius, gap, detail, left, right, x,
    under: roomy ? lines : 0, headingTop: spareY, headingBottom: spareY + heading - 6,
    y: (y) => spareY + heading + (tall - pitch * rows) / 2 + pitch * (0.5 + (y - top) / step) - (roomy ? lines / 2 - 4 : 0),
    block(block) {
      const own = blocks.filter(({ column }) => column === block.column), share = tall / own.length;
      const side = Math.min(share - 8, 0.72 * gap) * (block.parts ? 0.62 : 1);
      const cell = Math.min(side / Math.max(block.rows, block.columns), gap / 6);
      const [wide, high] = [cell * block.columns, Math.max(cell * block.rows, Math.min(12, side))];
      return { left: x(block.column) - wide / 2, top: spareY + heading + share * (own.indexOf(block) + 0.5) - high / 2, wide, high };
    },
  };
}

// A route is a list of cubic curves, each of four points. This one is an S from left to right.
export function bend([x0, y0], [x1, y1]) {
  const pull = 0.4 * (x1 - x0);
  return [[x0, y0], [x0 + pull, y0], [x1 - pull, y1], [x1, y1]];
}

// Return the route between two neurons. `passes` are its places in the columns between them.
export function route(from, to, passes, { radius: r, gap }, leftward) {
  if (from === to) return [[[from.x + 0.5 * r, from.y - 0.85 * r], [from.x + 1.5 * r, from.y - r - 20], [from.x - 1.5 * r, from.y - r - 20], [from.x - 0.5 * r, from.y - 0.85 * r]]];
  if (from.column === to.column) {
    const side = leftward ? -1 : 1, x = from.x + side * r, out = x + side * Math.min(0.3 * gap, 8 + 0.2 * Math.abs(to.y - from.y));
    return [[[x, from.y], [out, from.y], [out, to.y], [x, to.y]]];
  }
  if (from.column > to.column) {
    const below = Math.max(from.y, to.y) + 2.5 * r;
    return [[[from.x, from.y + r], [from.x, below], [to.x + 2 * r, below], [to.x + 0.7 * r, to.y + 0.7 * r]]];
  }
  const points = [[from.x + r, from.y], ...passes.flatMap(([x, y]) => [[x - r, y], [x + r, y]]), [to.x - r, to.y]];
  return points.slice(1).map((end, i) => bend(points[i], end));
}

export const pathOf = (curves) => `M${curves[0][0]}${curves.map((curve) => `C${curve.slice(1).join(" ")}`).join("")}`;

// The point at share t of one curve.
export function along(curve, t) {
  const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t ** 3];
  return [0, 1].map((axis) => curve.reduce((sum, point, i) => sum + weights[i] * point[axis], 0));
}

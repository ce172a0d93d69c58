// What is looked at, and from where. plotly.js only draws: it has no pinch, and picks no thin line.

const stage = byId("stage");
const add = (a, b, factor = 1) => a.map((value, k) => value + factor * b[k]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const triple = (values, n) => [values[3 * n], values[3 * n + 1], values[3 * n + 2]];

// ---- Where things are, in m.

function nodesOf(line, frame) {
  const start = triple(line.position, frame), nodes = ofFrame(line.nodes, frame);
  return Array.from({ length: nodes.length / 3 }, (_, n) => add(start, triple(nodes, n)));
}

const firstPaidOut = (line, frame) => Math.max(0, line.segments.indexOf(Math.min(line.stowed[frame] ?? 0, line.segments.at(-1))));

// A function from a mover's own axes to the scene's. Given a vertex's number, it deforms that too.
function placement(mover, frame) {
  const position = triple(mover.position, frame);
  const [w, ...axis] = mover.orientation.length ? ofFrame(mover.orientation, frame) : [1, 0, 0, 0];
  const amplitudes = mover.shapes ? ofFrame(mover.amplitudes, frame) : [], count = mover.vertices.length / 3;
  return (point, n) => {
    if (n !== undefined) amplitudes.forEach((size, m) => (point = add(point, triple(mover.shapes, m * count + n), size)));
    const turn = cross(axis, point);
    return add(add(add(position, point), turn, 2 * w), cross(axis, turn), 2);
  };
}

const centreOf = (mover, frame) => placement(mover, frame)(mover.centre);

// ---- Boxes, as [low, high].

function bounds(points) {
  const low = [Infinity, Infinity, Infinity], high = low.map((value) => -value);
  for (const point of points) point.forEach((value, k) => ((low[k] = Math.min(low[k], value)), (high[k] = Math.max(high[k], value))));
  return [low, high];
}

const sidesOf = ([low, high]) => add(high, low, -1);
const spanOf = (box) => Math.max(...sidesOf(box));
const middleOf = (box) => add(box[0], sidesOf(box), 0.5);
const boxAround = (centre, sides) => [add(centre, sides, -0.5), add(centre, sides, 0.5)];
const cube = (centre, side) => boxAround(centre, [side, side, side]);

// With a margin, and never flat.
function padded(box) {
  const span = spanOf(box) || spanOf(run.box) / 10;
  return boxAround(middleOf(box), sidesOf(box).map((side) => Math.max(side + 0.15 * span, 0.35 * span)));
}

// Each of these gives a function from a frame to the box in view.

function aroundMover(mover) {
  // A point has no size, so it is seen with its nearest neighbour, if that is close.
  const centre = centreOf(mover, shown.frame);
  const gaps = run.movers.map((other) => Math.hypot(...add(centreOf(other, shown.frame), centre, -1)));
  const side = 1.3 * mover.size || gaps.reduce((least, gap) => (gap ? Math.min(least, 2.4 * gap) : least), spanOf(run.box) / 10);
  return (frame) => cube(centreOf(mover, frame), side);
}

function aroundLine(line) {
  const boxes = run.time.map((_, frame) => bounds(nodesOf(line, frame)));
  const swept = bounds(boxes.flat()), sides = bounds(boxes.map(sidesOf))[1];
  if (spanOf(swept) < 3 * Math.max(...sides)) return () => padded(swept);
  return (frame) => padded(boxAround(middleOf(boxes[frame]), sides));
}

function aroundAll(frame) {
  const movers = run.movers.flatMap((mover) => cube(centreOf(mover, frame), mover.size));
  return padded(bounds([...movers, ...run.lines.flatMap((line) => nodesOf(line, frame))]));
}

// ---- The camera. Its lengths are those of plotly.js, where the box has a diagonal of 1.

// `fit` is the view that shows all of the box. `distance` is a multiple of its distance, and `shift` moves its target.
const camera = { boxAt: () => run.box, box: run.box, fit: { distance: 1, target: [0, 0, 0] } };
const TAN_HALF_VIEW = Math.tan(Math.PI / 8); // plotly.js sees 45° from bottom to top
const NEAREST = 0.01; // it draws nothing nearer
const focalLength = () => stage.clientHeight / 2 / TAN_HALF_VIEW; // px
const boxScale = () => 1 / Math.hypot(...sidesOf(camera.box));

function cameraAxes({ azimuth, elevation } = camera) {
  const back = [Math.cos(elevation) * Math.cos(azimuth), Math.cos(elevation) * Math.sin(azimuth), Math.sin(elevation)];
  const right = [-Math.sin(azimuth), Math.cos(azimuth), 0];
  return { right, up: cross(back, right), back };
}

const cameraTarget = () => add(camera.fit.target, camera.shift);
const cameraEye = () => add(cameraTarget(), cameraAxes().back, camera.distance * camera.fit.distance);

// A function from a point in m to how far it is right of the eye, above it and before it.
function seenFromEye() {
  const { right, up, back } = cameraAxes(), centre = middleOf(camera.box), scale = boxScale(), eye = cameraEye();
  return (point) => {
    const ray = point.map((value, k) => (value - centre[k]) * scale - eye[k]);
    return [dot(ray, right), dot(ray, up), -dot(ray, back)];
  };
}

// A function from those three to pixels of the stage.
function projection() {
  const focal = focalLength(), x = stage.clientWidth / 2, y = stage.clientHeight / 2;
  return ([right, up, depth]) => [x + (focal * right) / depth, y - (focal * up) / depth];
}

const FIRST_VIEW = { azimuth: -1.15, elevation: 0.37, distance: 1, shift: [0, 0, 0] };
const resetCamera = () => Object.assign(camera, FIRST_VIEW);
resetCamera();

// Find the nearest eye from which the first view has all of the box, and its labels, on the stage.
function fitCamera(frame) {
  camera.box = camera.boxAt(frame);
  const sides = sidesOf(camera.box), { right, up, back } = cameraAxes(FIRST_VIEW);
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((n) => sides.map((side, k) => side * boxScale() * (((n >> k) & 1) - 0.5)));
  camera.fit = { distance: 0, target: [0, 0, 0] };
  for (const [axis, room] of [[right, 0.44 * stage.clientWidth - 36], [up, 0.46 * stage.clientHeight - 16]]) {
    const slope = focalLength() / Math.max(room, 20);
    const [one, other] = [slope, -slope].map((by) => Math.max(...corners.map((corner) => dot(corner, back) + by * dot(corner, axis))));
    camera.fit.target = add(camera.fit.target, axis, (one - other) / (2 * slope));
    camera.fit.distance = Math.max(camera.fit.distance, (one + other) / 2);
  }
}

function plotlyCamera() {
  const named = ([x, y, z]) => ({ x, y, z });
  return { eye: named(cameraEye()), center: named(cameraTarget()), up: named([0, 0, 1]) };
}

// These three take pixels.

function orbit(across, down) {
  camera.azimuth -= across / 150;
  camera.elevation = clamp(camera.elevation + down / 150, -1.56, 1.56);
}

function pan(across, down) {
  const { right, up } = cameraAxes(), pixel = (camera.distance * camera.fit.distance) / focalLength();
  camera.shift = add(add(camera.shift, right, -across * pixel), up, down * pixel);
}

// What lay at `from` comes to `to`.
function zoom(factor, from, to) {
  const x = stage.clientWidth / 2, y = stage.clientHeight / 2;
  pan(x - from[0], y - from[1]);
  camera.distance = clamp(camera.distance / factor, 0.015, 10);
  pan(to[0] - x, to[1] - y);
}

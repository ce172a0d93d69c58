// What lies at a point of the scene, and its reading. Water and floor never stand in the way.

const REACH = { mouse: 9, touch: 22 }; // px from a line or a dot

// `pointer` is where a mouse hovers. `pinned` was tapped or chosen: { line, segment } or { part, point }.
// A pinned reading closes when the time changes, unless it `stays`, and then it follows the time.
const reading = { pointer: null, pinned: null };

function inView(point) {
  const [low, high] = camera.box;
  return point.every((value, k) => low[k] <= value && value <= high[k]);
}

// These two list hits. `gap` is in px from `pixel`, and `depth` is before the eye.

function* lineHits([x, y], reach) {
  const seen = seenFromEye(), project = projection();
  for (const [k, line] of run.lines.entries()) {
    const nodes = nodesOf(line, shown.frame), views = nodes.map(seen);
    for (let j = firstPaidOut(line, shown.frame); j < line.segments.length; j++) {
      const start = views[j], along = add(views[j + 1], start, -1);
      if (Math.max(start[2], views[j + 1][2]) <= NEAREST) continue;
      // Only the part before the eye can be projected.
      const cut = (NEAREST - start[2]) / along[2], ends = [start[2] < NEAREST ? cut : 0, views[j + 1][2] < NEAREST ? cut : 1];
      const [a, b] = ends.map((s) => add(start, along, s)), [ax, ay] = project(a), [bx, by] = project(b);
      const u = clamp(((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2) || 0, 0, 1);
      const pixel = [ax + u * (bx - ax), ay + u * (by - ay)], gap = Math.hypot(pixel[0] - x, pixel[1] - y);
      const s = ends[0] + ((ends[1] - ends[0]) * u * a[2]) / (u * a[2] + (1 - u) * b[2]);
      const point = add(nodes[j], add(nodes[j + 1], nodes[j], -1), s);
      if (gap <= reach && inView(point)) yield { line: k, segment: j, pixel, gap, depth: start[2] + s * along[2] };
    }
  }
}

function* dotHits([x, y], reach) {
  const seen = seenFromEye(), project = projection();
  for (const part of dotted()) {
    const point = centreOf(part, shown.frame), view = seen(point), pixel = project(view);
    const gap = Math.hypot(pixel[0] - x, pixel[1] - y);
    // Within its own radius a dot wins over the line that ends in it.
    if (gap <= reach && view[2] > NEAREST && inView(point)) yield { part, point, pixel, gap: gap - 4, depth: view[2] - part.size * boxScale() };
  }
}

// A function from a point of the stage to the nearest surface there, by the method of Möller and Trumbore.
function surfaceFinder() {
  const seen = seenFromEye();
  const solids = [...run.movers, ...run.scenery.filter(({ kind }) => kind === "obstacle")].map((part) => {
    const points = verticesOf(part, shown.frame);
    return { part, points, views: points.map(seen) };
  });
  return ([x, y]) => {
    const ray = [(x - stage.clientWidth / 2) / focalLength(), (stage.clientHeight / 2 - y) / focalLength(), 1];
    let nearest = { depth: Infinity };
    for (const { part, points, views } of solids) {
      for (let n = 0; n < part.triangles.length / 3; n++) {
        const corners = triple(part.triangles, n), [a, b, c] = corners.map((corner) => views[corner]);
        const ab = add(b, a, -1), ac = add(c, a, -1), p = cross(ray, ac), q = cross(ab, a), volume = dot(ab, p);
        const u = -dot(a, p) / volume, v = dot(ray, q) / volume, depth = dot(ac, q) / volume;
        if (!(u >= 0 && v >= 0 && u + v <= 1 && depth > NEAREST && depth < nearest.depth)) continue;
        const weights = [1 - u - v, u, v];
        const point = corners.reduce((sum, corner, k) => add(sum, points[corner], weights[k]), [0, 0, 0]);
        if (inView(point)) nearest = { part, point, depth, vertex: corners[largest(weights)] };
      }
    }
    return nearest;
  };
}

function pick(pixel, touch) {
  const surfaceAt = surfaceFinder(), surface = surfaceAt(pixel);
  // On a body, a line must be nearer, or those that hold a small body would take all of it.
  const reach = REACH[touch ? "touch" : "mouse"] / (run.movers.includes(surface.part) ? 2 : 1);
  const thin = [...lineHits(pixel, reach), ...dotHits(pixel, reach)].sort((a, b) => a.gap - b.gap);
  // A line that lies on a surface is not hidden by it.
  const found = thin.slice(0, 8).find((hit) => hit.depth < surfaceAt(hit.pixel).depth + 0.01);
  return found ?? (surface.part ? surface : null);
}

// The quantities that the tables and the readings give: tension is never left out.
const listed = () => [...new Set([quantity(), tension])].filter(Boolean);

function segmentWords(k, j) {
  const { segments } = run.lines[k];
  const lines = [`segment ${segments[j]}, at ${clockTime(shown.frame)}`];
  for (const of of listed().filter(({ ofBodies }) => !ofBodies)) {
    const [now, peak] = [present, reached].map((values) => amount(values(of.rows[k])[j], of));
    lines.push(`${of.name} ${now}`);
    if (peak !== now && shown.since) lines.push(`peak ${peak} since ${clockTime(shown.since - 1)}`);
  }
  return lines;
}

function partWords({ part, vertex, words = [] }) {
  if (!stressed() || !part.stress || vertex === undefined) return words;
  return [`${quantity().name} ${amount(ofFrame(part.stress, shown.frame)[vertex], quantity())}`, `at ${clockTime(shown.frame)}`];
}

function drawReading() {
  const hovered = reading.pointer && pick(reading.pointer, false), hit = hovered || reading.pinned;
  byId("reading").hidden = byId("ring").hidden = !hit;
  if (!hit) return;
  const line = run.lines[hit.line], ends = line && nodesOf(line, shown.frame).slice(hit.segment, hit.segment + 2);
  const point = line ? middleOf(ends) : hit.point, view = seenFromEye()(point), [x, y] = projection()(view);
  const visible = view[2] > NEAREST && inView(point);
  byId("ring").hidden = !visible || Boolean(hovered);
  Object.assign(byId("ring").style, { left: `${x}px`, top: `${y}px` });
  const words = line ? segmentWords(hit.line, hit.segment) : partWords(hit);
  // With a ring to show the place, the text can stand in a corner, away from it.
  const corner = [-10, y < 0.4 * stage.clientHeight && visible ? stage.clientHeight + 10 : -10];
  showReading(byId("reading"), hovered ? reading.pointer : corner, (line ?? hit.part).name, words);
}

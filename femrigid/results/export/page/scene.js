// The traces of one frame, and their colour scale. Like things share a trace, since each costs time.

const scene = byId("view");
const colorscale = () => quantity()?.colours.map((colour, k, stops) => [k / (stops.length - 1), colour]);
const showsPeaks = () => byId("between").checked && !stressed() && hasPeaks(quantity());

// WebGL has seven digits, so a box that is far from the origin is drawn there.
function sceneOrigin() {
  const centre = middleOf(camera.box);
  return Math.hypot(...centre) > 10 * run.far * spanOf(camera.box) ? centre : [0, 0, 0];
}

// A null among the points is a gap.
function coordinates(points) {
  const origin = sceneOrigin(), [x, y, z] = origin.map((zero, k) => points.map((point) => point && point[k] - zero));
  return { x, y, z, hoverinfo: "skip" };
}

function linesTrace(frame) {
  const points = [], color = [];
  run.lines.forEach((line, k) => {
    const nodes = nodesOf(line, frame);
    const values = stressed() ? [] : (showsPeaks() ? reached : present)(quantity().rows[k]);
    for (let j = firstPaidOut(line, frame); j < line.segments.length; j++) {
      // Each segment has its own two ends and a gap, so that it has one colour.
      points.push(nodes[j], nodes[j + 1], null);
      color.push(values[j], values[j], values[j]);
    }
  });
  const { low, high } = quantity() ?? {};
  const line = stressed() ? { width: 4, color: run.colours.plain } : { width: 6, color, colorscale: colorscale(), cmin: low, cmax: high };
  return { type: "scatter3d", mode: "lines", name: "lines", ...coordinates(points), line };
}

// Of a mover or of scenery.
function verticesOf(part, frame) {
  const heights = part.heights?.length && ofFrame(part.heights, frame);
  // A floor at its true height would hide the lines that lie on it.
  const sink = part.kind === "floor" ? spanOf(camera.box) / 250 : 0;
  const place = part.kind ? ([x, y, z], n) => [x, y, heights ? heights[n] : z - sink] : placement(part, frame);
  return Array.from({ length: part.vertices.length / 3 }, (_, n) => place(triple(part.vertices, n), n));
}

function meshTrace(parts, frame, colour = parts[0].colour) {
  const points = [], i = [], j = [], k = [], corners = [i, j, k];
  for (const part of parts) {
    part.triangles.forEach((corner, n) => corners[n % 3].push(points.length + corner));
    for (const point of verticesOf(part, frame)) points.push(point);
  }
  // The light of plotly.js changes with the axes' ranges, so each face gets its shade here.
  const intensity = i.map((corner, n) => {
    const normal = cross(add(points[j[n]], points[corner], -1), add(points[k[n]], points[corner], -1));
    return dot(normal, [0.2, -0.6, 0.77]) / (Math.hypot(...normal) || 1);
  });
  const channels = colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  const shade = (factor) => `rgb(${channels.map((value) => Math.min(255, Math.round(factor * value)))})`;
  return {
    type: "mesh3d", name: "surfaces", ...coordinates(points), i, j, k,
    intensity, intensitymode: "cell", cmin: -1, cmax: 1, showscale: false,
    colorscale: [[0, shade(0.5)], [0.5, shade(0.75)], [1, shade(1.1)]],
    lighting: { ambient: 1, diffuse: 0, specular: 0, fresnel: 0 },
  };
}

function stressTrace(mover, frame) {
  return {
    ...meshTrace([mover], frame), name: "stress", flatshading: true,
    intensity: Array.from(ofFrame(mover.stress, frame)), intensitymode: "vertex", cmin: 0, cmax: quantity().high, colorscale: colorscale(),
    lighting: { ambient: 0.72, diffuse: 0.4, specular: 0, fresnel: 0, facenormalsepsilon: 0 },
  };
}

function sceneryTrace(part, frame) {
  // Both are nearly level, and need more contrast for their slopes to show.
  const look = { water: { opacity: 0.4, cmin: 0, cmax: 0.9 }, floor: { cmin: 0.1, cmax: 0.86 } }[part.kind];
  return { ...meshTrace([part], frame), name: part.kind, ...look };
}

const markersTrace = (name, points, marker) => ({ type: "scatter3d", mode: "markers", name, ...coordinates(points), marker });
// What is too small to see at this scale gets a dot.
const dotted = () => run.movers.filter((mover) => mover.size < spanOf(camera.box) / 100);

function sceneTraces(frame) {
  const painted = run.movers.filter((mover) => stressed() && mover.stress);
  const solids = run.movers.filter((mover) => mover.vertices.length && !painted.includes(mover));
  const ring = { size: 9, symbol: "circle-open", color: run.colours.peak };
  return [
    linesTrace(frame),
    markersTrace("dots", dotted().map((mover) => centreOf(mover, frame)), { size: 4, color: dotted().map((mover) => mover.colour) }),
    ...[...new Set(solids.map((mover) => mover.colour))].map((colour) =>
      meshTrace(solids.filter((mover) => mover.colour === colour), frame, stressed() ? run.colours.unstressed : colour)),
    ...painted.map((mover) => stressTrace(mover, frame)),
    ...(stressed() ? [markersTrace("peak", [triple(run.stress.places, frame)], ring)] : []),
    ...run.scenery.map((part) => sceneryTrace(part, frame)),
  ];
}

function drawScene() {
  fitCamera(shown.frame);
  const origin = sceneOrigin(), sides = sidesOf(camera.box), moved = run.follows || origin.some(Boolean);
  byId("centred").hidden = !moved;
  const view = { camera: plotlyCamera(), dragmode: false, hovermode: false, aspectmode: "manual", aspectratio: {} };
  const mostTicks = Math.min(stage.clientWidth, stage.clientHeight) < 340 ? 5 : 7;
  ["x", "y", "z"].forEach((axis, k) => {
    view.aspectratio[axis] = sides[k] * boxScale();
    view[`${axis}axis`] = {
      title: { text: moved ? `Δ${axis}, m` : run.axes[k], font }, range: camera.box.map((corner) => corner[k] - origin[k]),
      nticks: Math.max(3, Math.round((mostTicks * sides[k]) / spanOf(camera.box))), tickfont: { size: 11, color: run.colours.plain },
      gridcolor: "#cdd5de", tickangle: 0, zeroline: false, showspikes: false, showbackground: false,
    };
  });
  return Plotly.react(scene, sceneTraces(shown.frame), {
    scene: view, font, showlegend: false, paper_bgcolor: "#f6f8fa",
    width: stage.clientWidth, height: stage.clientHeight, margin: { l: 0, r: 0, t: 0, b: 0 },
  }, config);
}

const moveCamera = () => Plotly.relayout(scene, { "scene.camera": plotlyCamera() });

// The ends of the scale are always labelled, since they are the extremes of the run.
function drawLegend() {
  byId("scale").hidden = !quantity();
  if (!quantity()) return;
  const { name, low, high, unit } = quantity(), range = high - low;
  byId("between").parentElement.hidden = stressed() || !hasPeaks(quantity());
  byId("legend").firstElementChild.textContent = `${showsPeaks() ? `Peak ${name}` : capital(name)}, ${unit}`;
  const decade = 10 ** Math.floor(Math.log10(range / 2.5)), step = [1, 2, 5, 10].map((n) => n * decade).find((n) => range / n < 5);
  const values = [low];
  for (let n = Math.ceil(low / step + (0.17 * range) / step); n * step < high - 0.17 * range; n++) values.push(n * step);
  byId("ticks").style.background = `linear-gradient(to right, ${quantity().colours})`;
  byId("ticks").replaceChildren(...[...values, high].map((value) => {
    const tick = element("span", Math.abs(value) < 1e-6 * range ? "0" : rounded(value));
    tick.style.left = `${(100 * (value - low)) / range}%`;
    return tick;
  }));
}

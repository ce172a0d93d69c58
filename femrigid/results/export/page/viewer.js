"use strict";

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("run").textContent);
const [scene, chart, scrub] = ["view", "chart", "scrub"].map(byId);
const frames = run.time.length;
const duration = run.time[frames - 1] - run.time[0];
const span = Math.max(...run.box[1].map((high, k) => high - run.box[0][k]));
const font = { family: "system-ui, sans-serif", size: 12, color: run.colours.ink };
const config = { displayModeBar: false, responsive: true };

function unpack(text, Kind = Float32Array) {
  return new Kind(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
}

for (const part of [...run.lines, ...run.movers, ...run.scenery]) {
  for (const key of ["nodes", "position", "orientation", "vertices", "heights", "stress", "shapes", "amplitudes"]) {
    if (key in part) part[key] = unpack(part[key]);
  }
  if ("triangles" in part) part.triangles = unpack(part.triangles, Uint32Array);
}
for (const line of run.lines) line.values = line.values.map((text) => unpack(text));

if (run.stress) run.stress.places = unpack(run.stress.places);

// What the lines or the bodies are coloured by, and the chart shows. Stress has the value -1.
const chosen = () => Number(byId("colour").value);
const quantity = () => run.quantities[chosen()] ?? run.stress;
const stressed = () => chosen() < 0;
const colorscale = run.colours.scale.map((colour, k, stops) => [k / (stops.length - 1), colour]);

const short = (name) => (name.length > 60 ? `${name.slice(0, 59)}…` : name);
// plotly.js reads tags and entities in any label.
const plain = (name) => short(name).replace(/[&<>%]/g, (letter) => `&#${letter.charCodeAt(0)};`);
const rounded = (value) => String(Number(value.toPrecision(4)));

// ---- The traces of one frame. Like things share a trace, since each trace costs time.

function linesTrace(frame) {
  const x = [], y = [], z = [], color = [], text = [];
  const index = Math.max(0, chosen()), { low, high, factor, unit } = run.quantities[index] ?? {};
  for (const line of run.lines) {
    const values = line.values[index], segments = values.length / frames;
    const name = plain(line.name);
    for (let j = Math.min(line.stowed[frame] ?? 0, segments - 1); j < segments; j++) {
      const value = values[frame * segments + j] / factor;
      const label = `${name}[${j}]: ${rounded(value)} ${unit}`;
      const start = 3 * (frame * (segments + 1) + j);
      // Each segment has its own two ends and a gap, so that it has one colour.
      [x, y, z].forEach((axis, k) => axis.push(line.nodes[start + k], line.nodes[start + 3 + k], null));
      color.push(value, value, value);
      text.push(label, label, "");
    }
  }
  const line = stressed() ? { width: 4, color: run.colours.plain } : { width: 6, color, colorscale, cmin: low, cmax: high };
  return { type: "scatter3d", mode: "lines", name: "lines", x, y, z, text, line, hoverinfo: "text" };
}

// A function from a mover's own axes to the scene's. Given a vertex's number, it deforms that too.
function placement(mover, frame) {
  const [px, py, pz] = mover.position.subarray(3 * frame, 3 * frame + 3);
  const [w = 1, a = 0, b = 0, c = 0] = mover.orientation.subarray(4 * frame, 4 * frame + 4);
  const { shapes, vertices } = mover, count = shapes ? shapes.length / vertices.length : 0;
  return (x, y, z, n) => {
    for (let m = 0; m < count && n !== undefined; m++) {
      const amplitude = mover.amplitudes[frame * count + m], at = m * vertices.length + 3 * n;
      x += amplitude * shapes[at];
      y += amplitude * shapes[at + 1];
      z += amplitude * shapes[at + 2];
    }
    const tx = 2 * (b * z - c * y), ty = 2 * (c * x - a * z), tz = 2 * (a * y - b * x);
    return [
      px + x + w * tx + b * tz - c * ty,
      py + y + w * ty + c * tx - a * tz,
      pz + z + w * tz + a * ty - b * tx,
    ];
  };
}

function meshTrace(parts, place, colour = parts[0].colour) {
  const x = [], y = [], z = [], i = [], j = [], k = [], text = [];
  for (const part of parts) {
    const { vertices, triangles } = part;
    const first = x.length, name = plain(part.name), move = place(part);
    for (let n = 0; n < vertices.length; n += 3) {
      const point = move(vertices[n], vertices[n + 1], vertices[n + 2], n / 3);
      [x, y, z].forEach((axis, c) => axis.push(point[c]));
      text.push(name);
    }
    triangles.forEach((corner, n) => [i, j, k][n % 3].push(first + corner));
  }
  // The light of plotly.js changes with the axes' ranges, so each face gets its shade here.
  const edge = (from, to) => [x[to] - x[from], y[to] - y[from], z[to] - z[from]];
  const intensity = i.map((corner, n) => {
    const [a, b, c] = edge(corner, j[n]), [d, e, f] = edge(corner, k[n]);
    const normal = [b * f - c * e, c * d - a * f, a * e - b * d];
    return (0.2 * normal[0] - 0.6 * normal[1] + 0.77 * normal[2]) / (Math.hypot(...normal) || 1);
  });
  const channels = colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  const shade = (factor) => `rgb(${channels.map((value) => Math.min(255, Math.round(factor * value)))})`;
  return {
    type: "mesh3d", name: "surfaces", x, y, z, i, j, k, text, hoverinfo: "text",
    intensity, intensitymode: "cell", cmin: -1, cmax: 1, showscale: false,
    colorscale: [[0, shade(0.5)], [0.5, shade(0.75)], [1, shade(1.1)]],
    lighting: { ambient: 1, diffuse: 0, specular: 0, fresnel: 0 },
  };
}

function stressTrace(mover, frame) {
  const count = mover.vertices.length / 3, { high, unit } = run.stress, name = plain(mover.name);
  const values = Array.from(mover.stress.subarray(frame * count, (frame + 1) * count));
  return {
    ...meshTrace([mover], () => placement(mover, frame)),
    name: "stress", text: values.map((value) => `${name}: ${rounded(value)} ${unit}`),
    intensity: values, intensitymode: "vertex", cmin: 0, cmax: high, colorscale, flatshading: true,
    lighting: { ambient: 0.72, diffuse: 0.4, specular: 0, fresnel: 0, facenormalsepsilon: 0 },
  };
}

function peakTrace(frame) {
  const [x, y, z] = Array.from(run.stress.places.subarray(3 * frame, 3 * frame + 3), (value) => [value]);
  return {
    type: "scatter3d", mode: "markers", name: "peak", x, y, z, text: [run.stress.words], hoverinfo: "text",
    marker: { size: 9, symbol: "circle-open", color: run.colours.peak },
  };
}

function sceneryTrace(part, frame, size) {
  const count = part.vertices.length / 3;
  // A floor at its true height would hide the lines that lie on it.
  const sink = part.kind === "floor" ? size / 250 : 0;
  const trace = meshTrace([part], () => (x, y, z, n) => [x, y, part.heights[frame * count + n] ?? z - sink]);
  if (part.kind === "obstacle") return { ...trace, name: part.kind };
  const look = part.kind === "water" ? { opacity: 0.4, cmin: 0, cmax: 0.9 } : {};
  return { ...trace, name: part.kind, hoverinfo: "skip", ...look };
}

// What is too small to see at this scale gets a dot.
function dotsTrace(frame, size) {
  const small = run.movers.filter((mover) => mover.size < size / 100);
  const points = small.map((mover) => placement(mover, frame)(...mover.centre));
  const [x, y, z] = [0, 1, 2].map((k) => points.map((point) => point[k]));
  return {
    type: "scatter3d", mode: "markers", name: "dots", x, y, z, hoverinfo: "text",
    text: small.map((mover) => plain(mover.name)),
    marker: { size: 4, color: small.map((mover) => mover.colour) },
  };
}

function visibleBox(frame) {
  const mover = run.movers[Number(byId("focus").value)];
  if (!mover) return run.box;
  const reach = 0.65 * mover.size || span / 20;
  const centre = placement(mover, frame)(...mover.centre);
  return [-reach, reach].map((side) => centre.map((value) => value + side));
}

const firstCamera = { eye: { x: 0.62, y: -1.38, z: 0.5 }, center: { x: 0, y: 0, z: -0.08 } };

function drawScene(frame) {
  const [low, high] = visibleBox(frame);
  const sides = high.map((value, k) => value - low[k]);
  const size = Math.max(...sides), diagonal = Math.hypot(...sides);
  const painted = run.movers.filter((mover) => stressed() && mover.stress);
  const solids = run.movers.filter((mover) => mover.vertices.length && !painted.includes(mover));
  const traces = [
    linesTrace(frame),
    dotsTrace(frame, size),
    ...[...new Set(solids.map((mover) => mover.colour))].map((colour) =>
      meshTrace(
        solids.filter((mover) => mover.colour === colour), (mover) => placement(mover, frame),
        stressed() ? run.colours.unstressed : colour,
      )),
    ...painted.map((mover) => stressTrace(mover, frame)),
    ...(stressed() ? [peakTrace(frame)] : []),
    ...run.scenery.map((part) => sceneryTrace(part, frame, size)),
  ];
  // plotly.js reports no move of the camera by touch, so ask the scene where it is.
  const camera = scene._fullLayout?.scene?._scene?.getCamera?.() ?? firstCamera;
  const view = { camera, dragmode: "turntable", aspectmode: "manual", aspectratio: {} };
  ["x", "y", "z"].forEach((axis, k) => {
    view.aspectratio[axis] = sides[k] * Math.min(1.3 / diagonal, 0.92 / sides[2]);
    view[`${axis}axis`] = {
      title: { text: run.axes[k] }, range: [low[k], high[k]], gridcolor: "#cdd5de",
      nticks: Math.max(3, Math.round((7 * sides[k]) / size)), tickfont: { size: 11, color: "#66727f" },
      tickangle: 0, zeroline: false, showspikes: false, showbackground: false,
    };
  });
  const margin = { l: 0, r: 0, t: 0, b: 0 };
  const layout = { scene: view, font, margin, showlegend: false, paper_bgcolor: "#f6f8fa" };
  return Plotly.react(scene, traces, layout, config);
}

// ---- The legend and the chart.

function drawLegend() {
  const { name, low, high, unit } = quantity();
  byId("legend").hidden = !run.lines.length && !stressed();
  byId("legend").firstElementChild.textContent = `${stressed() ? name : name[0].toUpperCase() + name.slice(1)}, ${unit}`;
  byId("ticks").replaceChildren();
  byId("ticks").style.background = `linear-gradient(to top, ${run.colours.scale})`;
  const decade = 10 ** Math.floor(Math.log10((high - low) / 2.5));
  const step = [1, 2, 5, 10].map((n) => n * decade).find((n) => (high - low) / n < 6);
  for (let n = Math.ceil(low / step); n * step <= high; n++) {
    const tick = byId("ticks").appendChild(document.createElement("span"));
    tick.textContent = rounded(n * step);
    tick.style.bottom = `${(100 * (n * step - low)) / (high - low)}%`;
  }
}

async function drawChart() {
  const { name, unit, curves } = quantity();
  chart.hidden = !curves.length;
  if (chart.hidden) return;
  const traces = curves.map((curve) => ({
    name: plain(curve.name), x: curve.time, y: curve.values, mode: "lines", line: { width: 1.5 },
  }));
  const axis = { gridcolor: run.colours.grid, zerolinecolor: "#b8c1cb" };
  await Plotly.newPlot(chart, traces, {
    font, colorway: run.colours.curves, margin: { l: 64, r: 16, t: 8, b: 40 },
    xaxis: { ...axis, title: { text: "time, s", standoff: 4 }, range: duration ? [run.time[0], run.time[frames - 1]] : undefined },
    yaxis: { ...axis, title: { text: `${name}, ${unit}` }, rangemode: "tozero", fixedrange: true },
    showlegend: true, legend: { maxheight: 1 }, hovermode: "x", hoverdistance: -1,
    shapes: [{ type: "line", yref: "paper", y0: 0, y1: 1, x0: run.time[0], x1: run.time[0], line: { width: 1, color: font.color } }],
  }, config);
  chart.on("plotly_click", (click) => seek(nearestFrame(click.points[0].x)));
}

// ---- Time.

let wanted = 0; // the frame to show
let shown = -1;
let playhead = null; // s; null while paused
let dragging = false;

function nearestFrame(time) {
  const after = run.time.findIndex((t) => t >= time);
  if (after <= 0) return after < 0 ? frames - 1 : 0;
  return time - run.time[after - 1] < run.time[after] - time ? after - 1 : after;
}

function setPlaying(playing) {
  playhead = playing ? run.time[wanted === frames - 1 ? 0 : wanted] : null;
  byId("play").textContent = playing ? "Pause" : "Play";
}

function seek(frame) {
  wanted = Math.max(0, Math.min(frames - 1, frame));
  setPlaying(false);
}

async function show(frame) {
  const time = run.time[frame];
  shown = frame;
  await drawScene(frame);
  if (!chart.hidden) await Plotly.relayout(chart, { "shapes[0].x0": time, "shapes[0].x1": time });
  const decimals = Math.ceil(-Math.log10(duration / frames || 1));
  byId("clock").textContent = `${time.toFixed(Math.max(0, Math.min(12, decimals)))} s`;
  document.body.dataset.frame = frame;
}

async function tick(now, before = now) {
  // A redraw would take the camera out of the user's hand, so time waits during a drag.
  if (playhead !== null && !dragging) {
    playhead += (Math.min(now - before, 1000) / 1000) * Number(byId("speed").value);
    if (playhead > run.time[frames - 1]) {
      playhead = run.time[shown === frames - 1 ? 0 : frames - 1];
    }
    wanted = nearestFrame(playhead);
  }
  if (wanted !== shown && !dragging) {
    scrub.value = wanted;
    await show(wanted);
  }
  requestAnimationFrame((next) => tick(next, now));
}

function addControls() {
  byId("remark").textContent = run.remark;
  run.movers.forEach((mover, k) => byId("focus").add(new Option(mover.name, k)));
  byId("focus").onchange = () => (shown = -1);
  if (run.stress) {
    byId("colour").add(new Option(run.stress.name, -1));
    Object.assign(byId("peak"), { hidden: false, textContent: run.stress.words, onclick: () => seek(run.stress.frame) });
  }
  run.quantities.forEach(({ name }, k) => byId("colour").add(new Option(name, k)));
  byId("colour").parentElement.hidden = byId("colour").length < 2;
  byId("colour").onchange = async () => {
    drawLegend();
    await drawChart();
    shown = -1;
  };
  // Real time, unless the run would then pass in a blink or take minutes.
  const usual = duration > 60 || duration < 1 ? 10 ** Math.round(Math.log10(duration / 15 || 1)) : 1;
  for (const factor of [0.1, 0.25, 0.5, 1, 2, 5, 10]) {
    byId("speed").add(new Option(`${rounded(factor * usual)}×`, factor * usual, false, factor === 1));
  }
  scrub.max = frames - 1;
  scrub.oninput = () => seek(Number(scrub.value));
  byId("play").onclick = () => setPlaying(playhead === null);
  addEventListener("keydown", (press) => {
    if (press.target !== document.body) return;
    if (press.key === " ") setPlaying(playhead === null);
    else if (press.key === "ArrowRight") seek(wanted + 1);
    else if (press.key === "ArrowLeft") seek(wanted - 1);
    else return;
    press.preventDefault();
  });
}

async function start() {
  addControls();
  drawLegend();
  await drawChart();
  scene.addEventListener("pointerdown", () => (dragging = true), true);
  for (const end of ["pointerup", "pointercancel", "blur"]) addEventListener(end, () => (dragging = false));
  requestAnimationFrame(tick);
}

start();

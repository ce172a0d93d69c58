// The greatest value along each line over time. The table is its legend.

const chart = byId("chart"), chartArea = byId("history");
const MARGIN = { l: 58, r: 16, t: 10, b: 38 };
const ALL_TIMES = frames > 1 ? [firstTime, lastTime] : [firstTime - 0.5, lastTime + 0.5];
let chartTimes = ALL_TIMES;

const plotWidth = () => chartArea.clientWidth - MARGIN.l - MARGIN.r;
const xOf = (time) => MARGIN.l + (plotWidth() * (time - chartTimes[0])) / (chartTimes[1] - chartTimes[0]);
const timeAt = (x) => chartTimes[0] + ((x - MARGIN.l) * (chartTimes[1] - chartTimes[0])) / plotWidth();

function chartValues() {
  const { low, high } = quantity(), room = 0.07 * (high - low);
  return [low < 0 ? low - room : 0, high + room];
}

// A function from a value to its y in px.
function heights() {
  const [low, high] = chartValues(), height = chartArea.clientHeight - MARGIN.t - MARGIN.b;
  return (value) => MARGIN.t + (height * (high - value)) / (high - low);
}

// The rows in groups of one colour, from the back to the front.
function chartGroups() {
  const { rows } = quantity(), chosen = rows.find(({ name }) => name === shown.chosen), { others, ink } = run.colours;
  const groups = [...new Set([others, ...rows.map(({ colour }) => colour)])].map((color) => (
    { rows: rows.filter((row) => row.colour === color && row !== chosen), color, opacity: chosen ? 0.2 : 1 }));
  return chosen ? [...groups, { rows: [chosen], color: chosen.colour === others ? ink : chosen.colour, opacity: 1 }] : groups;
}

function groupTraces({ rows, color, opacity }) {
  const trace = (name, curves, look) => {
    const [x, y] = ["time", "values"].map((key) => curves.flatMap((curve) => [...curve[key], null]));
    return { name, x, y, mode: "lines", line: { color, width: 1.5 }, marker: { color }, opacity, ...look };
  };
  const untimed = rows.filter((row) => row.untimed).map(({ untimed: { value } }) => ({ time: ALL_TIMES, values: [value, value] }));
  return [
    trace("untimed", untimed, { line: { color, width: 1, dash: "dash" } }),
    trace("frames", rows.flatMap((row) => row.curves), frames > 1 ? {} : { mode: "markers" }),
  ].filter(({ x }) => x.length);
}

// The peaks between frames. They are one shape, since a trace would take an SVG element for each.
function groupStems({ rows, color, opacity }) {
  const stems = rows.flatMap(({ spikes }) => Array.from(spikes.time, (t, n) => `M${t},${spikes.bases[n]}L${t},${spikes.values[n]}`));
  const line = { color, width: frames > 200 || stems.length > 200 ? 1.2 : 2.5 };
  return stems.length ? [{ type: "path", path: stems.join(""), line, opacity: 0.55 * opacity, layer: "between" }] : [];
}

function peakTrace() {
  const { frame, value } = quantity().rows[quantity().worst].peak;
  const marker = { size: 11, symbol: "circle-open", color: run.colours.peak, line: { width: 2 } };
  return { name: "peak", x: [run.time[frame]], y: [value], mode: "markers", marker, cliponaxis: false };
}

function drawChart() {
  chartArea.hidden = !quantity();
  if (chartArea.hidden) return;
  const axis = { gridcolor: run.colours.grid, zerolinecolor: "#b8c1cb", fixedrange: true };
  byId("unzoom").hidden = chartTimes === ALL_TIMES;
  const groups = chartGroups();
  return Plotly.react(chart, [...groups.flatMap(groupTraces), peakTrace()], {
    shapes: groups.flatMap(groupStems),
    font, margin: { ...MARGIN, autoexpand: false }, width: chartArea.clientWidth, height: chartArea.clientHeight, showlegend: false,
    xaxis: { ...axis, title: { text: "time, s", font, standoff: 4 }, range: [...chartTimes] },
    yaxis: { ...axis, title: { text: `${quantity().name.split(" ").at(-1)}, ${quantity().unit}`, font, standoff: 6 }, range: chartValues() },
  }, { ...config, staticPlot: true });
}

function drawCursor() {
  const time = run.time[shown.frame];
  byId("cursor").hidden = time < chartTimes[0] || time > chartTimes[1];
  byId("cursor").style.left = `${xOf(time)}px`;
}

// Show `length` seconds from `start`, as far as the run has them.
function zoomChart(start, length) {
  const whole = ALL_TIMES[1] - ALL_TIMES[0];
  length = Math.max(length, whole / Math.max(frames, 1000));
  start = clamp(start, ALL_TIMES[0], ALL_TIMES[1] - length);
  chartTimes = length < 0.999 * whole ? [start, start + length] : ALL_TIMES;
  redraw("chart");
}

// The time that lay at x = `from` comes to `to`.
function pinchChart(factor, from, to) {
  const length = (chartTimes[1] - chartTimes[0]) / factor;
  zoomChart(timeAt(from) - (length * (to - MARGIN.l)) / plotWidth(), length);
}

// The sample that is nearest to a point, by its distance in px.
function sampleAt([x, y]) {
  const yOf = heights(), time = timeAt(x), pixel = (chartTimes[1] - chartTimes[0]) / plotWidth();
  let best = { gap: Infinity };
  for (const row of quantity().rows) {
    for (const curve of [...row.curves, row.spikes]) {
      curve.time.forEach((t, n) => {
        const gap = Math.hypot((t - time) / pixel, yOf(curve.values[n]) - y);
        if (gap < best.gap) best = { gap, row, time: t, value: curve.values[n], between: curve === row.spikes };
      });
    }
  }
  return best;
}

function drawSample(point) {
  byId("sample").hidden = true;
  if (!point) return;
  const { row, time, value, between } = sampleAt(point);
  const words = between ? `peak ${amount(value, quantity())} just before ${instant(time)}` : `${amount(value, quantity())} at ${instant(time)}`;
  showReading(byId("sample"), [xOf(time), heights()(value)], row.name, [words]);
}

function watchChart() {
  let undos = [], timer = null; // for the last two taps
  watchGestures(chartArea, {
    hover: drawSample,
    tap(point, touch) {
      // Near the tip of a peak, the frame that reports it.
      const sample = sampleAt(point), near = sample.between && sample.gap < REACH[touch ? "touch" : "mouse"];
      const frame = near ? frameFrom(sample.time) : nearestFrame(timeAt(point[0]));
      // It may be the first of two. If the second comes late, this one is undone.
      undos = [bookmark(), undos[0]];
      clearTimeout(timer);
      timer = setTimeout(() => seek(frame), 250);
    },
    doubleTap(taps) {
      clearTimeout(timer);
      undos[taps - 1]?.();
      zoomChart(0, Infinity);
    },
    drag(_, [x], { start, touch }) {
      if (touch) return seek(nearestFrame(clamp(timeAt(x), ...chartTimes)));
      byId("band").hidden = false;
      Object.assign(byId("band").style, { left: `${Math.min(x, start[0])}px`, width: `${Math.abs(x - start[0])}px` });
    },
    dragEnd(point, { start, touch }) {
      byId("band").hidden = true;
      if (touch || !point || Math.abs(point[0] - start[0]) <= SLIP.mouse) return;
      const [from, to] = [point[0], start[0]].sort((a, b) => a - b).map((x) => clamp(timeAt(x), ...chartTimes));
      zoomChart(from, to - from);
    },
    pinch: (factor, [from], [to]) => pinchChart(factor, from, to),
  });
  byId("unzoom").onclick = () => {
    zoomChart(0, Infinity);
    chartArea.focus();
  };
}

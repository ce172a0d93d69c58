// Time, and drawing what has changed. `data-busy` is on the body until the page shows all of it.

let wanted = 0; // the frame to show
let playhead = null; // s; null while paused
let lastTick = null; // ms
const stale = new Set(); // of "legend", "frame", "camera", "chart" and "reading"

function redraw(...parts) {
  for (const part of parts) stale.add(part);
  if ("busy" in document.body.dataset) return;
  document.body.dataset.busy = "";
  requestAnimationFrame(tick);
}

function setPlaying(playing) {
  playhead = playing ? run.time[wanted === frames - 1 ? 0 : wanted] : null;
  lastTick = null;
  byId("play").textContent = playing ? "Pause" : "Play";
  // At rest, peaks count from the frame before, however many frames play has skipped.
  redraw(...(shown.since === shown.frame ? [] : ["frame"]));
}

function seek(frame) {
  wanted = clamp(frame, 0, frames - 1);
  setPlaying(false);
}

// A function that returns to the present time, and to playing or not.
function bookmark() {
  const frame = wanted, playing = playhead !== null;
  return () => {
    if (playing && playhead !== null) return;
    seek(frame);
    setPlaying(playing);
  };
}

function advance(now) {
  playhead += (Math.min(now - (lastTick ?? now), 1000) / 1000) * Number(byId("speed").value);
  lastTick = now;
  if (playhead > lastTime) playhead = shown.frame === frames - 1 ? firstTime : lastTime;
  wanted = nearestFrame(playhead);
}

function changeFrame() {
  shown.since = playhead !== null && wanted > shown.frame ? shown.frame + 1 : wanted;
  shown.frame = wanted;
  if (!reading.pinned?.stays && reading.pinned?.frame !== wanted) reading.pinned = null;
  // A zoomed chart follows the time.
  const time = run.time[wanted], length = chartTimes[1] - chartTimes[0];
  if (time < chartTimes[0] || time > chartTimes[1]) zoomChart(time - length / 2, length);
  stale.add("frame");
}

function drawFigures() {
  byId("scrub").value = shown.frame;
  byId("scrub").setAttribute("aria-valuetext", clockTime(shown.frame));
  byId("clock").textContent = clockTime(shown.frame);
  for (const update of tableUpdates) update();
}

async function tick(now) {
  try {
    if (playhead !== null) advance(now);
    if (wanted !== shown.frame) changeFrame();
    else if (playhead === null) shown.since = wanted;
    const parts = new Set(stale);
    stale.clear();
    if (parts.has("legend")) drawLegend();
    if (parts.has("chart")) await drawChart();
    if (parts.has("frame")) drawFigures();
    if (parts.has("frame")) await drawScene();
    else if (parts.has("camera")) await moveCamera();
    drawCursor();
    if (parts.size || playhead === null) drawReading();
    document.body.dataset.frame = shown.frame;
  } finally {
    delete document.body.dataset.busy;
    if (stale.size || playhead !== null || wanted !== shown.frame) redraw();
  }
}

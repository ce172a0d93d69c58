// The buttons, the lists and the keys.

function watchStage() {
  const moved = () => redraw("camera");
  watchGestures(stage, {
    wheelZooms: true,
    hover(point) {
      reading.pointer = point;
      redraw("reading");
    },
    tap(point, touch) {
      reading.pinned = pick(point, touch);
      redraw("reading");
    },
    doubleTap: () => moved(resetCamera()),
    drag([x0, y0], [x, y], _, { buttons, shiftKey, ctrlKey }) {
      (buttons > 1 || shiftKey || ctrlKey ? pan : orbit)(x - x0, y - y0);
      moved();
    },
    pinch(factor, from, to) {
      zoom(factor, from, to);
      moved();
    },
  });
}

function addLookAt() {
  const list = byId("focus"), views = [];
  const option = (name, view) => new Option(name, views.push(view) - 1);
  list.add(option("the whole scene", () => () => run.box));
  if (run.movers.length + run.lines.length > 1) list.add(option("all that moves", () => aroundAll));
  for (const [label, parts, around] of [["Bodies", run.movers, aroundMover], ["Lines", run.lines, aroundLine]]) {
    const group = Object.assign(element("optgroup"), { label });
    for (const part of parts) group.append(option(part.name, () => around(part)));
    if (parts.length) list.add(group);
  }
  list.onchange = () => {
    camera.boxAt = views[list.value]();
    resetCamera();
    redraw("frame");
  };
  byId("reset").onclick = () => {
    list.value = 0;
    list.onchange();
    zoomChart(0, Infinity);
  };
}

function addColourBy() {
  const list = byId("colour");
  run.quantities.forEach(({ name }, k) => list.add(new Option(name, k)));
  list.parentElement.hidden = list.length < 2;
  list.onchange = () => {
    drawTables();
    drawPeak();
    redraw("legend", "chart", "frame");
  };
  byId("between").onchange = () => redraw("legend", "frame");
  list.onchange();
}

function addPlayer() {
  // Real time, unless the run would then pass in a blink or take minutes.
  const duration = lastTime - firstTime;
  const usual = duration > 60 || duration < 1 ? 10 ** Math.round(Math.log10(duration / 15 || 1)) : 1;
  for (const factor of [0.1, 0.25, 0.5, 1, 2, 5, 10]) {
    byId("speed").add(new Option(`${rounded(factor * usual)}×`, factor * usual, false, factor === 1));
  }
  byId("scrub").max = frames - 1;
  byId("scrub").oninput = () => seek(Number(byId("scrub").value));
  byId("play").onclick = () => setPlaying(playhead === null);
  byId("back").onclick = () => seek(wanted - 1);
  byId("forward").onclick = () => seek(wanted + 1);
}

// Move the pinned reading along its line.
function walk(steps) {
  const { line, segment } = reading.pinned, { segments } = run.lines[line];
  const next = clamp(segments[segment] + steps, segments[firstPaidOut(run.lines[line], shown.frame)], segments.at(-1));
  reading.pinned = { line, segment: segments.indexOf(next), stays: true };
  reading.pointer = null;
}

function zoomByKey(factor, target) {
  const middle = [stage.clientWidth / 2, stage.clientHeight / 2], x = xOf(run.time[shown.frame]);
  if (chartArea.contains(target)) pinchChart(factor, x, x);
  else zoom(factor, middle, middle);
}

// What a key does, if anything. A control keeps its own keys only if the keyboard led to it.
function actionOf({ key, shiftKey, target }, tabbed) {
  const steps = shiftKey ? 10 : 1, move = shiftKey ? pan : orbit;
  if (key === "ArrowLeft") return () => seek(wanted - steps);
  if (key === "ArrowRight") return () => seek(wanted + steps);
  if (tabbed && target.matches("select")) return null;
  if (key === " ") return tabbed && target.matches("button, summary, [type=checkbox]") ? null : byId("play").onclick;
  const walks = reading.pinned?.line !== undefined && !target.matches("select, input");
  return {
    arrowup: walks && (() => walk(-steps)),
    arrowdown: walks && (() => walk(steps)),
    home: () => seek(0),
    end: () => seek(frames - 1),
    escape: () => choose(null),
    p: byId("peak").onclick,
    r: byId("reset").onclick,
    a: () => move(20, 0),
    d: () => move(-20, 0),
    w: () => move(0, 20),
    s: () => move(0, -20),
    "+": () => zoomByKey(1.4, target),
    "=": () => zoomByKey(1.4, target),
    "-": () => zoomByKey(1 / 1.4, target),
  }[key.toLowerCase()];
}

function watchKeys() {
  let tabbed = true;
  addEventListener("pointerdown", () => (tabbed = false), true);
  addEventListener("keydown", (press) => {
    tabbed ||= press.key === "Tab";
    const action = !(press.ctrlKey || press.metaKey || press.altKey) && actionOf(press, tabbed);
    if (!action) return;
    press.preventDefault();
    action();
    redraw("camera");
  });
  // A button or a checkbox acts when the space bar comes up.
  addEventListener("keyup", (press) => press.key === " " && actionOf(press, tabbed) && press.preventDefault());
}

byId("remark").textContent = run.remark;
document.querySelector("aside").hidden = !run.quantities.length;
addLookAt();
addColourBy();
addPlayer();
watchStage();
watchChart();
watchKeys();
const resizing = new ResizeObserver(() => redraw("frame", "chart"));
for (const area of [stage, chartArea]) resizing.observe(area);

// The run, what is shown of it, and its figures as text.
"use strict";

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function unpack(key, value) {
  if (!value?.packed) return value;
  const text = atob(value.bytes), bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  return new { f4: Float32Array, f8: Float64Array, u4: Uint32Array }[value.packed](bytes.buffer);
}

const run = JSON.parse(byId("run").textContent, unpack);
const frames = run.time.length;
const [firstTime, lastTime] = [run.time[0], run.time[frames - 1]];
const font = { family: "system-ui, sans-serif", size: 12, color: run.colours.ink };
const config = { displayModeBar: false };

// `frame` is on show. Its peaks cover the frames from `since`, which is earlier if play skipped some.
// `chosen` is the name of the line or body that is chosen in the table.
const shown = { frame: 0, since: 0, chosen: null };

// What the colours and the chart show. Its rows are those of `run.lines`, or else bodies.
const quantity = () => run.quantities[Number(byId("colour").value)];
const stressed = () => Boolean(quantity()?.ofBodies);
const tension = run.quantities.find(({ name }) => name === "tension");
const hasPeaks = ({ rows }) => rows.some((row) => row.peaks);

function ofFrame(values, frame) {
  const width = values.length / frames;
  return values.subarray(frame * width, (frame + 1) * width);
}

const present = (row) => ofFrame(row.values, shown.frame);

// For each segment, the value of greatest size since the frame that was on show before.
function reached(row) {
  const found = present(row).slice();
  for (let frame = shown.since; frame <= shown.frame; frame++) {
    ofFrame(row.peaks ?? row.values, frame).forEach((value, j) => {
      if (Math.abs(value) > Math.abs(found[j])) found[j] = value;
    });
  }
  return found;
}

// The index of the value of greatest size.
const largest = (values) => values.reduce((best, value, j) => (Math.abs(value) > Math.abs(values[best]) ? j : best), 0);

// The first frame at or after a time.
function frameFrom(time) {
  const frame = run.time.findIndex((t) => t >= time);
  return frame < 0 ? frames - 1 : frame;
}

function nearestFrame(time) {
  const after = frameFrom(time);
  return after > 0 && time - run.time[after - 1] < run.time[after] - time ? after - 1 : after;
}

const rounded = (value) => String(Number(value.toPrecision(4)));
// Four digits, unless it is mere rounding beside the range of the quantity.
const figure = (value, { low, high }) => (Math.abs(value) < 1e-9 * (high - low) ? "0" : value.toPrecision(4));
const amount = (value, of) => `${figure(value, of)} ${of.unit}`;
const clockTime = (frame) => `${run.time[frame].toFixed(run.decimals)} s`;
// A time that need not be a frame's.
const fineDecimals = Math.max(run.decimals, 2 + Math.ceil(-Math.log10((lastTime - firstTime) / frames || 1)));
const instant = (time) => `${Number(time.toFixed(fineDecimals))} s`;
const capital = (text) => (text.startsWith("von ") ? text : text[0].toUpperCase() + text.slice(1));
const short = (name) => ([...name].length > 40 ? `${[...name].slice(0, 39).join("")}…` : name);

// Names enter the page only as text nodes. plotly.js would read tags in them, so it is given none.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Show a box of text beside a point of its parent, and inside it.
function showReading(box, [x, y], title, lines) {
  if (box.textContent !== title + lines.join("\n")) box.replaceChildren(element("b", title), lines.join("\n"));
  box.hidden = false;
  const { clientWidth, clientHeight } = box.parentElement, width = box.offsetWidth, height = box.offsetHeight;
  const left = x + 16 + width < clientWidth ? x + 16 : x - 16 - width;
  const top = y - 16 - height > 0 ? y - 16 - height : y + 16;
  box.style.left = `${clamp(left, 4, clientWidth - width - 4)}px`;
  box.style.top = `${clamp(top, 0, clientHeight - height)}px`;
}

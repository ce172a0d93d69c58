// Each line's figures at the present time, and the peaks of the run.

let tableUpdates = []; // functions that write the present frame's figures

function button(onclick, ...children) {
  return Object.assign(element("button", ...children), { type: "button", onclick });
}

// Mark a row in the chart, and read its segment; by default the most loaded.
function choose(of, k, segment) {
  shown.chosen = of?.rows[k].name ?? null;
  reading.pinned = of && !of.ofBodies ? { line: k, segment: segment ?? largest(present(of.rows[k])), stays: true } : null;
  for (const name of byId("tables").querySelectorAll("th button")) name.setAttribute("aria-pressed", name.value === shown.chosen);
  redraw("chart");
}

function goToPeak(of, k) {
  const { frame, segment } = of.rows[k].peak;
  seek(frame);
  // A line's drawn segments can be more than its own.
  if (!of.ofBodies) reading.pinned = { line: k, segment: run.lines[k].segments.indexOf(segment), frame };
  else if (k === of.worst) reading.pinned = { part: of.rows[k], point: triple(run.stress.places, frame), words: [run.stress.words], frame };
  redraw("reading");
}

function tableRow(of, k) {
  const row = of.rows[k], { peak, untimed } = row;
  const swatch = element("i");
  swatch.style.background = row.colour;
  const name = button(() => choose(shown.chosen === row.name ? null : of, k), ...(of === quantity() ? [swatch] : []), row.name);
  name.value = row.name;
  name.setAttribute("aria-pressed", row.name === shown.chosen);
  const jump = button(() => goToPeak(of, k), figure(peak.value, of), " ", element("small", instant(peak.time)));
  jump.title = `Go to this peak${of.ofBodies ? "" : `, in segment ${peak.segment}`}`;

  const [now, where, since] = [0, 1, 2].map(() => element("td"));
  tableUpdates.push(() => {
    const values = present(row), j = largest(values), peaks = reached(row);
    now.textContent = figure(values[j], of);
    where.textContent = of.ofBodies || now.textContent === "0" ? "–" : run.lines[k].segments[j];
    const top = largest(peaks), higher = !of.ofBodies && figure(peaks[top], of) !== now.textContent;
    since.replaceChildren(figure(peaks[top], of), " ", element("small", higher ? `seg. ${run.lines[k].segments[top]}` : ""));
  });
  const whole = untimed ? [element("b", figure(untimed.value, of)), " ", element("small", `seg. ${untimed.segment}`)] : ["–"];
  const cells = { now, where, since, whole: element("td", ...whole), peak: element("td", jump) };
  return element("tr", Object.assign(element("th", name), { scope: "row" }), ...Object.keys(columnsOf(of)).map((key) => cells[key]));
}

function columnsOf(of) {
  const untimed = of.rows.some((row) => row.untimed);
  return {
    now: "Now",
    ...(of.ofBodies ? {} : { where: "Segment" }),
    ...(hasPeaks(of) ? { since: "Since last\nframe" } : {}),
    ...(untimed ? { whole: "Peak of\nthe run" } : {}),
    peak: untimed ? "Greatest\ntimed" : "Peak",
  };
}

function table(of) {
  const caption = element("caption");
  tableUpdates.push(() => (caption.textContent = `${capital(of.name)} at ${clockTime(shown.frame)}, ${of.unit}`));
  const heads = [of.ofBodies ? "Body" : "Line", ...Object.values(columnsOf(of))].map((text) => Object.assign(element("th", text), { scope: "col" }));
  const body = element("tbody");
  of.rows.forEach((_, k) => body.append(tableRow(of, k)));
  return element("table", caption, element("thead", element("tr", ...heads)), body);
}

function drawTables() {
  tableUpdates = [];
  byId("tables").replaceChildren(...listed().map(table));
  const rows = quantity()?.rows ?? [], grey = rows.filter(({ colour }) => colour === run.colours.others).length;
  byId("key").textContent = [
    run.lines.length && "“Now” is in the most loaded segment, counted from 0 at the line’s start.",
    quantity() !== tension && `${capital(quantity().name)} is known only in the frames, and may be greater between them.`,
    rows.some(({ spikes }) => spikes.time.length) && "In the chart, pale stems are peaks between frames.",
    rows.some(({ curves }) => curves.length > 1) && "A second curve is the least value along a line.",
    grey && `The ${grey} least loaded of ${rows.length} are grey in the chart.`,
    rows.length && "Choose a name to mark it, or a peak to go there.",
  ].filter(Boolean).join(" ");
}

// The button for the greatest peak, and a warning if a greater one has no time.
function drawPeak() {
  const of = quantity();
  byId("peak").hidden = !of;
  if (!of) return;
  const { name, peak } = of.rows[of.worst], size = (row) => row?.untimed?.value ?? -Infinity;
  const worst = tension?.rows.reduce((found, row) => (size(row) > size(found) ? row : found));
  const lesser = of === tension && size(worst) > Math.abs(peak.value);
  const words = `${lesser ? "greatest timed:" : "peak:"} ${amount(peak.value, of)} in ${short(name)} at ${instant(peak.time)}`;
  byId("peak").textContent = `Go to the ${words}`;
  byId("peak").onclick = () => goToPeak(of, of.worst);
  byId("untimed").hidden = !worst?.untimed;
  if (!worst?.untimed) return;
  byId("untimed").textContent = `${short(worst.name)} reached ${amount(worst.untimed.value, tension)} in the whole run, ` +
    `which does not store when. The frames here show ${amount(worst.peak.value, tension)}.${of === tension ? " Such peaks are dashed in the chart." : ""}`;
}

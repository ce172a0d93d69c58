// One reading of mouse, pen and fingers, for the scene and the chart. Points are in pixels of `area`.
// `doubleTap` is told how many of its two taps `tap` has already had.

const SLIP = { mouse: 4, touch: 10 }; // px that a tap may move
const DOUBLE_TAP = 500; // ms

function watchGestures(area, on) {
  const down = new Map(); // the point of each pointer that is pressed
  let press = null; // { start, touch, moved, pinched }
  let lastTap = null;

  const pointOf = ({ clientX, clientY }) => {
    const { left, top } = area.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const middle = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

  area.addEventListener("pointerdown", (event) => {
    area.setPointerCapture(event.pointerId);
    down.set(event.pointerId, pointOf(event));
    if (down.size === 1) press = { start: pointOf(event), touch: event.pointerType !== "mouse" };
    else press.moved = press.pinched = true;
  });

  area.addEventListener("pointermove", (event) => {
    const point = pointOf(event), before = down.get(event.pointerId);
    if (!before) return event.pointerType === "touch" || on.hover(point);
    press.moved ||= apart(point, press.start) > SLIP[press.touch ? "touch" : "mouse"];
    if (!press.moved) return;
    down.set(event.pointerId, point);
    on.hover(null);
    const other = [...down].find(([id]) => id !== event.pointerId)?.[1];
    if (other) on.pinch((apart(point, other) || 1) / (apart(before, other) || 1), middle(before, other), middle(point, other));
    else if (!press.pinched) on.drag(before, point, press, event);
  });

  function release(event) {
    if (!down.delete(event.pointerId) || down.size) return;
    const point = pointOf(event), lifted = event.type === "pointerup";
    if (press.moved || !lifted || event.button) {
      lastTap = null;
      return on.dragEnd?.(lifted && !press.pinched ? point : null, press);
    }
    const again = lastTap && event.timeStamp - lastTap.time < DOUBLE_TAP && apart(point, lastTap.point) < (press.touch ? 24 : 6);
    lastTap = again ? null : { time: event.timeStamp, point };
    if (again) on.doubleTap(1);
    else on.tap(point, press.touch);
  }
  area.addEventListener("pointerup", release);
  area.addEventListener("pointercancel", release);
  area.addEventListener("pointerleave", (event) => event.pointerType === "touch" || on.hover(null));
  // The system may take a slower pair of clicks for a double one.
  area.addEventListener("dblclick", () => lastTap && on.doubleTap(2));
  area.addEventListener("contextmenu", (event) => event.preventDefault());
  // Two fingers must not scroll the page, even where one may.
  area.addEventListener("touchmove", (event) => event.touches.length > 1 && event.cancelable && event.preventDefault(), { passive: false });

  area.addEventListener("wheel", (event) => {
    // A pinch on a touchpad comes as the wheel with Ctrl.
    if (!on.wheelZooms && !event.ctrlKey) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1), point = pointOf(event);
    on.pinch(Math.exp(-clamp(pixels, -300, 300) / 600), point, point);
  }, { passive: false });
}

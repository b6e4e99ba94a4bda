// One tap is one step. The second tap of a double tap would land on whatever the first brought
// under the finger, so it is dropped, unless both are on a control that is `data-repeats`.

const QUICK = 450; // Milliseconds.
const NEAR = 24; // Pixels.
let first = null;
let isSecond = false;

function noteTap(event) {
  const { timeStamp, clientX: x, clientY: y, target } = event;
  const repeats = target === first?.target && target.matches("[data-repeats]");
  const isClose =
    first && timeStamp - first.timeStamp < QUICK && Math.hypot(x - first.x, y - first.y) < NEAR;
  isSecond = isClose && !repeats;
  if (isSecond) event.stopPropagation();
  else first = { timeStamp, x, y, target };
}

function drop(event) {
  event.preventDefault();
  event.stopPropagation();
}

export function guardTaps() {
  const before = (type, handler) => addEventListener(type, handler, { capture: true });
  before("pointerdown", noteTap);
  // A list opens on mousedown. In one field of text, a double click still selects a word.
  before("mousedown", (event) => isSecond && event.target !== first.target && drop(event));
  // A click that the keyboard made has a `detail` of 0.
  before("click", (event) => isSecond && event.detail > 0 && drop(event));
  before("keydown", (event) => {
    const presses = event.key === "Enter" || /^\d$/.test(event.key);
    if (event.repeat && presses && !event.target.matches("textarea, [data-repeats]")) drop(event);
  });
}

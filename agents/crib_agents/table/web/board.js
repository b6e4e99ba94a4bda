// The board: streets of holes that wind down the wood, with a lane for each seat.
import { find, svg } from "./dom.js";

const [HOLE, GAP, STREET, EDGE, LANE] = [15, 11, 60, 56, 9];
const FIGURES = 12; // Pixels.
const COLOURS = ["var(--seat-0)", "var(--seat-1)"];
const LANES = ["#f2b3a2", "#b9d0ee"];
let drawn = {};

function layout(target, length) {
  const streets = Math.max(Math.ceil((target - 1) / length), 1);
  const width = 2 * EDGE + (length - 1) * HOLE + (length / 5 - 1) * GAP;
  /** Holes 0 and -1 are the start, and the target is one hole for both. */
  function place(hole, seat) {
    const street = Math.min(Math.max(Math.floor((hole - 1) / length), 0), streets - 1);
    const along = hole - 1 - street * length;
    const x = EDGE + along * HOLE + Math.floor(along / 5) * GAP + (hole === target ? 6 : 0);
    const side = hole === target ? 0 : (seat ? -LANE : LANE) * (street % 2 ? -1 : 1);
    return [street % 2 ? width - x : x, 32 + street * STREET + side];
  }
  return { streets, width, height: streets * STREET + 22, place };
}

function wood(width, height) {
  const stops = ["#dcae6c", "#c9924d", "#d8a763", "#bd8443"].map((colour, at) =>
    svg("stop", { offset: at / 3, "stop-color": colour }),
  );
  const grain = Array.from({ length: Math.floor(height / 11) - 1 }, (_, line) => {
    const bend = 6 * Math.sin(line * 2.4);
    return svg("path", {
      d: `M8 ${14 + 11 * line}q${width / 4} ${bend} ${width / 2 - 8} 0t${width / 2 - 8} 0`,
    });
  });
  return [
    svg("linearGradient", { id: "wood", x2: 0.15, y2: 1 }, ...stops),
    svg("rect", {
      x: 2,
      y: 2,
      width: width - 4,
      height: height - 4,
      rx: 18,
      fill: "url(#wood)",
      stroke: "#74471d",
      "stroke-width": 4,
    }),
    svg("g", { fill: "none", stroke: "#74471d", opacity: 0.14 }, ...grain),
  ];
}

function lane(seat, target, length, { streets, place }) {
  let d = `M${place(-1, seat)}`;
  for (let street = 1; street <= streets; street++) {
    const last = Math.min(street * length, target - 1);
    const [x, y] = place(last, seat);
    const [, next] = place(last + 1, seat);
    d += `L${x} ${y}`;
    if (street < streets) d += `A1 1 0 0 ${street % 2} ${x} ${next}`;
  }
  return svg("path", {
    d,
    fill: "none",
    stroke: LANES[seat],
    "stroke-width": 15,
    "stroke-linecap": "round",
    opacity: 0.8,
  });
}

/** A small board has no room for words. */
function marks(target, length, { place, width }, small) {
  const parts = [];
  const middle = (hole) => [place(hole, 0)[0], (place(hole, 0)[1] + place(hole, 1)[1]) / 2];
  for (let hole = 5; hole < target; hole += 5) {
    const [x, y] = middle(hole);
    const skunk = { 31: "skunk", 61: "2× skunk" }[target - hole];
    if (skunk) {
      const at = x + (Math.floor((hole - 1) / length) % 2 ? -1 : 1) * (hole % length ? 13 : 9);
      parts.push(svg("path", { d: `M${at} ${y - 19}v38`, stroke: "#3b220e", "stroke-width": 2.5 }));
    }
    if (hole % 10 === 0 && target - hole > 4)
      parts.push(svg("text", { x, y: y + 30 }, skunk && !small && hole % length ? skunk : hole));
  }
  const [x, y] = middle(target);
  return [
    ...parts,
    svg("circle", { cx: x, cy: y, r: 10, fill: "#f3c65c", stroke: "#74471d" }),
    svg("text", { x: Math.min(Math.max(x, 40), width - 32), y: y + 30 }, target),
  ];
}

function build(target, length, small) {
  const plan = layout(target, length);
  const holes = [0, 1].flatMap((seat) =>
    Array.from({ length: target + 2 }, (_, at) => {
      const [cx, cy] = plan.place(at - 1, seat);
      return svg("circle", { cx, cy, r: 3.1 });
    }),
  );
  const peg = (seat) =>
    svg(
      "g",
      { class: "peg" },
      svg("circle", { cx: 1.5, cy: 2.5, r: 8, opacity: 0.4 }),
      svg("circle", { r: 7.5, fill: COLOURS[seat], stroke: "#fff", "stroke-width": 1.5 }),
      svg("circle", { cx: -2.2, cy: -2.4, r: 2, fill: "#fff", opacity: 0.7 }),
    );
  const pegs = [0, 1].map((seat) => [peg(seat), peg(seat)]);
  const board = svg(
    "svg",
    { viewBox: `0 0 ${plan.width} ${plan.height}`, role: "img" },
    ...wood(plan.width, plan.height),
    lane(0, target, length, plan),
    lane(1, target, length, plan),
    ...marks(target, length, plan, small),
    svg("g", { fill: "#3b220e" }, ...holes),
    ...pegs.flat(),
  );
  find("#board").replaceChildren(board);
  // The figures keep their size on the screen, however far the board is scaled down.
  board.style.fontSize = `${Math.min(Math.max(FIGURES / board.getScreenCTM().a, 14), 34)}px`;
  return { board, pegs, place: plan.place };
}

export function drawBoard(scene) {
  const key = [scene.target, innerWidth, innerHeight, document.body.dataset.mode].join();
  if (drawn.key !== key) {
    const upright = innerHeight > 760 && (innerWidth < 560 || scene.target <= 61) ? 30 : 40;
    const length =
      innerWidth > innerHeight || document.body.dataset.mode === "review" ? 60 : upright;
    drawn = { key, ...build(scene.target, length, find("#board").clientWidth < 560) };
  }
  drawn.board.setAttribute(
    "aria-label",
    `The board: you ${scene.scores[0]}, opponent ${scene.scores[1]}`,
  );
  scene.pegs.forEach((holes, seat) =>
    holes.forEach((hole, which) => {
      const [x, y] = drawn.place(hole, seat);
      drawn.pegs[seat][which].style.transform = `translate(${x}px, ${y}px)`;
    }),
  );
}

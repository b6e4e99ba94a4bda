import { svg } from "./dom.js";

const LIGHT = "#fbf6ea";
const TOPS = {
  champion: ["M13 16V7l5 4 4-6 4 6 5-4v9z", "#f3c65c"],
  heuristic: ["M22 6l14 5-14 6-14-6z", "#16202b"],
  zero: ["M22 4a6 6 0 1 0 0 12 6 6 0 0 0 0-12zm0 3a3 3 0 1 1 0 6 3 3 0 0 1 0-6z", "#9fe0c0"],
  expert: ["M22 3l2.6 5.3 5.8.8-4.2 4.1 1 3.8H16.8l1-3.8-4.2-4.1 5.8-.8z", "#e6e9ef"],
  regular: ["M11 17q0-9 12-9 9 0 10 6l5 3z", "#c9924d"],
  novice: ["M22 13l-9-5v9zl9-5v9z", "#ffd98a"],
  greedy: ["M15 5h14v8h5v3H10v-3h5z", "#16202b"],
  random: ["M12 16 9 7l9 5 4-7 4 7 9-5-3 9z", "#ef8fb4"],
};
const AERIAL = ["M21 16v-5a3 3 0 1 1 2 0v5z", "#9fe0c0"];

const badge = (seat, ...parts) =>
  svg(
    "svg",
    { class: "avatar", viewBox: "0 0 44 44", "aria-hidden": true },
    svg("circle", {
      cx: 22,
      cy: 22,
      r: 21,
      fill: `var(--seat-${seat})`,
      stroke: LIGHT,
      "stroke-width": 1.5,
    }),
    ...parts,
  );

export const person = (seat) =>
  badge(
    seat,
    svg("circle", { cx: 22, cy: 17, r: 7, fill: LIGHT }),
    svg("path", { d: "M9 34q3-8 13-8t13 8q-5 6-13 6T9 34", fill: LIGHT }),
  );

export function robot(key, seat = 1) {
  const [d, fill] = Object.hasOwn(TOPS, key) ? TOPS[key] : AERIAL;
  return badge(
    seat,
    svg("rect", { x: 11, y: 16, width: 22, height: 19, rx: 5, fill: LIGHT }),
    svg("path", { d, fill }),
    ...[17.5, 26.5].map((cx) => svg("circle", { cx, cy: 23.5, r: 2.2, fill: "#16202b" })),
    svg("path", { d: "M18 29q4 3 8 0", fill: "none", stroke: "#16202b", "stroke-width": 1.5 }),
  );
}

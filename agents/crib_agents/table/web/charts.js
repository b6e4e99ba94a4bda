// The review's graph, and the history's trends.
import { html, svg } from "./dom.js";

const [WIDTH, LEFT, RIGHT, TOP, FOOT] = [320, 36, 8, 8, 17];

/** Axes for `count` points, with a line at each of the `levels`. */
function frame(count, height, levels, name) {
  const [low, high] = [levels[0], levels.at(-1)];
  const x = (at) => LEFT + (WIDTH - LEFT - RIGHT) * (count > 1 ? at / (count - 1) : 0.5);
  const y = (value) => TOP + ((height - TOP - FOOT) * (high - value)) / (high - low);
  const grid = levels.flatMap((level) => [
    svg("path", { class: "grid", d: `M${LEFT} ${y(level)}H${WIDTH - RIGHT}` }),
    svg("text", { x: LEFT - 4, y: y(level) + 3.5, "text-anchor": "end" }, name(level)),
  ]);
  const chart = (attributes, ...parts) =>
    svg(
      "svg",
      { class: "plot", viewBox: `0 0 ${WIDTH} ${height}`, ...attributes },
      ...grid,
      ...parts,
    );
  return { x, y, chart };
}

/** `steps` have a `value`, a `deal` and perhaps a `grade`. `current` is an index among them. */
export function reviewGraph({ steps, bounds: [low, high] }, current, errors, name) {
  const [height, even] = [84, (low + high) / 2];
  const { x, y, chart } = frame(steps.length, height, [low, even, high], name);
  const line = steps.map(({ value }, at) => `${x(at)} ${y(value)}`).join("L");
  const deals = steps.flatMap(({ deal }, at) =>
    deal === steps[at - 1]?.deal || at === steps.length - 1
      ? []
      : [
          svg("path", { class: "grid", d: `M${x(at)} ${TOP}V${y(low)}` }),
          svg("text", { x: x(at), y: height - 2, "text-anchor": "middle" }, deal),
        ],
  );
  const dots = errors.map((at) =>
    svg("circle", { class: `dot ${steps[at].grade}`, cx: x(at), cy: y(steps[at].value), r: 4 }),
  );
  return chart(
    { "aria-hidden": true },
    svg("text", { x: 2, y: height - 2 }, "deal"),
    ...deals,
    svg("path", { class: "area", d: `M${LEFT} ${y(even)}L${line}V${y(even)}z` }),
    svg("path", { class: "line", d: `M${line}` }),
    current >= 0 && svg("path", { class: "cursor", d: `M${x(current)} 2V${y(low) + 2}` }),
    ...dots,
  );
}

/** How far along a graph a pointer is, from 0 to 1. */
export function shareAt(graph, clientX) {
  const { left, width } = graph.getBoundingClientRect();
  const share = (((clientX - left) / width) * WIDTH - LEFT) / (WIDTH - LEFT - RIGHT);
  return Math.min(Math.max(share, 0), 1);
}

/**
 * Each of the two `lines` has a `name`, `values` with null for a gap, and the champion's `level`.
 * Each value has one of the `dates`, which is null if it is not known.
 */
export function trendChart(title, dates, lines, step) {
  const all = lines.flatMap(({ values, level }) => [level, ...values.filter((v) => v !== null)]);
  const [low, high] = [Math.floor(Math.min(...all) / step), Math.ceil(Math.max(...all) / step)];
  const levels = [low, (low + high) / 2, high].map((level) => level * step);
  const { x, y, chart } = frame(lines[0].values.length, 130, levels, String);
  const drawn = lines.map(({ values, level }, which) => {
    const known = values.flatMap((value, at) => (value === null ? [] : [at]));
    return svg(
      "g",
      { class: `series-${which}` },
      svg("path", { class: "level", d: `M${LEFT} ${y(level)}H${WIDTH - RIGHT}` }),
      svg("polyline", {
        class: "line",
        points: known.map((at) => [x(at), y(values[at])]).join(" "),
      }),
      ...known.map((at) =>
        svg("circle", { cx: x(at), cy: y(values[at]), r: 2.5 }, svg("title", {}, dates[at])),
      ),
    );
  });
  const ends = [
    dates.length > 1 && svg("text", { x: LEFT, y: 128 }, dates[0] ?? "earlier"),
    svg(
      "text",
      { x: x(dates.length - 1), y: 128, "text-anchor": dates.length > 1 ? "end" : "middle" },
      dates.at(-1),
    ),
  ];
  const keys = lines.map(({ name }, which) => html("span", { class: `series-${which}` }, name));
  return html(
    "figure",
    {},
    html("figcaption", {}, html("b", {}, title), ...keys),
    chart({ role: "img", "aria-label": `${title}, game by game` }, ...drawn, ...ends),
  );
}

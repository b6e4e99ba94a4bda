// The hint before a move, and the review after a game.
import { chips } from "./cards.js";
import { find, html, openSheet, svg, table } from "./dom.js";

const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const signed = (number, digits) => {
  const size = Math.abs(number).toFixed(digits);
  return (Number(size) === 0 ? "" : number < 0 ? "−" : "+") + size;
};

/** `take` is called with the cards of an option that the person chooses. */
export function showHint(options, take) {
  const discarding = "discard" in options[0];
  const rows = options.map((option) => {
    const cards = option.discard ?? [option.play];
    const button = html("button", {}, chips(cards));
    button.onclick = () => take(cards);
    const kept = discarding
      ? [
          option.hand_mean.toFixed(1),
          `${option.hand_min}–${option.hand_max}`,
          option.crib_real.toFixed(1),
        ]
      : [];
    return [button, ...kept, signed(option.points, 2), percent(option.win_chance)];
  });
  const headers = discarding ? ["Discard", "Hand", "Range", "Crib"] : ["Play"];
  openSheet("#hint-sheet", table([...headers, "Net", "To win"], rows));
}

function plot({ curve, costliest }) {
  const [width, height, left, top, foot] = [Math.min(innerWidth - 50, 650), 190, 38, 12, 24];
  const x = (at) => left + ((width - left - 12) * at) / (curve.length - 1);
  const y = (chance) => top + (height - top - foot) * (1 - chance);
  const line = curve.map(({ chance }, at) => `${x(at)} ${y(chance)}`).join("L");
  const levels = [0, 0.5, 1].flatMap((level) => [
    svg("path", { d: `M${left} ${y(level)}H${width - 12}`, stroke: "#cfc8b4" }),
    svg("text", { x: left - 5, y: y(level) + 4, "text-anchor": "end" }, percent(level, 0)),
  ]);
  const deals = curve.flatMap(({ deal }, at) =>
    deal === curve[at - 1]?.deal
      ? []
      : [
          svg("path", { d: `M${x(at)} ${top}V${y(0) + 4}`, stroke: "#e6dfcb" }),
          svg("text", { x: x(at), y: height - 6, "text-anchor": "middle" }, at ? deal : "deal 1"),
        ],
  );
  const marks = costliest.map(({ at }, place) => [
    svg("circle", { cx: x(at), cy: y(curve[at].chance), r: 8, fill: "#a3211b" }),
    svg(
      "text",
      { class: "mark", x: x(at), y: y(curve[at].chance) + 4, "text-anchor": "middle" },
      place + 1,
    ),
  ]);
  const label = `The chance to win, from ${percent(curve[0].chance, 0)} at the start, over ${curve.at(-1).deal} deals`;
  return svg(
    "svg",
    { class: "plot", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    ...deals,
    ...levels,
    svg("path", { d: `M${left} ${y(0.5)}L${line}V${y(0.5)}z`, fill: "#14543d", opacity: 0.15 }),
    svg("path", {
      d: `M${line}`,
      fill: "none",
      stroke: "#14543d",
      "stroke-width": 2.5,
      "stroke-linejoin": "round",
    }),
    ...marks.reverse().flat(),
  );
}

function mistake({ deal, phase, dealer, scores, hand, pile, count, made, better, cost }) {
  const cards = phase === "show" ? (claim) => claim[0] : chips;
  const verb = { discard: "Threw", peg: "Played", show: "Claimed" }[phase];
  const onto = pile.length ? [", on ", chips(pile), ` (count ${count})`] : [];
  return html(
    "li",
    {},
    `${verb} `,
    cards(made),
    "; better was ",
    cards(better),
    ". Cost ",
    html("b", {}, percent(cost)),
    ".",
    html(
      "small",
      {},
      `Deal ${deal}, ${dealer ? "dealer" : "pone"} at ${scores.join("–")}, with `,
      chips(hand),
      ...onto,
    ),
  );
}

/** `number` is the game's, if it is the one at this table. */
export function showReview(review, number) {
  const { names, scores, split, costliest } = review;
  const part = (name, share) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, signed(100 * share, 0)));
  find("#review-title").textContent =
    `${names[0]} ${review.won ? "beat" : "lost to"} ${names[1]}, ${scores.join(" to ")}`;
  find("#again").hidden = find("#save-record").hidden = !number;
  Object.assign(find("#save-record"), {
    href: `api/games/${number}/record`,
    download: `cribbage-${number}.txt`,
  });
  openSheet(
    "#review-sheet",
    html("h3", {}, "The chance to win"),
    plot(review),
    html(
      "p",
      { class: "note" },
      `It went from ${percent(split.start, 0)} to ${review.won ? 100 : 0}%. What moved it:`,
    ),
    html(
      "dl",
      { class: "split" },
      part("The cards", split.cards),
      part("Own play", split.own_play),
      part("Their play", split.their_play),
    ),
    html("h3", {}, "The costliest choices"),
    costliest.length
      ? html("ol", { class: "choices" }, ...costliest.map(mistake))
      : html("p", {}, "The coach found nothing better. Well played."),
    html(
      "p",
      review.fair === false ? { class: "note", role: "alert" } : { class: "note" },
      review.fairness,
    ),
  );
}

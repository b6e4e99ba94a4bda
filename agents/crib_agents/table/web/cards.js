// Card faces, 100 by 140. A card is text, like "TD", or "T" if its suit is not known, or "?".
import { html, svg } from "./dom.js";

const SUITS = {
  C: {
    name: "clubs",
    sign: "♣",
    path: "M0-10a4.7 4.7 0 0 1 3.6 7.7A4.7 4.7 0 1 1 1 3.8Q1.4 8 4 10h-8Q-1.4 8-1 3.8A4.7 4.7 0 1 1-3.6-2.3 4.7 4.7 0 0 1 0-10z",
  },
  D: {
    name: "diamonds",
    sign: "♦",
    red: true,
    path: "M0-10.5Q3.5-4.5 8 0 3.5 4.5 0 10.5-3.5 4.5-8 0-3.5-4.5 0-10.5z",
  },
  H: {
    name: "hearts",
    sign: "♥",
    red: true,
    path: "M0 10C-3 5-9.5 1-9.5-4.3-9.5-10.5-1.5-11 0-5 1.5-11 9.5-10.5 9.5-4.3 9.5 1 3 5 0 10z",
  },
  S: {
    name: "spades",
    sign: "♠",
    path: "M0-10.5C3-6 9-2.5 9 2.3 9 7 3 7.7 1 4Q1.4 8 4 10h-8Q-1.4 8-1 4C-3 7.7-9 7-9 2.3-9-2.5-3-6 0-10.5z",
  },
};
const NO_SUIT = { path: "M0-7a7 7 0 1 0 0 14 7 7 0 0 0 0-14z" };
const NAMES = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king", "?": "unknown card" };
const HATS = {
  J: "M-17 0Q-20-17 0-17 16-17 22-25 22-10 17 0z",
  Q: "M-16 0-20-16-9-8 0-21 9-8 20-16 16 0z",
  K: "M-17 0v-20l8 8 5-9h8l5 9 8-8V0z",
};

// By rank: the heights of the pairs of pips, and of those in the middle, from 0 to 1.
const PIPS = {
  2: [[], [0, 1]],
  3: [[], [0, 0.5, 1]],
  4: [[0, 1], []],
  5: [[0, 1], [0.5]],
  6: [[0, 0.5, 1], []],
  7: [[0, 0.5, 1], [0.25]],
  8: [
    [0, 0.5, 1],
    [0.25, 0.75],
  ],
  9: [[0, 1 / 3, 2 / 3, 1], [0.5]],
  T: [
    [0, 1 / 3, 2 / 3, 1],
    [1 / 6, 5 / 6],
  ],
};

const index = (card) => (card[0] === "T" ? "10" : card[0]);
export const cardName = (card) =>
  [NAMES[card[0]] ?? card[0], SUITS[card[1]]?.name].filter(Boolean).join(" of ");
export const pips = (card) => Math.min("A23456789TJQK".indexOf(card[0]) + 1, 10);

/** Tells apart cards of one rank with no suits: 5 and 5 become 5#1 and 5#2. */
export const numbered = (cards) =>
  cards.map((card, at) =>
    card?.length === 1
      ? `${card}#${cards.slice(0, at + 1).filter((each) => each === card).length}`
      : card,
  );
/** Takes one card away for each of `gone`, since cards with no suits may be alike. */
export function without(cards, gone) {
  const left = [...cards];
  for (const card of gone) {
    const at = [card, card[0], "?"].map((each) => left.indexOf(each)).find((place) => place >= 0);
    if (at !== undefined) left.splice(at, 1);
  }
  return left;
}
export const asTyped = (text) => text.replace(/#\d/g, "");

const pip = (suit, x, y, size) =>
  svg("path", { d: suit.path, transform: `translate(${x} ${y}) scale(${size})` });
const blank = (...parts) =>
  svg(
    "svg",
    { viewBox: "0 0 100 140", "aria-hidden": true },
    svg("rect", { width: 100, height: 140, rx: 8, fill: "#fffdf7" }),
    ...parts,
  );

function court(rank, suit) {
  return [
    svg("rect", { x: 35, y: 36, width: 58, height: 96, rx: 5, fill: "#f6ecd0" }),
    svg("path", { d: "M38 132v-16q2-17 26-19 24 2 26 19v16z" }),
    svg("path", {
      d: rank === "Q" ? "M47 68h34q7 22 2 32H45q-5-10 2-32" : "M47 68h34v16H47z",
      fill: "#6b4423",
    }),
    svg("ellipse", { cx: 64, cy: 79, rx: 14, ry: 17, fill: "#f2cfa5" }),
    svg("path", {
      d: rank === "K" ? "M50 83q14 9 28 0-2 17-14 22-12-5-14-22" : "M60 88q4 4 8 0z",
      fill: "#6b4423",
    }),
    ...[58, 70].map((cx) => svg("circle", { cx, cy: 78, r: 1.7, fill: "#1f2320" })),
    svg("path", {
      d: HATS[rank],
      transform: "translate(64 70)",
      ...(rank === "J" ? {} : { fill: "#d9a21f" }),
    }),
    svg("g", { fill: "#fffdf7" }, pip(suit, 64, 118, 0.9)),
  ];
}

function middle(rank, suit) {
  if (rank in HATS) return court(rank, suit);
  if (rank === "A") return [pip(suit, 60, 90, 2.9)];
  const [pairs, singles] = PIPS[rank];
  const column = (x, heights) => heights.map((height) => pip(suit, x, 50 + 70 * height, 0.92));
  return [...column(45, pairs), ...column(63, singles), ...column(81, pairs)];
}

export function face(card) {
  const suit = SUITS[card[1]];
  const font = {
    "font-size": 35,
    "font-weight": 700,
    "font-family": "Arial, sans-serif",
    "letter-spacing": -3,
  };
  const corner = svg("text", { x: card[0] === "T" ? 2 : 7, y: 33, ...font }, index(card));
  if (card[0] === "?") return blank(corner);
  if (!suit) return blank(svg("g", { fill: "#3d5a4e" }, corner, ...middle(card[0], NO_SUIT)));
  const ink = { fill: suit.red ? "#c4211c" : "#1b1f24" };
  return blank(svg("g", ink, corner, pip(suit, 18, 52, 1.25), ...middle(card[0], suit)));
}

export function back() {
  const line = { fill: "none", stroke: "#d7b56a", "stroke-width": 1.5 };
  const diamond = (size) =>
    svg("path", {
      d: `M50 ${70 - 1.5 * size}l${size} ${1.5 * size}-${size} ${1.5 * size}-${size}-${1.5 * size}z`,
      ...line,
    });
  return blank(
    svg("rect", { x: 5, y: 5, width: 90, height: 130, rx: 5, fill: "#7c2130" }),
    svg("rect", { x: 11, y: 11, width: 78, height: 118, rx: 3, ...line }),
    ...[34, 22, 10].map(diamond),
  );
}

/** Cards small enough for a line of text. */
export function chips(cards) {
  const chip = (card) => {
    const suit = SUITS[card[1]];
    const attributes = {
      class: suit?.red ? "chip red" : "chip",
      role: "img",
      "aria-label": cardName(card),
    };
    return html("span", attributes, index(card) + (suit ? `${suit.sign}\ufe0e` : ""));
  };
  return html("span", { class: "chips" }, ...cards.map(chip));
}

/** One of the coach's sentences, with chips for the cards that it names. */
export const worded = (text) =>
  text
    .split(/\b([A2-9TJQK][CDHS](?: [A2-9TJQK][CDHS])*)\b/)
    .map((part, at) => (at % 2 ? chips(part.split(" ")) : part));

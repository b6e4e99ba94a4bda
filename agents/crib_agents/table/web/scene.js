// What lies on the table: a fold over the game's events. Seat 0 is the person.
import { cardName, pips } from "./cards.js";

const EMPTY = {
  hand: [],
  theirs: 0,
  crib: 0,
  starter: null,
  played: [],
  first: 0,
  count: 0,
  cuts: [],
  shown: null,
};

export const newScene = (target = 121) => ({
  ...EMPTY,
  target,
  dealer: null,
  scores: [0, 0],
  pegs: [
    [0, -1],
    [0, -1],
  ],
  says: ["", ""],
  scored: false,
  lit: [],
});

export function apply(scene, event) {
  const { kind, seat, cards } = event;
  const without = (held) => held.filter((card) => !cards.includes(card));
  scene.says = ["", ""];
  scene.scored = event.points > 0;
  if (["play", "go", "last", "heels", "muggins"].includes(kind)) scene.says[seat] = event.text;
  if (kind === "cut") scene.cuts = seat ? [...scene.cuts, cards[0]] : [cards[0]];
  if (kind === "deal") Object.assign(scene, EMPTY, { dealer: seat, hand: cards, theirs: 6 });
  if (kind === "starter") scene.starter = cards[0];
  if (kind === "discard") scene.crib += 2;
  if (kind === "discard" || kind === "play") {
    if (seat) scene.theirs -= kind === "play" ? 1 : 2;
    else scene.hand = without(scene.hand);
  }
  if (kind === "play") {
    scene.played = [...scene.played, { card: cards[0], seat }];
    scene.count += pips(cards[0]);
  }
  if (kind === "hand" || kind === "crib") show(scene, seat, kind, cards);
}

export function show(scene, seat, kind, cards) {
  Object.assign(scene, { shown: { seat, kind, cards }, crib: kind === "crib" ? 0 : scene.crib });
}

/** The back peg leaps the front one. */
export function peg(scene, { seat, scores }) {
  const holes = scene.pegs[seat];
  if (scores[seat] > scene.scores[seat]) holes[holes[0] < holes[1] ? 0 : 1] = scores[seat];
  scene.scores = scores;
}

/** Once an event has been seen, a count that it closed starts again. */
export function settle(scene, event) {
  if (event.kind === "last" || scene.count === 31)
    Object.assign(scene, { first: scene.played.length, count: 0 });
}

export const whose = (seat, opponent) => (seat ? `${opponent}’s` : "Your");

/** An event in a sentence. */
export function tell(event, opponent) {
  const { kind, seat, text, claim, points } = event;
  const who = seat ? opponent : "You";
  const does = (verb) => `${who} ${verb}${seat ? "s" : ""}`;
  const cards = event.cards.map(cardName).join(", ");
  if (kind === "cut") return `${does("cut")} the ${cards}.`;
  if (kind === "deal" || kind === "discard") return `${does(kind)}.`;
  if (kind === "starter") return `The starter is the ${cards}.`;
  if (kind === "play") return `${does("play")} the ${cards}: ${text}.`;
  if (kind === "win") return `${does("win")}${text.slice("wins".length)}.`;
  if (kind !== "hand" && kind !== "crib") return `${who}: ${text}.`;
  if (claim > points) return `${claim} is too many: ${text}.`;
  if (claim !== undefined && text.startsWith("claims"))
    return `You claim${text.slice("claims".length)}.`;
  return `${whose(seat, opponent)} ${kind}: ${text}.`;
}

// What lies on the table: a fold over the game's events. Seat 0 is the person.
import { cardName, numbered, pips, without } from "./cards.js";

const EMPTY = {
  hand: [],
  theirs: 0,
  revealed: null,
  crib: 0,
  starter: null,
  played: [],
  first: 0,
  count: 0,
  cuts: [],
  shown: null,
  calls: [],
  lit: [],
};

export const isCount = ({ kind }) => kind === "hand" || kind === "crib";

/** Each of the `avatars` is a bot's key, or null for a person. */
export const newScene = (target = 121, names = ["You", "Opponent"], avatars = [null, ""]) => ({
  ...EMPTY,
  target,
  names,
  avatars,
  dealer: null,
  scores: [0, 0],
  pegs: [
    [0, -1],
    [0, -1],
  ],
  firstDeal: 1,
  deals: [], // The events of each that have a place in the log.
});

export function fold(scene, events) {
  for (const event of events) for (const step of [apply, peg, settle]) step(scene, event);
  return scene;
}

/** For a puzzle, which has no events. */
export function sceneOf(position) {
  const { phase, hand, starter, played, pile, count, dealer, scores, showing, gos } = position;
  const scene = Object.assign(newScene(position.target), {
    hand,
    played,
    starter,
    count,
    scores,
    dealer: dealer ? 0 : 1,
    first: played.length - pile.length,
    theirs: phase === "discard" ? 6 : 4 - played.filter(({ seat }) => seat).length,
    crib: phase === "discard" ? 0 : 4,
    pegs: scores.map((score) => [score, -1]),
    calls: gos
      .filter(({ open }) => open)
      .map((go) => ({ seat: 1, reason: `Go: no card fits on ${go.count}` })),
  });
  if (phase === "show") show(scene, 0, position.counting, showing);
  return tellApart(scene);
}

/** Numbers the cards that have no suits, since each card that is drawn needs a name of its own. */
export function tellApart(scene) {
  const { hand, played, starter, shown, revealed } = scene;
  const laid = shown?.cards ?? played.map(({ card }) => card);
  const cards = numbered([...hand, ...laid, starter, ...(revealed ?? [])]);
  const next = (count) => cards.splice(0, count);
  scene.hand = next(hand.length);
  if (shown) scene.shown = { ...shown, cards: next(laid.length) };
  else scene.played = played.map(({ seat }) => ({ seat, card: cards.shift() }));
  scene.starter = cards.shift();
  scene.revealed &&= cards;
  return scene;
}

export function apply(scene, event) {
  const { kind, seat, cards } = event;
  if (kind === "cut") scene.cuts = seat ? [...scene.cuts, cards[0]] : [cards[0]];
  if (kind === "deal") {
    Object.assign(scene, EMPTY, { dealer: seat, hand: cards, theirs: 6 });
    scene.deals.push([]);
  }
  if (kind === "starter") scene.starter = cards[0];
  if (kind === "discard") scene.crib += 2;
  if (kind === "discard" || kind === "play") {
    if (seat) scene.theirs -= kind === "play" ? 1 : 2;
    else scene.hand = without(scene.hand, cards);
  }
  if (kind === "play") {
    scene.played = [...scene.played, { card: cards[0], seat }];
    scene.count += pips(cards[0]);
    // A call stays until the person has played again, so that it can be read at any speed.
    if (!seat) Object.assign(scene, { calls: [], lit: [] });
  }
  if (isCount(event)) show(scene, seat, kind, cards);
  else if (event.reason) scene.calls = [...scene.calls.slice(-1), event];
  if (event.lit.length) scene.lit = event.lit;
}

export function show(scene, seat, kind, cards) {
  const crib = kind === "crib" ? 0 : scene.crib;
  Object.assign(scene, { shown: { seat, kind, cards }, crib, calls: [], lit: [] });
}

/** The back peg leaps the front one. */
export function peg(scene, event) {
  const { seat, scores } = event;
  const holes = scene.pegs[seat];
  if (event.kind === "scores") scene.pegs[seat] = [scores[seat], -1];
  else if (scores[seat] > scene.scores[seat]) holes[holes[0] < holes[1] ? 0 : 1] = scores[seat];
  scene.scores = scores;
  if (event.reason || event.kind === "starter") scene.deals.at(-1).push(event);
}

/** Once an event has been seen, a count that it closed starts again. */
export function settle(scene, event) {
  if (event.kind === "last" || scene.count === 31)
    Object.assign(scene, { first: scene.played.length, count: 0 });
}

export const whose = ({ names }, seat) => (names[seat] === "You" ? "Your" : `${names[seat]}’s`);

/** An event of the person's own game, in a sentence. */
export function tell(scene, event) {
  const { kind, seat, text, claim, points } = event;
  const does = (verb) => `${scene.names[seat]} ${verb}${seat ? "s" : ""}`;
  const cards = event.cards.map(cardName).join(", ");
  if (kind === "cut") return `${does("cut")} the ${cards}.`;
  if (kind === "deal" || kind === "discard") return `${does(kind)}.`;
  if (kind === "starter") return `The starter is the ${cards}.`;
  if (kind === "play") return `${does("play")} the ${cards}: ${text}.`;
  if (kind === "win") return `${does("win")}${text.slice("wins".length)}.`;
  if (kind === "muggins")
    return `${does("call")} muggins, and takes the ${points} that you missed.`;
  if (!isCount(event)) return `${scene.names[seat]}: ${text}.`;
  if (claim !== undefined && text.startsWith("claims")) return `You claim ${claim}.`;
  return `${whose(scene, seat)} ${kind}: ${text}.`;
}

// How much of each game this browser has shown, so that no count is skipped or shown twice.
import { isCount } from "./scene.js";
import { recall, remember } from "./settings.js";

const GAMES = 30;

const keyOf = ({ id, hash }) => `${id} ${hash}`;
const isOwnMove = ({ kind, seat, claim }) =>
  seat === 0 && (kind === "discard" || kind === "play" || claim !== undefined);

export function noteSeen(game, events) {
  const others = recall("shown", []).filter(([key]) => key !== keyOf(game));
  remember("shown", [...others.slice(-GAMES), [keyOf(game), events]]);
}

/** The number of a game's events that need not be shown again. */
export function seenOf(game) {
  const { events, phase, step } = game;
  const seen = new Map(recall("shown", [])).get(keyOf(game));
  if (seen <= events.length && events.slice(seen).filter(isOwnMove).length < 2) return seen;
  // It is new, or it was played in another browser, which may have left it during the show.
  if (step <= 1) return 0;
  const moved = events.findLastIndex(isOwnMove);
  const count = events.findIndex((event, at) => at >= moved && isCount(event));
  return phase === "over" || count < 0 ? events.length : count;
}

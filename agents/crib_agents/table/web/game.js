// Plays the server's events out one at a time, and then waits for the person.
import { showHint, showVerdict } from "./advice.js";
import { ask } from "./api.js";
import { cardName } from "./cards.js";
import { itemise } from "./count.js";
import { html } from "./dom.js";
import { cutDeck } from "./draw.js";
import { drawFooter, showResult } from "./result.js";
import { apply, fold, isCount, newScene, peg, settle, show, tell } from "./scene.js";
import { noteSeen, seenOf } from "./seen.js";
import { pause, settings } from "./settings.js";
import { sound } from "./sound.js";
import { askCount, enter, lay, offer, redraw, say, showNews, showNotes, take } from "./stage.js";
import { endTips, showTip } from "./tips.js";

const PAUSES = { cut: 900, deal: 900, discard: 500, starter: 800, play: 650, go: 1000, win: 700 };
const READING = 2500; // A count that goes on by itself stays this long, whatever the speed.
const PATIENCE = 700;

let game = null;
let scene = newScene();
let seen = 0;
let wanted = () => false; // Whether the game still has the table.
let carryOn = () => {};

/** Takes up the game as the server has it. What this browser has shown already is not shown again. */
export async function follow(latest) {
  const goesOn = wanted() && latest.id === game?.id && latest.hash === game.hash;
  const own = (wanted = take("game"));
  if (!goesOn) rewind(latest);
  game = latest;
  drawFooter(game, false);
  lay(scene);
  while (seen < game.events.length) {
    await perform(game.events[seen], own);
    if (!own()) return;
    noteSeen(game, ++seen);
  }
  prompt();
}

/** Clears the table, so that the next game followed is laid out afresh. It returns as `take` does. */
export function rest() {
  game = null;
  const own = take("game");
  drawFooter(null);
  showNotes();
  showTip();
  lay(newScene());
  return own;
}

function rewind(latest) {
  const { setup, nickname, events } = latest;
  seen = seenOf(latest);
  const blank = newScene(setup.target, ["You", nickname], [null, setup.opponent]);
  scene = fold(blank, events.slice(0, seen));
  noteSeen(latest, seen);
  showNotes();
  showTip();
}

async function perform(event, own) {
  const { kind, seat, points } = event;
  if (kind === "starter") {
    say(scene.dealer ? "You cut the deck." : `${game.nickname} cuts the deck.`);
    await cutDeck();
    if (!own()) return;
  }
  apply(scene, event);
  if (event.cards.length || kind === "discard") sound("card");
  const hand = seat ? "#their-hand" : "#hand";
  const source = { play: hand, discard: hand, hand, crib: "#crib" }[kind];
  if (isCount(event)) {
    showTip("count", scene);
    redraw(source);
    await itemise(scene, event, own);
    if (!own()) return;
  }
  peg(scene, event);
  redraw(source);
  const cards = isCount(event) || kind === "deal" ? `${event.cards.map(cardName).join(", ")}.` : "";
  const score = points ? ` ${event.reason}. The score is ${event.scores.join(" to ")}.` : "";
  if (kind !== "win") say(tell(scene, event), cards + score);
  if (kind === "win") sound(seat ? "loss" : "win");
  else if (points) sound("score");
  // A count and the muggins on it are read together.
  if (kind === "muggins" || (isCount(event) && game.events[seen + 1]?.kind !== "muggins"))
    await letRead(own);
  else await pause(points ? 1400 : (PAUSES[kind] ?? 800));
  if (own()) settle(scene, event);
}

async function letRead(own) {
  await new Promise((done) => {
    carryOn = done;
    if (settings.advance) setTimeout(done, READING * Math.max(settings.pace, 1));
    enter("continue", "#continue");
  });
  if (!own()) return;
  enter("busy");
  showNotes();
}

function prompt() {
  const { phase, legal, showing } = game;
  showTip(phase, scene);
  if (phase === "discard" || phase === "peg") return offer(phase, legal, move);
  if (phase === "show") {
    show(scene, 0, scene.shown?.seat === 0 ? "crib" : "hand", showing);
    return askCount(move);
  }
  say(tell(scene, game.events.at(-1)));
  endTips();
  drawFooter(game, true);
  showResult(game, act);
  redraw();
  enter("over", "#review");
}

/** Calls `explain` if a request is slow, as the first ones are while their code is compiled. */
function patiently(request, explain) {
  const timer = setTimeout(explain, PATIENCE);
  return request.finally(() => clearTimeout(timer));
}

/** Sends a request that answers with a game. */
export async function act(path, body = {}, grading = false) {
  if (!wanted()) return;
  const own = (wanted = take("game"));
  showNotes();
  showNews();
  const thinking = () => own() && say(`${game.nickname} is thinking…`);
  const latest = await patiently(ask(`games/${game.id}/${path}`, body), thinking);
  const verdict = grading && (await ask(`games/${latest.id}/grade?step=${latest.step}`));
  if (!own()) return;
  if (verdict) showVerdict(verdict, false);
  await follow(latest);
}

const move = (text) =>
  act("move", { step: game.step, move: text }, settings.grades && game.phase === "discard");

export const goOn = () => carryOn();

export async function hint() {
  const own = wanted;
  const thinking = () => own() && showNotes(html("h2", {}, "The coach is getting ready…"));
  const found = await patiently(ask(`games/${game.id}/hint?step=${game.step}`), thinking);
  if (!own()) return;
  showTip();
  showHint(found);
}

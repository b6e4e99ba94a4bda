// Plays the server's events out one at a time, and then waits for the person.
import { Refusal, ask } from "./api.js";
import { cardName } from "./cards.js";
import { find, html } from "./dom.js";
import { cutDeck, draw } from "./draw.js";
import { apply, newScene, peg, settle, show, tell, whose } from "./scene.js";
import { pause, recall, remember } from "./settings.js";
import { sound } from "./sound.js";

const PAUSES = { cut: 900, deal: 900, discard: 500, starter: 800, play: 650, go: 800, win: 700 };
const ITEMS = {
  fifteen: "fifteen",
  pair: "a pair is",
  run: "a run is",
  flush: "a flush is",
  nobs: "his nob is",
};

export let game = null;
let scene = newScene();
let choice = { legal: [] };
let seen = 0;
let run = 0; // Rises when the showing of events is to be given up.
let carryOn = () => {};

export const state = () => document.body.dataset.state;
export const redraw = (source) =>
  draw(scene, { key: game?.setup.opponent, name: game?.opponent ?? "Opponent" }, choice, source);

function enter(next, focus) {
  document.body.dataset.state = next;
  for (const control of document.querySelectorAll("[data-in]"))
    control.hidden = !control.dataset.in.split(" ").includes(next);
  if (focus && !find("dialog[open]")) find(focus).focus({ preventScroll: true });
}

function say(text, more = "") {
  find("#message").textContent = text;
  const log = find("#spoken");
  log.append(html("p", {}, `${text} ${more}`));
  if (log.children.length > 30) log.firstChild.remove();
}

/** If the game has only moved on, it is fetched again. */
export function trouble(error) {
  if (!(error instanceof Refusal)) throw error;
  if (error.status === 409) return find("#retry").click();
  say(error.message);
  enter("trouble", "#retry");
}

/** Takes up the game as the server has it. What this browser has shown already is not shown again. */
export async function follow(latest) {
  const own = ++run;
  choice = { legal: [] };
  enter("busy");
  if (latest.id !== game?.id || latest.hash !== game.hash) rewind(latest);
  game = latest;
  drawFooter(false);
  redraw();
  while (seen < game.events.length) {
    await perform(game.events[seen], () => own === run);
    if (own !== run) return;
    remember("seen", { game: `${game.id} ${game.hash}`, events: ++seen });
  }
  prompt();
}

export function forget() {
  game = null;
  run++;
}

export function rest() {
  scene = newScene();
  find("#open-seal").hidden = true;
  find("#match").textContent = "";
  redraw();
  say("Pull up a chair.");
  enter("idle");
}

function rewind(latest) {
  const kept = recall("seen", {});
  const unknown = latest.step > 1 ? latest.events.length : 0;
  seen =
    kept.game === `${latest.id} ${latest.hash}`
      ? Math.min(kept.events, latest.events.length)
      : unknown;
  if (latest.events.length - seen > 16) seen = unknown; // It was played on elsewhere.
  scene = newScene(latest.setup.target);
  for (const event of latest.events.slice(0, seen))
    for (const step of [apply, peg, settle]) step(scene, event);
}

async function perform(event, wanted) {
  const { kind, seat, points } = event;
  const counted = kind === "hand" || kind === "crib";
  if (kind === "starter") {
    say(scene.dealer ? "You cut the deck." : `${game.opponent} cuts the deck.`);
    await cutDeck();
    if (!wanted()) return;
  }
  apply(scene, event);
  if (event.cards.length || kind === "discard") sound("card");
  const hand = seat ? "#their-hand" : "#hand";
  const source = { play: hand, discard: hand, hand, crib: "#crib" }[kind];
  if (counted) await light(event, source, wanted);
  if (!wanted()) return;
  peg(scene, event);
  redraw(source);
  const cards = counted || kind === "deal" ? `${event.cards.map(cardName).join(", ")}.` : "";
  if (kind !== "win")
    say(
      tell(event, game.opponent),
      cards + (points ? ` The score is ${event.scores.join(" to ")}.` : ""),
    );
  if (kind === "win") sound(seat ? "loss" : "win");
  else if (points) sound("score");
  if (counted) {
    await new Promise((done) => {
      carryOn = done;
      enter("continue", "#continue");
    });
    if (wanted()) enter("busy");
  } else {
    await pause(points ? 1200 : (PAUSES[kind] ?? 800));
  }
  if (wanted()) settle(scene, event);
}

/** Each combination lights up its cards, as the count runs on. */
async function light(event, source, wanted) {
  const [own, calls] = [scene, []];
  let total = 0;
  find("#message").textContent = `${whose(event.seat, game.opponent)} ${event.kind}`;
  redraw(source);
  await pause(600);
  for (const item of event.items) {
    if (!wanted()) return;
    total += item.points;
    calls.push(`${ITEMS[item.kind]} ${total}`);
    own.lit = item.cards;
    find("#message").textContent = calls.slice(-4).join(", ");
    redraw();
    await pause(Math.min(750, 5000 / event.items.length));
  }
  own.lit = [];
}

function prompt() {
  const { phase, legal, showing } = game;
  choice = { legal, picked: phase === "discard" ? [] : null };
  scene.says[0] = "";
  if (phase === "show") {
    const kind = scene.shown?.seat === 0 ? "crib" : "hand";
    show(scene, 0, kind, showing);
    find("#claim").reset();
    say(
      `Count your ${kind} with the starter.`,
      [...showing, scene.starter].map(cardName).join(", "),
    );
  }
  if (phase === "discard") say(`Choose two cards for ${scene.dealer ? "their" : "your"} crib.`);
  if (phase === "peg")
    say(scene.count ? "Your turn." : "Your lead.", `The count is ${scene.count}.`);
  if (phase === "over") say(tell(game.events.at(-1), game.opponent) + drawFooter(true));
  find("#discard").disabled = true;
  redraw();
  enter(phase, { show: "#claim input", over: "#review" }[phase] ?? '#hand [aria-disabled="false"]');
}

/** Returns a sentence if the match is decided. Until the end is `shown`, it gives nothing away. */
function drawFooter(shown) {
  const goal = game.setup.match_to;
  const points = shown ? game.match_points : game.match_points_before;
  const decided = goal > 0 && Math.max(...points) >= goal;
  find("#match").textContent = game.again
    ? "Same cards, other seat"
    : goal
      ? `Match to ${goal}: you ${points[0]}, they ${points[1]}`
      : "";
  find("#next").textContent = goal && !decided ? "Next game" : "Play again";
  find("#open-seal").textContent = `Fair deal ${game.hash.slice(0, 8)}`;
  find("#open-seal").hidden = false;
  return decided && !game.again ? ` You ${points[0] > points[1] ? "win" : "lose"} the match.` : "";
}

/** Sends a request that answers with a game. */
export async function act(path, body = {}) {
  choice = { legal: [] };
  enter("busy");
  try {
    await follow(await ask(`games/${game.id}/${path}`, body));
  } catch (error) {
    trouble(error);
  }
}

export const move = (text) => act("move", { step: game.step, move: text });
export const goOn = () => carryOn();
export const discard = () => choice.picked?.length === 2 && move(choice.picked.join(" "));

export function pick(card) {
  if (!choice.legal.includes(card)) return;
  if (!choice.picked) return move(card);
  const others = choice.picked.filter((each) => each !== card);
  pickAll(others.length < choice.picked.length ? others : [...others.slice(-1), card]);
}

export function pickAll(cards) {
  choice.picked = cards;
  find("#discard").disabled = cards.length !== 2;
  redraw();
  if (cards.length === 2) find("#discard").focus({ preventScroll: true });
}

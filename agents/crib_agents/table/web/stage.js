// The one table, which a game, a review and a puzzle take in turn.
import { cardName } from "./cards.js";
import { find, findAll, html, put } from "./dom.js";
import { draw } from "./draw.js";
import { newScene } from "./scene.js";

let scene = newScene();
let choice = { legal: [], marks: {} };
let takings = 0;

export const state = () => document.body.dataset.state;
export const mode = () => document.body.dataset.mode;
export const redraw = (source) => draw(scene, choice, source);

/** Returns a function that says whether the caller still has the table. */
export function take(next) {
  const own = ++takings;
  if (next !== mode()) showNotes();
  document.body.dataset.mode = next;
  choice = { legal: [], marks: {} };
  enter("busy");
  return () => own === takings;
}

/** A control shows only in the states that it is `data-in`, and the modes that it is `data-for`. */
export function enter(next, focus) {
  document.body.dataset.state = next;
  const allows = (list, word) => list?.split(" ").includes(word) ?? true;
  for (const each of findAll("[data-in], [data-for]"))
    each.hidden = !allows(each.dataset.in, next) || !allows(each.dataset.for, mode());
  if (focus && !find("dialog[open]")) find(focus).focus({ preventScroll: true });
}

export function lay(next, source) {
  scene = next;
  redraw(source);
}

/** `more` is for screen readers, which do not see the table. */
export function say(text, more = "") {
  put("#message", text);
  const log = find("#spoken");
  log.append(html("p", {}, `${text} ${more}`));
  if (log.children.length > 30) log.firstChild.remove();
}

/** News is in the panel, and in the form for a new game, which may cover the panel. */
export function showNews(text = "") {
  for (const place of findAll(".news")) place.textContent = text;
}

export function showNotes(...content) {
  put("#coach", ...content);
  find("#notes").scrollTop = 0;
}

/** `marks` has a word for each card that is to be marked in the hand. */
export function mark(marks) {
  choice.marks = marks;
  redraw();
}

/** Waits for a discard or a card, and calls `answer` with it as text. */
export function offer(phase, legal, answer) {
  choice = { legal, marks: {}, picked: phase === "discard" ? [] : null, answer };
  find("#discard").disabled = true;
  if (phase === "discard") say(`Choose two cards for ${scene.dealer ? "their" : "your"} crib.`);
  else say(scene.count ? "Your turn." : "Your lead.", `The count is ${scene.count}.`);
  redraw();
  enter(phase, '#hand [aria-disabled="false"]');
}

/** Waits for the points of the cards that are shown, and calls `answer` with them as text. */
export function askCount(answer) {
  const { shown, starter } = scene;
  choice = { legal: [], marks: {}, answer };
  find("#claim").reset();
  const cards = [...shown.cards, starter].map(cardName).join(", ");
  say(`Count your ${shown.kind} with the starter.`, cards);
  redraw();
  enter("show", "#claim input");
}

export const claim = (points) => choice.answer?.(String(points));

export function pick(card) {
  if (!choice.legal.includes(card)) return;
  if (!choice.picked) return choice.answer(card);
  const others = choice.picked.filter((each) => each !== card);
  choice.picked = others.length < choice.picked.length ? others : [...others.slice(-1), card];
  find("#discard").disabled = choice.picked.length !== 2;
  redraw();
  if (choice.picked.length === 2) find("#discard").focus({ preventScroll: true });
}

export const discard = () => choice.picked?.length === 2 && choice.answer(choice.picked.join(" "));

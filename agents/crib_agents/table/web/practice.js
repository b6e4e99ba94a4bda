// Puzzles from the person's own mistakes, drills, and positions that they set up.
import { showHint, showVerdict } from "./advice.js";
import { ask } from "./api.js";
import { chips } from "./cards.js";
import { closeSheets, find, findAll, html, note, openSheet, put } from "./dom.js";
import { counted } from "./figures.js";
import { newScene, sceneOf } from "./scene.js";
import { enter, lay, offer, say, showNotes, take } from "./stage.js";

const TITLES = {
  mistakes: "Your mistakes",
  discard: "Discards",
  play: "The play",
  endgame: "Endgames",
};
const form = find("#position");
let kind = "discard";

const tally = ({ waiting, solved }) =>
  waiting || solved
    ? `${counted(waiting, "puzzle")} to solve, and ${solved} solved.`
    : "The errors in your finished games will come back here.";

/** Has the server grade the games that it has not, and calls `each` as that goes on. */
export async function gradeGames(each) {
  for (let found = { ungraded: 1 }; found.ungraded && find("dialog[open]");)
    await each((found = await ask("history/grade", {})));
}

export function openPractice() {
  put("#puzzle-count", "Looking through your games…");
  openSheet("#practice");
  return gradeGames((counts) => put("#puzzle-count", tally(counts)));
}

const threw = ({ discards }) => discards.length > 0 && note("You threw ", chips(discards), ".");

export async function pose(chosen = kind) {
  kind = chosen;
  closeSheets();
  const own = take("practice");
  put("#study-title", TITLES[kind]);
  showNotes();
  say("Finding a position…");
  const { number, position, ...counts } = await ask(`practice/${kind}`);
  if (!own()) return;
  lay(position ? sceneOf(position) : newScene());
  if (!position) {
    showNotes(html("h2", {}, "No mistakes are waiting"), note(tally(counts)));
    say("Play a game, or try a drill.");
    return enter("idle", "#leave");
  }
  const { phase, dealer, scores, target, legal } = position;
  const needs = `You need ${target - scores[0]} and they need ${target - scores[1]}.`;
  showNotes(
    html(
      "h2",
      {},
      phase === "discard" ? "Which two would you throw?" : "Which card would you play?",
    ),
    html("p", {}, `It is ${dealer ? "your" : "their"} crib. ${needs}`),
    threw(position),
    ...position.variants.map((text) => note(text)),
    kind === "mistakes" && note(`This is from one of your games. ${tally(counts)}`),
  );
  offer(phase, legal, (move) => answer(number, move));
}

async function answer(number, move) {
  const own = take("practice");
  const verdict = await ask(`practice/${kind}/${number}`, { move });
  if (!own()) return;
  const right = ["best", "good"].includes(verdict.grade);
  showVerdict(verdict, true, kind === "mistakes" && note(tally(verdict)));
  if (right) say(verdict.grade === "best" ? "Right!" : "Close enough.");
  else say(kind === "mistakes" ? "Not this time. It will come back." : "Not this time.");
  enter("answered", "#next-puzzle");
}

export function fitPositionForm() {
  put("#position-error");
  const playing = form.elements.phase.value === "peg";
  put("#hand-label", playing ? "The four cards that I kept" : "My six cards");
  for (const label of findAll("[data-peg]")) label.hidden = label.control.disabled = !playing;
}

export function openAnalysis() {
  fitPositionForm();
  openSheet("#analysis");
  form.elements.hand.focus();
}

export async function analyse() {
  const typed = Object.fromEntries(new FormData(form));
  const { hand, starter, discards, played } = typed;
  const found = await ask("analysis", {
    hand,
    starter,
    discards,
    played,
    dealer: Boolean(typed.dealer),
    scores: `${+typed.mine}-${+typed.theirs}`,
    target: Number(typed.target),
    stinkhole: Boolean(typed.stinkhole),
    scoring: typed.scoring || null,
  });
  closeSheets();
  take("practice");
  put("#study-title", "Your position");
  lay(sceneOf(found.position));
  showHint(found, ...[...found.assumed, ...found.position.variants].map((text) => note(text)));
  say("The coach’s choice is marked.");
  enter("analysed", "#edit-position");
}

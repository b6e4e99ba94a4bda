// Puzzles from the person's own mistakes, and drills.
import { addressOf, rename } from "./address.js";
import { showVerdict } from "./advice.js";
import { ask } from "./api.js";
import { asTyped, chips } from "./cards.js";
import { listItems } from "./count.js";
import { find, html, note, put } from "./dom.js";
import { counted, day } from "./figures.js";
import { newScene, sceneOf } from "./scene.js";
import { askCount, enter, lay, offer, say, showNotes, take } from "./stage.js";

const TITLES = {
  mistakes: "Your mistakes",
  discard: "Discards",
  play: "The play",
  endgame: "Endgames",
};

const tally = ({ waiting, solved }) =>
  waiting || solved
    ? `${counted(waiting, "puzzle")} to solve, and ${solved} solved.`
    : "The errors in your finished games will come back here.";

/** Has the server grade the games that it has not, and calls `each` for as long as a sheet is open. */
export async function gradeGames(each) {
  let found;
  do await each((found = await ask("history/grade", {})));
  while (found.ungraded && find("dialog[open]"));
}

export function showPracticeMenu() {
  put("#puzzle-count", "Looking through your games…");
  gradeGames((counts) => put("#puzzle-count", tally(counts)));
}

/** With no `number`, it is the next puzzle. With a `move`, that has been answered. */
export async function showPuzzle({ move, phase, opponent }, asked, number) {
  const kind = Object.hasOwn(TITLES, asked) ? asked : "discard";
  const filter = { phase, opponent };
  const own = take("practice");
  put("#study-title", TITLES[kind]);
  find("#next-puzzle").dataset.go = addressOf(`puzzle/${kind}`, filter);
  showNotes();
  say("Finding a position…");
  const posed = await ask(
    number
      ? addressOf(`practice/${kind}/${Number(number)}`, { move })
      : addressOf(`practice/${kind}`, filter),
  );
  if (!own()) return;
  const { position, puzzle, verdict } = posed;
  const scene = position ? sceneOf(position) : newScene();
  const list = { class: "small", "data-go": addressOf("mistakes", filter) };
  const footnote = (counts) =>
    kind === "mistakes" &&
    html("div", { class: "row" }, note(tally(counts)), html("button", list, "List them"));
  lay(scene);
  if (!position) {
    const which = phase || opponent ? "None of these is" : "No mistakes are";
    showNotes(html("h2", {}, `${which} waiting`), footnote(posed));
    say("Play a game, or try a drill.");
    return enter("idle", "#leave");
  }
  const path = `${kind}/${posed.number}`;
  if (verdict) return showAnswer(scene, verdict, footnote(posed));
  rename(addressOf(`puzzle/${path}`, filter));
  showNotes(...question(position), puzzle && source(puzzle), footnote(posed));

  async function answer(given) {
    const stillOwn = take("practice");
    const judged = await ask(`practice/${path}`, { move: asTyped(given) });
    if (!stillOwn()) return;
    rename(addressOf(`puzzle/${path}`, { ...filter, move: asTyped(given) }));
    showAnswer(scene, judged, footnote(judged));
  }
  if (position.phase === "show") return askCount(answer);
  const isLegal = (card) => position.legal.includes(asTyped(card));
  offer(position.phase, scene.hand.filter(isLegal), answer);
}

function question({ phase, counting, dealer, scores, target, discards, gos, variants }) {
  if (phase === "show") return [html("h2", {}, `What does your ${counting} count?`)];
  const needs = `You need ${target - scores[0]} and they need ${target - scores[1]}.`;
  const said = gos.length ? ` They said go at ${gos.map(({ count }) => count).join(" and ")}.` : "";
  const asks = phase === "discard" ? "Which two would you throw?" : "Which card would you play?";
  return [
    html("h2", {}, asks),
    html("p", {}, `It is ${dealer ? "your" : "their"} crib. ${needs}${said}`),
    discards.length > 0 && note("You threw ", chips(discards), "."),
    ...variants.map((text) => note(text)),
  ];
}

function source({ opponent, begun, elsewhere }) {
  const when = elsewhere ? ", played elsewhere" : begun ? `, on ${day(begun)}` : "";
  return note(`This is from your game against ${opponent}${when}.`);
}

/** Only a mistake has a `footnote`, and only a mistake comes back. */
function showAnswer(scene, judged, footnote) {
  const { right, grade, points, claim, items } = judged;
  if (items) {
    const said = right ? "" : `, and you said ${claim}`;
    showNotes(
      html("h2", {}, `It counts ${points}${said}.`),
      listItems(scene, items).list,
      footnote,
    );
  } else showVerdict(judged, true, footnote);
  if (right) say(grade === "good" ? "Close enough." : "Right!");
  else say(footnote ? "Not this time. It will come back." : "Not this time.");
  enter("answered", "#next-puzzle");
}

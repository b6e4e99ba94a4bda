// The list of a person's mistakes, with its filter.
import { addressOf, go } from "./address.js";
import { badge } from "./advice.js";
import { ask } from "./api.js";
import { chips } from "./cards.js";
import { button, find, html, note, put } from "./dom.js";
import { counted, day, percent } from "./figures.js";
import { gradeGames } from "./practice.js";

const LISTED = 100;
const VERBS = { discard: "Threw", peg: "Played", show: "Claimed" };
const form = find("#filter");

export const chosenFilter = () => Object.fromEntries(new FormData(form));

export async function showMistakes(filter) {
  if (await drawMistakes(filter)) gradeGames(() => drawMistakes(chosenFilter()));
}

/** Returns the number of games that are still to be graded. */
async function drawMistakes({ phase = "", opponent = "" }) {
  const { puzzles, ungraded } = await ask("mistakes");
  put("#puzzles-grading", ungraded > 0 && `The coach has ${counted(ungraded, "game")} to grade.`);
  const names = new Set([...puzzles.map((each) => each.opponent), opponent].filter(Boolean));
  const options = [...names].sort().map((name) => new Option(name, name));
  form.elements.opponent.replaceChildren(new Option("Anyone", ""), ...options);
  form.elements.phase.value = phase;
  form.elements.opponent.value = opponent;
  const found = puzzles.filter(
    (each) => ["", each.phase].includes(phase) && ["", each.opponent].includes(opponent),
  );
  const waiting = found.filter(({ solved }) => !solved).length;
  put(
    "#puzzles",
    note(`${counted(waiting, "puzzle")} to solve, and ${found.length - waiting} solved.`),
    ...found.slice(0, LISTED).map(row),
    found.length > LISTED && note(`The first ${LISTED} are listed.`),
  );
  find("#solve").disabled = !waiting;
  return ungraded;
}

function row({ number, phase, made, grade, cost, solved, begun, opponent, elsewhere, date }) {
  const when = date || (begun && `${elsewhere ? "added " : ""}${day(begun)}`);
  const facts = [`Against ${opponent}`, elsewhere && "played elsewhere", when];
  return button(
    {},
    () => go(addressOf(`puzzle/mistakes/${number}`, chosenFilter())),
    html(
      "span",
      {},
      `${VERBS[phase]} `,
      phase === "show" ? made[0] : chips(made),
      html("small", {}, facts.filter(Boolean).join(" · ")),
    ),
    badge(solved ? "solved" : grade),
    html("strong", {}, cost >= 0.0005 && `−${percent(cost, 1)}`),
  );
}

// The list of a person's mistakes, with its filter.
import { addressOf, go } from "./address.js";
import { badge } from "./advice.js";
import { ask } from "./api.js";
import { chips } from "./cards.js";
import { button, find, html, note, put } from "./dom.js";
import { counted, day, percent } from "./figures.js";

const LISTED = 100;
const VERBS = { discard: "Threw", peg: "Played", show: "Claimed" };
const form = find("#filter");

export const chosenFilter = () => Object.fromEntries(new FormData(form));

export async function showMistakes({ phase = "", opponent = "" }) {
  const { puzzles } = await ask("mistakes");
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
}

function row({ number, phase, made, grade, cost, solved, begun, opponent }) {
  return button(
    {},
    () => go(addressOf(`puzzle/mistakes/${number}`, chosenFilter())),
    html(
      "span",
      {},
      `${VERBS[phase]} `,
      phase === "show" ? made[0] : chips(made),
      html("small", {}, [`Against ${opponent}`, begun && day(begun)].filter(Boolean).join(" · ")),
    ),
    badge(solved ? "solved" : grade),
    html("strong", {}, cost >= 0.0005 && `−${percent(cost, 1)}`),
  );
}

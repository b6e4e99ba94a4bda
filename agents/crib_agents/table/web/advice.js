// The coach's hints and verdicts: words in the panel, and marks on the cards in the hand.
import { chips, numbered, worded } from "./cards.js";
import { button, html, note, table } from "./dom.js";
import { capital } from "./figures.js";
import { mark, showNotes } from "./stage.js";

const LEGENDS = {
  discard:
    "Hand, crib and pegging are average points, and add up to net. The crib counts against you " +
    "if it is theirs, and pegging is yours less theirs.",
  play:
    "Now and later are average points, and add up to net, which is yours less theirs in the " +
    "rest of the play. The last column is the chance that they hold a reply that scores.",
  win: "The order is by your chance to win the game.",
  "match points": "The order is by the match points to expect from this game, yours less theirs.",
};

const marked = (cards, word) => Object.fromEntries(numbered(cards).map((card) => [card, word]));
// Marks on several discards would not show which cards go together.
const bestCards = ({ best }) => (best[0].length === 2 ? best[0] : best.flat());
const sentences = (texts) =>
  html("ul", {}, ...texts.map((text) => html("li", {}, ...worded(text))));

export const badge = (grade) => html("span", { class: `grade ${grade}` }, capital(grade));

/** With `marking`, a row marks its cards in the hand. */
function details({ details: { headers, rows }, options }, marking) {
  const cells = rows.map(([, ...figures], at) => {
    const cards = options[at].discard ?? [options[at].play];
    const show = () => mark(marked(cards, capital(options[at].grade)));
    return [marking ? button({}, show, chips(cards)) : chips(cards), ...figures];
  });
  const grid = table(headers.map(capital), cells);
  options.forEach(({ grade }, at) => grid.tBodies[0].rows[at].classList.add(grade));
  const legend = note(
    `${LEGENDS[headers[1]]} Shaded moves are equally good. ${LEGENDS[headers[0]]}`,
  );
  return html("details", { class: "figures" }, html("summary", {}, "Details"), grid, legend);
}

export function showHint(hint, ...more) {
  mark(marked(bestCards(hint), hint.best[0].length === 2 ? "Throw" : "Play"));
  const headline = html("h2", {}, ...worded(hint.headline));
  showNotes(headline, sentences(hint.reasons), ...more, details(hint, true));
}

/** With `marking`, the cards are still in the hand. */
export function showVerdict(verdict, marking, ...more) {
  const { grade, made } = verdict;
  const best = bestCards(verdict);
  const isBest = grade === "best";
  const marks = { ...marked(isBest ? [] : best, "Best"), ...marked(made, "Yours") };
  for (const card of numbered(made))
    if (isBest || numbered(best).includes(card)) marks[card] = "Yours ✓";
  if (marking) mark(marks);
  showNotes(
    html("h2", {}, badge(grade), ...worded(verdict.comment)),
    !isBest && html("h3", {}, ...worded(verdict.headline)),
    sentences([...verdict.reasons, ...verdict.critique]),
    ...more,
    details(verdict, marking),
  );
}

// A finished game, step by step, with the table as it was.
import { addressOf, go } from "./address.js";
import { badge, showVerdict } from "./advice.js";
import { ask } from "./api.js";
import { chips, worded } from "./cards.js";
import { chanceGraph, shareAt } from "./charts.js";
import { button, find, html, note, put, table } from "./dom.js";
import { counted, figure, percent, signed } from "./figures.js";
import { fold, newScene, show, whose } from "./scene.js";
import { enter, lay, mark, say, showNotes, take } from "./stage.js";

const ERRORS = ["inaccuracy", "mistake", "blunder"];
const SUMMARY = -1; // It comes before the first step.

let review = null;
let errors = [];
let current = SUMMARY;
let wanted = () => false; // Whether the review still has the table.

export const recordLink = (number, text) =>
  html(
    "a",
    {
      class: "button small",
      href: `api/games/${number}/record`,
      download: `cribbage-${number}.txt`,
    },
    text,
  );

/** `step` counts from 1, and the summary has none. */
export async function showReview({ side, step, reveal }, name) {
  const isOpen = wanted() && review?.name === name && review.asked === side;
  if (!isOpen && !(await load(name, side))) return;
  find("#reveal").checked = Boolean(reveal);
  draw(within((Number.parseInt(step) || 0) - 1));
  if (!isOpen) enter("review", "#step-on");
}

async function load(name, side) {
  const own = (wanted = take("review"));
  review = null;
  put("#study-title", "Review");
  for (const place of ["#graph", "#unfair"]) put(place);
  say("The coach is going through the game…");
  const found = await ask(addressOf(`games/${Number(name)}/review`, { side }));
  if (!own()) return false;
  const order = found.side === "A" ? ["A", "B"] : ["B", "A"];
  const names = order.map((each) => found.sides[each]);
  const avatars = order.map((each) => (each === "B" && found.opponent) || null);
  review = { ...found, name, asked: side, names, avatars, otherSide: order[1] };
  errors = review.steps.flatMap(({ grade }, at) => (ERRORS.includes(grade) ? [at] : []));
  put("#unfair", review.fair === false && review.fairness);
  find("#next-error").disabled = !errors.length;
  find("#graph").setAttribute("aria-valuemax", review.steps.length);
  return true;
}

const within = (place) => Math.min(Math.max(place, SUMMARY), review.steps.length - 1);

/** Back returns to the summary, and not through every step. */
function goTo(place) {
  if (!review) return;
  const at = within(place);
  const query = { side: review.asked, step: at + 1, reveal: find("#reveal").checked && "yes" };
  const replace = (at === SUMMARY) === (current === SUMMARY);
  go(addressOf(`review/${review.name}`, query), { replace });
}

export const toSummary = () => goTo(SUMMARY);
export const stepBy = (steps) => goTo(current + steps);
export const nextError = () => goTo(errors.find((at) => at > current) ?? errors[0]);

export function seek(clientX) {
  if (!review) return;
  const at = Math.round(shareAt(find("#graph svg"), clientX) * (review.steps.length - 1));
  if (at !== current) goTo(at);
}

function draw(place) {
  const { steps } = review;
  current = place;
  find("#to-summary").disabled = current === SUMMARY;
  const step = steps.at(current);
  const name = current === SUMMARY ? "Summary" : `${current + 1} of ${steps.length}`;
  put("#step-name", name);
  put("#graph", chanceGraph(steps, current, errors));
  find("#graph").setAttribute("aria-valuenow", current + 1);
  find("#graph").setAttribute("aria-valuetext", `${name}, ${percent(step.chance)} to win`);
  mark({});
  lay(sceneAt(step));
  if (current === SUMMARY) return showSummary();
  const when = step.phase === "end" ? "After" : "In";
  say(`${when} deal ${step.deal}, the chance to win is ${percent(step.chance)}.`);
  showStep(step);
}

function sceneAt({ events, deal, phase, hand }) {
  const blank = newScene(review.target, review.names, review.avatars);
  const scene = fold(blank, review.events.slice(0, events));
  if (phase === "show") show(scene, 0, scene.shown?.seat === 0 ? "crib" : "hand", hand);
  if (find("#reveal").checked) {
    const { dealt, discards } = review.their_cards[deal - 1];
    const gone = [...(scene.theirs < 6 ? discards : []), ...scene.played.map(({ card }) => card)];
    scene.revealed = dealt.filter((card) => !gone.includes(card));
  }
  return scene;
}

function showStep({ deal, phase, verdict, grade, comment, made, hinted }) {
  const { discards } = review.their_cards[deal - 1];
  const more = [
    hinted && note("You asked for a hint here."),
    find("#reveal").checked && note("In this deal they threw ", chips(discards), "."),
  ];
  if (verdict) return showVerdict(verdict, true, ...more);
  if (phase === "end") return showNotes(html("h2", {}, `The end of deal ${deal}`), ...more);
  if (phase === "show") return showNotes(html("h2", {}, badge(grade), comment), ...more);
  mark({ [made[0]]: "Yours" });
  showNotes(html("h2", {}, ...worded(comment)), ...more);
}

function showSummary() {
  const { names, scores, won, accuracy, marks, hints, unaided, split_percent: split } = review;
  const row = (name, of) => [name, ...[0, 1].map(of)];
  const other = addressOf(`review/${review.name}`, { side: review.otherSide });
  const part = (name, text) => html("div", {}, html("dt", {}, name), html("dd", {}, text));
  say(
    `${names[0]} ${won ? "beat" : "lost to"} ${names[1].replace(/^You$/, "you")}, ${scores.join(" to ")}.`,
  );
  showNotes(
    html(
      "div",
      { id: "summary" },
      table(
        ["Accuracy", ...names],
        [
          row("Overall", (side) => html("b", {}, figure(accuracy[side].overall))),
          row("Discards", (side) => figure(accuracy[side].discards)),
          row("The play", (side) => figure(accuracy[side].play)),
          hints > 0 && ["Without hints", figure(unaided), ""],
        ].filter(Boolean),
      ),
      html("h3", {}, "Luck and skill"),
      note(`The chance to win went from ${split.start}% to ${won ? 100 : 0}%. What moved it:`),
      html(
        "dl",
        { class: "split" },
        part("The cards", signed(split.cards)),
        part("Your play", signed(split.own_play)),
        part("Their play", signed(split.their_play)),
      ),
      html("h3", {}, "The costliest choices"),
      errors.length ? costliest() : note("No choice was worse than good. Well played."),
      table(
        ["Choices", ...names],
        Object.keys(marks[0].grades).map((grade) =>
          row(badge(grade), (side) => marks[side].grades[grade]),
        ),
      ),
      note(`${counted(hints, "hint")} used. `, review.fair !== false && review.fairness),
      html(
        "div",
        { class: "row" },
        html(
          "button",
          { id: "other-side", class: "small", "data-go": other },
          `${whose(review, 1)} side`,
        ),
        recordLink(review.name, "Save record"),
      ),
    ),
  );
}

function costliest() {
  // In a match, the verdict's cost counts skunks, and so does the grade.
  const cost = (at) => (review.steps[at].verdict ?? review.steps[at]).cost;
  const worst = [...errors].sort((a, b) => cost(b) - cost(a));
  const link = (at) => {
    const { deal, phase, made, grade } = review.steps[at];
    const what = phase === "show" ? `claim ${made[0]}` : chips(made);
    const parts = [badge(grade), html("span", {}, `Deal ${deal}, `, what)];
    return button({}, () => goTo(at), ...parts, html("strong", {}, `−${percent(cost(at), 1)}`));
  };
  return html("div", { class: "items" }, ...worst.slice(0, 5).map(link));
}

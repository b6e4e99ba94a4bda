// A game, step by step, with the table as it was.
import { addressOf, go } from "./address.js";
import { badge, showVerdict } from "./advice.js";
import { ask } from "./api.js";
import { chips, numbered, without, worded } from "./cards.js";
import { reviewGraph, shareAt } from "./charts.js";
import { button, find, html, note, put, table } from "./dom.js";
import { counted, figure, percent, signed } from "./figures.js";
import { draft } from "./record.js";
import { fold, newScene, show, tellApart, whose } from "./scene.js";
import { enter, lay, mark, say, showNotes, take } from "./stage.js";

const ERRORS = ["inaccuracy", "mistake", "blunder"];
const SUMMARY = -1; // It comes before the first step.
// How a review's figures read, in each unit that it may have.
const UNITS = {
  "chance to win": {
    subject: "chance to win",
    verb: "is",
    level: percent,
    value: percent,
    part: signed,
    cost: (cost) => percent(cost, 1),
  },
  "match points": {
    subject: "match points to expect",
    verb: "are",
    level: signed,
    value: (value) => signed(value, 2),
    part: (hundredths) => signed(hundredths / 100, 2),
    cost: (cost) => cost.toFixed(2),
  },
};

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
  const found = await (name === "pasted"
    ? ask("review", { record: draft(), side })
    : ask(addressOf(`games/${Number(name)}/review`, { side })));
  if (!own()) return false;
  const order = found.side === "A" ? ["A", "B"] : ["B", "A"];
  const written = found.names.map((each) => (each === "Me" ? "You" : each));
  const names = order.map((each, at) => (each === "B" && found.nickname) || written[at]);
  const avatars = order.map((each) => (each === "B" && found.opponent) || null);
  const otherSide = found.sides.includes(order[1]) && order[1];
  review = { ...found, name, asked: side, names, avatars, otherSide, unit: UNITS[found.unit] };
  errors = review.steps.flatMap(({ grade }, at) => (ERRORS.includes(grade) ? [at] : []));
  put("#unfair", review.altered ?? (review.fair === false && review.fairness));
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
  const { steps, unit } = review;
  current = place;
  find("#to-summary").disabled = current === SUMMARY;
  const step = steps.at(current);
  const name = current === SUMMARY ? "Summary" : `${current + 1} of ${steps.length}`;
  put("#step-name", name);
  put("#graph", reviewGraph(review, current, errors, unit.level));
  find("#graph").setAttribute("aria-valuenow", current + 1);
  const standing = `the ${unit.subject} ${unit.verb} ${unit.value(step.value)}`;
  find("#graph").setAttribute("aria-valuetext", `${name}, ${standing}`);
  mark({});
  lay(sceneAt(step));
  if (current === SUMMARY) return showSummary();
  say(`${step.phase === "end" ? "After" : "In"} deal ${step.deal}, ${standing}.`);
  showStep(step);
}

function sceneAt({ events, deal, phase, hand }) {
  const blank = newScene(review.target, review.names, review.avatars);
  blank.firstDeal = review.steps[0].deal;
  const scene = fold(blank, review.events.slice(0, events));
  if (phase === "show") show(scene, 0, scene.shown?.seat === 0 ? "crib" : "hand", hand);
  if (find("#reveal").checked) {
    const { dealt, discards } = review.their_cards[deal - 1];
    const gone = [...(scene.theirs < 6 ? discards : []), ...scene.played.map(({ card }) => card)];
    scene.revealed = without(dealt, gone);
  }
  return tellApart(scene);
}

function showStep({ deal, phase, verdict, grade, comment, made, hinted }) {
  const { discards } = review.their_cards[deal - 1];
  const more = [
    hinted && note("A hint was asked for here."),
    find("#reveal").checked && note("In this deal they threw ", chips(discards), "."),
  ];
  if (verdict) return showVerdict(verdict, true, ...more);
  if (phase === "end") {
    const found = miscounts(review.findings.filter((each) => each.deal === deal));
    return showNotes(html("h2", {}, `The end of deal ${deal}`), ...found, ...more);
  }
  if (phase === "show") return showNotes(html("h2", {}, badge(grade), comment), ...more);
  mark({ [numbered(made)[0]]: "Yours" });
  showNotes(html("h2", {}, ...worded(comment)), ...more);
}

const miscounts = (findings) =>
  findings.map(({ text }) => html("p", { class: "aside" }, ...worded(text)));

function result({ names, scores, won, result }) {
  if (won === null) return result;
  const other = names[1].replace(/^You$/, "you");
  return `${names[0]} ${won ? "beat" : "lost to"} ${other}, ${scores.join(" to ")}.`;
}

function showSummary() {
  const { accuracy, marks, hints, unaided, name, otherSide, elsewhere, date } = review;
  // A side whose cards are not known has no grades.
  const sides = otherSide ? [0, 1] : [0];
  const names = sides.map((side) => review.names[side]);
  const row = (title, of) => [title, ...sides.map(of)];
  const other = addressOf(`review/${name}`, { side: otherSide });
  say(result(review));
  showNotes(
    html(
      "div",
      { id: "summary" },
      elsewhere && note(`Played elsewhere${date ? `: ${date}` : ""}.`),
      ...miscounts(review.findings),
      table(
        ["Accuracy", ...names],
        [
          row("Overall", (side) => html("b", {}, figure(accuracy[side].overall))),
          row("Discards", (side) => figure(accuracy[side].discards)),
          row("The play", (side) => figure(accuracy[side].play)),
          hints > 0 && row("Without hints", (side) => (side ? "" : figure(unaided))),
        ].filter(Boolean),
      ),
      ...luckAndSkill(),
      html("h3", {}, "The costliest choices"),
      errors.length ? costliest() : note("No choice was worse than good."),
      table(
        ["Choices", ...names],
        Object.keys(marks[0].grades).map((grade) =>
          row(badge(grade), (side) => marks[side].grades[grade]),
        ),
      ),
      note(`${counted(hints, "hint")} used.`),
      ...review.assumed.map((text) => note(text)),
      html(
        "details",
        {},
        html("summary", {}, "What was checked"),
        ...[...review.checked, ...review.unchecked].map((text) => note(text)),
      ),
      html(
        "div",
        { class: "row" },
        otherSide &&
          html(
            "button",
            { id: "other-side", class: "small", "data-go": other },
            `${whose(review, 1)} side`,
          ),
        name !== "pasted" && recordLink(name, "Save record"),
      ),
    ),
  );
}

function luckAndSkill() {
  const { unit, steps, otherSide, split_percent: split } = review;
  const [from, to] = [split.start / 100, steps.at(-1).value].map((value) => unit.value(value));
  const part = (name, size) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, unit.part(size)));
  return [
    html("h3", {}, "Luck and skill"),
    note(`The ${unit.subject} went from ${from} to ${to}. The change came from:`),
    html(
      "dl",
      { class: "split" },
      part(otherSide ? "The cards" : "Cards and their play", split.cards),
      part(`${whose(review, 0)} play`, split.own_play),
      otherSide && part("Their play", split.their_play),
    ),
  ];
}

function costliest() {
  const { steps, unit } = review;
  const worst = [...errors].sort((a, b) => steps[b].cost - steps[a].cost);
  const link = (at) => {
    const { deal, phase, made, grade, cost } = steps[at];
    const what = phase === "show" ? `claim ${made[0]}` : chips(made);
    const parts = [badge(grade), html("span", {}, `Deal ${deal}, `, what)];
    return button({}, () => goTo(at), ...parts, html("strong", {}, `−${unit.cost(cost)}`));
  };
  return html("div", { class: "items" }, ...worst.slice(0, 5).map(link));
}

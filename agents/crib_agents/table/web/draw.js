// Draws a scene. A card keeps its element from one drawing to the next, and glides between places.
import { person, robot } from "./avatars.js";
import { drawBoard } from "./board.js";
import { back, cardName, face } from "./cards.js";
import { find, html, put } from "./dom.js";
import { drawLog } from "./log.js";
import { whose } from "./scene.js";
import { mayMove, settings } from "./settings.js";

let elements = new Map();

const backs = (name, count) => Array.from({ length: count }, (_, at) => ({ key: `${name} ${at}` }));
const up = (card, classes = []) => ({ key: card, card, classes });

function zones(scene, choice) {
  const lit = (card) =>
    up(card, [scene.lit.includes(card) ? "lit" : scene.shown && scene.lit.length ? "dim" : ""]);
  const played = scene.played.map(({ card, seat }, at) =>
    up(card, [`seat-${seat}`, scene.lit.includes(card) ? "lit" : at < scene.first ? "dim" : ""]),
  );
  const held = (card) => ({
    ...up(card, choice.legal.length && !choice.legal.includes(card) ? ["dim"] : []),
    button: true,
  });
  return {
    "#their-hand": scene.revealed?.map((card) => up(card)) ?? backs("theirs", scene.theirs),
    "#deck": [...backs("deck", 1), ...(scene.starter ? [lit(scene.starter)] : [])],
    "#pile": scene.shown?.cards.map(lit) ?? [...scene.cuts.map((card) => up(card)), ...played],
    "#crib": backs("crib", scene.crib),
    "#hand": scene.hand.map(held),
  };
}

function element({ key, card, classes = [], button }, choice) {
  let made = elements.get(key);
  if (!made || (made.tagName === "BUTTON") !== Boolean(button)) {
    const label = card
      ? { "aria-label": cardName(card), "data-card": card }
      : { "aria-hidden": true };
    made = html(
      button ? "button" : "div",
      card && !button ? { ...label, role: "img" } : label,
      card ? face(card) : back(),
    );
  }
  made.className = ["card", ...classes].join(" ");
  if (button) {
    const word = choice.marks[card];
    if (word) made.dataset.mark = word;
    else delete made.dataset.mark;
    made.setAttribute("aria-label", word ? `${cardName(card)}: ${word}` : cardName(card));
    made.setAttribute("aria-disabled", !choice.legal.includes(card));
    if (choice.picked) made.setAttribute("aria-pressed", choice.picked.includes(card));
    else made.removeAttribute("aria-pressed");
  }
  return made;
}

function drawCards(scene, choice, source) {
  const before = new Map([...elements].map(([key, each]) => [key, each.getBoundingClientRect()]));
  const start = (find(`${source} .card:last-child`) ?? find(source)).getBoundingClientRect();
  const next = new Map();
  for (const [zone, cards] of Object.entries(zones(scene, choice))) {
    const children = cards.map((card) => next.set(card.key, element(card, choice)).get(card.key));
    const old = [...find(zone).children];
    // Putting an element back would take the keyboard's focus from it.
    if (old.length !== children.length || old.some((each, at) => each !== children[at]))
      find(zone).replaceChildren(...children);
  }
  elements = next;
  find("#pile").classList.toggle("playing", !scene.shown && scene.played.length > 0);
  if (!mayMove()) return;
  let fresh = 0;
  for (const [key, each] of elements) {
    const [from, to] = [before.get(key) ?? start, each.getBoundingClientRect()];
    const [x, y] = [from.x - to.x, from.y - to.y];
    const turned = key === scene.starter && !before.has(key);
    if (!turned && (each.getAnimations().length || Math.hypot(x, y) < 2)) continue;
    const transform = turned ? "translateY(-25%) scaleX(0)" : `translate(${x}px, ${y}px)`;
    const delay = before.has(key) ? 0 : 45 * fresh++ * settings.pace;
    each.animate(
      { transform: [transform, "none"] },
      { duration: 320 * settings.pace, delay, easing: "ease-out", fill: "backwards" },
    );
  }
}

function drawSeat(scene, seat) {
  put(
    `#seat-${seat}`,
    scene.avatars[seat] === null ? person(seat) : robot(scene.avatars[seat], seat),
    html(
      "div",
      {},
      html("span", { class: "name" }, scene.names[seat]),
      html("span", { class: "score" }, scene.scores[seat]),
      scene.dealer === seat && html("span", { class: "dealer" }, "dealer"),
    ),
  );
}

/** `choice` has the `legal` cards, any `picked`, and `marks`. New cards come from the zone `source`. */
export function draw(scene, choice, source = "#deck") {
  drawBoard(scene);
  drawLog(scene);
  for (const seat of [0, 1]) drawSeat(scene, seat);
  const call = ({ seat, points, reason }) =>
    html(
      "p",
      { class: points ? "scores" : "" },
      html("b", { class: `seat-${seat}` }, scene.names[seat]),
      html("span", {}, reason),
    );
  put("#calls", ...scene.calls.map(call));
  put("#crib-owner", ["Your crib", "Their crib"][scene.dealer] ?? "Crib");
  const { shown, starter, cuts } = scene;
  const label = starter ? `Count ${scene.count}` : cuts.length > 0 && "Low card deals";
  put(
    "#count",
    shown
      ? html("b", { class: `seat-${shown.seat}` }, `${whose(scene, shown.seat)} ${shown.kind}`)
      : label,
  );
  drawCards(scene, choice, source);
}

/** Pone lifts the top of the deck and puts it back. */
export async function cutDeck() {
  if (!mayMove()) return;
  const top = html("div", { class: "card", "aria-hidden": true }, back());
  find("#deck").append(top);
  await top
    .animate(
      { transform: ["none", "translate(55%, -22%) rotate(9deg)", "none"] },
      650 * settings.pace,
    )
    .finished.catch(() => {});
  top.remove();
}

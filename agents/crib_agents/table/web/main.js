// Ties the controls to the game, the review and the practice.
import { Refusal, ask, explaining } from "./api.js";
import { closeSheets, find, findAll, html, openSheet, put } from "./dom.js";
import { follow, game, goOn, hint, move, rest } from "./game.js";
import { openHistory, turnTo, upload } from "./history.js";
import { chosenSetup, showLobby } from "./lobby.js";
import { analyse, fitPositionForm, openAnalysis, openPractice, pose } from "./practice.js";
import { nextError, reviewGame, seek, stepBy } from "./review.js";
import { changeSettings, settings } from "./settings.js";
import { discard, enter, mode, pick, redraw, say, state, take } from "./stage.js";
import { endTips } from "./tips.js";

const SWIPE = 40; // Pixels.
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };
let latest = 0;
let swipe = null;

function on(selector, type, handler) {
  for (const element of findAll(selector))
    element.addEventListener(type, (event) => {
      if (type === "submit") event.preventDefault();
      handler(event);
    });
}

/** Any request that fails ends here. If the game has only moved on, it is fetched again. */
function trouble(event) {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  closeSheets();
  if (event.reason.status === 409) return sitDown();
  take("game");
  say(event.reason.message);
  enter("trouble", "#retry");
}

async function fetchTable() {
  const table = await ask("table");
  latest = table.latest;
  if (table.news.length) put("#news", table.news.join(" "));
  return table;
}

async function waitForServer() {
  for (let status; (status = await ask("status")).waiting;) {
    if (find("#message").textContent !== status.waiting) say(status.waiting);
    enter("waiting");
    await new Promise((done) => setTimeout(done, 300));
  }
}

/** On `arriving`, a person who has no game is offered one. */
async function sitDown(arriving = true) {
  rest();
  await waitForServer();
  const table = await fetchTable();
  if (arriving && (!table.game || table.insist)) showLobby(table, table.offered);
  if (table.game) return follow(table.game);
  say("Pull up a chair.");
  enter("idle", "#start");
}

async function openLobby() {
  const table = await fetchTable();
  showLobby(table, table.game?.setup ?? table.offered);
}

async function deal() {
  find("#deal").disabled = true;
  const fresh = await explaining("#notice", () =>
    ask("games", { after: latest, setup: chosenSetup() }),
  );
  find("#deal").disabled = false;
  if (!fresh) return fetchTable();
  closeSheets();
  await follow(fresh);
}

function showSeal() {
  const facts = {
    hash: game.hash,
    ...(state() === "over" ? game.revealed : { seed: "shown when the game is over" }),
  };
  const rows = Object.entries(facts).map(([name, value]) => [
    html("dt", {}, name),
    html("dd", {}, value),
  ]);
  put("#seal .content", ...rows.flat());
  openSheet("#seal");
}

function press(event) {
  if (find("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = STEPS[event.key];
  if (event.key === "Escape" && mode() !== "game") return sitDown(false);
  if (state() === "review") {
    const jump = step ?? { Home: -Infinity, End: Infinity }[event.key];
    if (jump) event.preventDefault();
    return jump && stepBy(jump);
  }
  if (!["discard", "peg"].includes(state())) return;
  const cards = [...find("#hand").children];
  if (step) cards.at((cards.indexOf(document.activeElement) + step) % cards.length)?.focus();
  else if (event.key.toLowerCase() === "h" && mode() === "game") hint();
  else cards[Number(event.key) - 1]?.click();
}

function endSwipe({ clientX, clientY }) {
  const [across, down] = [clientX - swipe?.clientX, clientY - swipe?.clientY];
  if (state() === "review" && Math.abs(across) > Math.max(SWIPE, Math.abs(down)))
    stepBy(-Math.sign(across));
  swipe = null;
}

on("#hand", "click", ({ detail, target }) => {
  // The second tap of a double tap would land on the card that has moved into the gap.
  if (state() !== "peg" || detail < 2) pick(target.closest("[data-card]")?.dataset.card);
});
on("#discard", "click", discard);
on("#continue", "click", goOn);
on("#claim", "submit", ({ target }) => move(String(target.elements.points.valueAsNumber)));
on("#hint", "click", hint);
on("#dismiss", "click", endTips);
on("#retry", "click", () => sitDown());
on("#open-seal", "click", showSeal);
on("#open-lobby, #start", "click", openLobby);
on("#setup", "submit", deal);

on("#review", "click", () => reviewGame(game.id));
on("#step-back", "click", () => stepBy(-1));
on("#step-on", "click", () => stepBy(1));
on("#next-error", "click", nextError);
on("#reveal", "change", () => stepBy(0));
on("#graph", "pointerdown", ({ clientX }) => seek(clientX));
on("#graph", "pointermove", ({ buttons, clientX }) => buttons && seek(clientX));
on("main", "pointerdown", (event) => (swipe = event));
on("main", "pointerup", endSwipe);
on("#leave", "click", () => sitDown(false));

on("#open-practice", "click", openPractice);
on("[data-kind]", "click", ({ currentTarget }) => pose(currentTarget.dataset.kind));
on("#next-puzzle", "click", () => pose());
on("#open-analysis, #edit-position", "click", openAnalysis);
on("#position", "input", fitPositionForm);
on("#position", "submit", () => explaining("#position-error", analyse));

on("#open-history", "click", openHistory);
on("#show-games", "click", () => turnTo("games"));
on("#show-progress", "click", () => turnTo("progress"));
on("#upload", "change", ({ target }) => upload(target));

on("#open-settings", "click", () => openSheet("#settings"));
on("#speed", "change", ({ target }) => changeSettings({ pace: Number(target.value) }));
on("#settings input", "change", ({ target }) => changeSettings({ [target.name]: target.checked }));
on("[data-close]", "click", closeSheets);
addEventListener("keydown", press);
addEventListener("resize", () => redraw());
addEventListener("unhandledrejection", trouble);

changeSettings({});
find("#speed").value = settings.pace;
for (const box of findAll("#settings input")) box.checked = settings[box.name];
sitDown();

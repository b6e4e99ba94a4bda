// Ties the controls to the game, the review and the practice.
import { addressOf, followAddresses, go, here, leaveSheet, rename } from "./address.js";
import { Refusal, ask, explaining } from "./api.js";
import { find, findAll, html, put } from "./dom.js";
import { act, follow, goOn, hint, rest } from "./game.js";
import { showHistory } from "./history.js";
import { chosenSetup, showLobby } from "./lobby.js";
import { chosenFilter, showMistakes } from "./mistakes.js";
import { editPosition, fillPosition, showAnalysis, submitPosition } from "./position.js";
import { showPracticeMenu, showPuzzle } from "./practice.js";
import { followCaret, keepRecord, openFile, readRecord, showRecordBox } from "./record.js";
import { nextError, seek, showReview, stepBy, toSummary } from "./review.js";
import { keepRoom } from "./room.js";
import { seenOf } from "./seen.js";
import { changeSettings, settings } from "./settings.js";
import {
  claim,
  discard,
  enter,
  mode,
  pick,
  redraw,
  say,
  showNews,
  showNotes,
  state,
  take,
} from "./stage.js";
import { guardTaps } from "./taps.js";
import { endTips } from "./tips.js";

const SWIPE = 40; // Pixels.
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };
let latest = 0;
let isArriving = true;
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
  const { status, message } = event.reason;
  if (status === 409) return go("", { replace: true, afresh: true });
  leaveSheet();
  if (status) rename(""); // It would only be refused again.
  take("game");
  say(message);
  enter("trouble", "#retry");
}

async function fetchTable() {
  const table = await ask("table");
  latest = table.latest;
  if (table.news.length) showNews(table.news.join(" "));
  return table;
}

async function waitForServer() {
  // If the server has gone, the first screen's own request will say so.
  const status = () => ask("status").catch(() => ({}));
  for (let waiting; ({ waiting } = await status()).waiting;) {
    if (find("#message").textContent !== waiting) say(waiting);
    enter("waiting");
    await new Promise((done) => setTimeout(done, 100));
  }
}

/** On arriving, a person who has no game is offered one. */
async function showGame() {
  const own = rest();
  const table = await fetchTable();
  if (!own()) return;
  if (isArriving && !here() && (!table.game || table.insist)) go("new", { replace: true });
  isArriving = false;
  if (table.game) return follow(table.game);
  showNotes(table.notice && html("p", { class: "aside" }, table.notice));
  say("Pull up a chair.");
  enter("idle", "#start");
}

async function showNewGame() {
  const table = await fetchTable();
  showLobby(table, table.game && !table.insist ? table.game.setup : table.offered);
}

async function deal() {
  find("#deal").disabled = true;
  const fresh = await explaining("#notice", () =>
    ask("games", { after: latest, setup: chosenSetup() }),
  );
  find("#deal").disabled = false;
  if (!fresh) return fetchTable();
  showNews();
  go("", { replace: true, afresh: true });
}

async function showSeal() {
  const { game } = await fetchTable();
  const isShown = game?.revealed && seenOf(game) === game.events.length;
  const facts = game && {
    hash: game.hash,
    ...(isShown ? game.revealed : { seed: "shown when the game is over" }),
  };
  const rows = Object.entries(facts ?? {}).map(([name, value]) => [
    html("dt", {}, name),
    html("dd", {}, value),
  ]);
  put("#seal .content", ...rows.flat());
}

function press(event) {
  if (find("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = STEPS[event.key];
  if (event.key === "Escape" && mode() !== "game") return go("");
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

on("body", "click", ({ target }) => {
  const link = target.closest("[data-go]");
  if (link) go(link.dataset.go);
});
on("[data-close]", "click", leaveSheet);
on("#retry", "click", () => go(here(), { afresh: true }));

on("#hand", "click", ({ target }) => pick(target.closest("[data-card]")?.dataset.card));
on("#discard", "click", discard);
on("#continue", "click", goOn);
on("#claim", "submit", ({ target }) => claim(target.elements.points.valueAsNumber));
on("#hint", "click", hint);
on("#dismiss", "click", endTips);
on("#to-match", "click", () => act("next"));
on("#setup", "submit", deal);

on("#step-back", "click", () => stepBy(-1));
on("#step-on", "click", () => stepBy(1));
on("#next-error", "click", nextError);
on("#to-summary", "click", toSummary);
on("#reveal", "change", () => stepBy(0));
on("#graph", "pointerdown", ({ clientX }) => seek(clientX));
on("#graph", "pointermove", ({ buttons, clientX }) => buttons && seek(clientX));
on("main", "pointerdown", (event) => (swipe = event));
on("main", "pointerup", endSwipe);

on("#filter", "change", () => go(addressOf("mistakes", chosenFilter()), { replace: true }));
on("#solve", "click", () => go(addressOf("puzzle/mistakes", chosenFilter())));
on("#position", "input", editPosition);
on("#position", "submit", submitPosition);

on("#record-text", "input", () => readRecord());
on("#record-text", "click", followCaret);
on("#record-text", "keyup", followCaret);
on("#upload", "change", ({ target }) => openFile(target));
on("#keep-record", "click", keepRecord);

on("#speed", "change", ({ target }) => changeSettings({ pace: Number(target.value) }));
on("#settings input", "change", ({ target }) => changeSettings({ [target.name]: target.checked }));
addEventListener("keydown", press);
addEventListener("resize", () => redraw());
addEventListener("unhandledrejection", trouble);

changeSettings({});
find("#speed").value = settings.pace;
for (const box of findAll("#settings input")) box.checked = settings[box.name];
guardTaps();
keepRoom();
rest();
await waitForServer();
followAddresses(
  { "": showGame, review: showReview, puzzle: showPuzzle, analysis: showAnalysis },
  {
    new: showNewGame,
    practice: showPracticeMenu,
    mistakes: showMistakes,
    position: fillPosition,
    history: showHistory,
    record: showRecordBox,
    options: () => {},
    "fair-deal": showSeal,
  },
);

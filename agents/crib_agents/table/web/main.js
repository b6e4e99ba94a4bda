// Ties the controls to the game.
import { ask } from "./api.js";
import { showHint, showReview } from "./coach.js";
import { closeSheets, find, html, openSheet } from "./dom.js";
import {
  act,
  discard,
  follow,
  forget,
  game,
  goOn,
  move,
  pick,
  pickAll,
  redraw,
  rest,
  state,
  trouble,
} from "./game.js";
import { chosenSetup, showLobby, showStatistics } from "./lobby.js";
import { changeSettings, settings } from "./settings.js";

let latest = 0;

function on(selector, type, handler) {
  find(selector).addEventListener(type, async (event) => {
    if (type === "submit") event.preventDefault();
    try {
      await handler(event);
    } catch (error) {
      closeSheets();
      trouble(error);
    }
  });
}

async function fetchTable() {
  const table = await ask("table");
  latest = table.latest;
  return table;
}

async function sitDown() {
  const table = await fetchTable();
  forget();
  if (!table.game || table.insist) showLobby(table, table.offered);
  if (table.game) await follow(table.game);
  else rest();
}

async function openLobby() {
  const table = await fetchTable();
  showLobby(table, table.game?.setup ?? table.offered);
}

async function deal() {
  find("#deal").disabled = true;
  try {
    const fresh = await ask("games", { after: latest, setup: chosenSetup() });
    closeSheets();
    follow(fresh);
  } catch (error) {
    if (error.status === 409) await fetchTable();
    find("#notice").textContent = error.message;
  } finally {
    find("#deal").disabled = false;
  }
}

async function hint() {
  const step = game.step;
  const { options } = await ask(`games/${game.id}/hint?step=${step}`);
  if (game.step !== step || state() === "busy") return;
  showHint(options, (cards) => {
    closeSheets();
    if (cards.length === 2) pickAll(cards);
    else pick(cards[0]);
  });
}

async function upload({ target }) {
  const [file] = target.files;
  if (!file) return;
  try {
    const bytes = new Uint8Array(await file.slice(0, 70_000).arrayBuffer());
    const encoding = { 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8";
    const review = await ask("review", { record: new TextDecoder(encoding).decode(bytes) });
    closeSheets();
    showReview(review);
  } catch (error) {
    find("#upload-error").textContent = error.message;
  }
  target.value = "";
}

function showSeal() {
  const facts = {
    hash: game.hash,
    ...(state() === "over" ? game.revealed : { seed: "shown when the game is over" }),
  };
  openSheet(
    "#seal",
    ...Object.entries(facts).flatMap(([name, value]) => [
      html("dt", {}, name),
      html("dd", {}, value),
    ]),
  );
}

function press(event) {
  if (find("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!["discard", "peg"].includes(state())) return;
  const cards = [...find("#hand").children];
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step)
    cards.at((Math.max(cards.indexOf(document.activeElement), -1) + step) % cards.length)?.focus();
  else if (event.key.toLowerCase() === "h") find("#hint").click();
  else cards[Number(event.key) - 1]?.click();
}

// The second tap of a double tap may land on what the first has just brought up.
const doubled = (event) => event.detail > 1;

on("#hand", "click", (event) => {
  if (state() !== "peg" || !doubled(event)) pick(event.target.closest("[data-card]")?.dataset.card);
});
on("#discard", "click", discard);
on("#continue", "click", goOn);
on("#claim", "submit", ({ target }) => move(String(target.elements.points.valueAsNumber)));
on("#hint", "click", hint);
on("#review", "click", async () => showReview(await ask(`games/${game.id}/review`), game.id));
on("#next", "click", (event) => doubled(event) || act("next"));
on("#again", "click", () => {
  closeSheets();
  return act("again");
});
on("#retry", "click", sitDown);
on("#open-lobby", "click", openLobby);
on("#start", "click", openLobby);
on("#setup", "submit", deal);
on("#open-statistics", "click", async () => showStatistics(await ask("statistics")));
on("#upload", "change", upload);
on("#open-seal", "click", showSeal);
on("#open-settings", "click", () => openSheet("#settings"));
on("#speed", "change", ({ target }) => changeSettings({ pace: Number(target.value) }));
on("#sound", "change", ({ target }) => changeSettings({ sound: target.checked }));
on("body", "keydown", press);
for (const button of document.querySelectorAll("[data-close]"))
  button.addEventListener("click", closeSheets);
addEventListener("resize", () => redraw());

changeSettings({});
find("#speed").value = settings.pace;
find("#sound").checked = settings.sound;
sitDown().catch(trouble);

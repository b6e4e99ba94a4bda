// Past and unfinished games, and the trends over them.
import { ask, explaining } from "./api.js";
import { trendChart } from "./charts.js";
import { button, closeSheets, find, html, note, openSheet, put, table } from "./dom.js";
import { capital, counted, figure } from "./figures.js";
import { follow } from "./game.js";
import { gradeGames } from "./practice.js";
import { recordLink, reviewGame, showReview } from "./review.js";

const AT_FIRST = 20; // Items of the list.
const ROLES = ["dealer", "pone"];
let listed = AT_FIRST;

export async function openHistory() {
  listed = AT_FIRST;
  put("#history-error");
  const items = await drawHistory();
  turnTo("games");
  openSheet("#history");
  if (items.some(({ games }) => games.some(({ over, graded }) => over && !graded)))
    await gradeGames(drawHistory);
}

export function turnTo(page) {
  for (const name of ["games", "progress"]) {
    find(`#${name}`).hidden = name !== page;
    find(`#show-${name}`).setAttribute("aria-pressed", name === page);
  }
}

async function drawHistory() {
  const [history, { opponents }] = await Promise.all([ask("history"), ask("statistics")]);
  drawGames(history);
  put(
    "#progress",
    ...(opponents.length ? progress(history, opponents) : [note("Finish a game to see trends.")]),
  );
  return history.items;
}

function drawGames(history) {
  const { items, set_aside: damaged } = history;
  function showAll() {
    listed = Infinity;
    drawGames(history);
  }
  put(
    "#games",
    ...damaged.map((number) => note(`Game ${number} is damaged, so it has been set aside.`)),
    items.length ? html("ul", {}, ...items.slice(0, listed).map(item)) : note("No games yet."),
    items.length > listed && button({ class: "small" }, showAll, `Show all ${items.length}`),
  );
}

function item({ opponent, match_to, match_points, resume, games }) {
  const goOn = resume && button({ class: "small main resume" }, () => takeUp(resume), "Resume");
  const match = match_to > 0 && ` · Match to ${match_to}: ${match_points.join("–")}`;
  const title = html("div", {}, html("b", {}, opponent), match);
  if (!match)
    return html(
      "li",
      {},
      gameRow(games[0], html("span", {}, html("b", {}, opponent), " · "), goOn),
    );
  return html(
    "li",
    {},
    html("div", { class: "row" }, title, goOn),
    ...games.map((each) => gameRow(each)),
  );
}

function gameRow({ id, begun, over, won, scores, skunks, accuracy, hints, again }, name, goOn) {
  const when = { dateStyle: "medium", timeStyle: "short" };
  const facts = [
    begun && new Date(begun).toLocaleString(undefined, when),
    skunks && (skunks > 1 ? "double skunk" : "skunk"),
    accuracy !== null && `accuracy ${figure(accuracy)}`,
    hints && counted(hints, "hint"),
    again && "seats swapped",
  ];
  const result = `${over ? (won ? "Won" : "Lost") : "Unfinished at"} ${scores.join("–")}`;
  return html(
    "div",
    { class: "row" },
    html("div", {}, name, result, html("small", {}, facts.filter(Boolean).join(" · "))),
    over && button({ class: "small open" }, () => reviewGame(id), "Review"),
    over && recordLink(id, "Save"),
    goOn,
  );
}

async function takeUp(number) {
  const found = await explaining("#history-error", () => ask(`games/${number}/resume`, {}));
  if (!found) return;
  closeSheets();
  await follow(found);
}

function progress({ series, champion, window }, opponents) {
  const sum = (points) => Object.values(points).reduce((total, each) => total + each, 0);
  const line = (name, of) => ({ name, values: series.map(of), level: of(champion) });
  const accuracies = ["discards", "play"].map((key) => line(key, (form) => form.accuracy[key]));
  const points = ROLES.map((role) =>
    line(`as ${role}`, ({ points_per_deal: { [role]: own } }) =>
      Object.values(own).includes(null) ? null : sum(own),
    ),
  );
  const latest = series.at(-1).points_per_deal;
  const sources = ROLES.flatMap((role) =>
    Object.entries(latest[role]).map(([source, own]) => [
      `${capital(source)} as ${role}`,
      figure(own, 1),
      figure(champion.points_per_deal[role][source], 1),
    ]),
  );
  const records = opponents.map((row) => [
    row.nickname,
    `${row.wins}–${row.games - row.wins}`,
    `${row.skunks}–${row.skunked}`,
    ...[row.hand, row.crib, row.pegging].map((mean) => figure(mean, 1)),
  ]);
  return [
    html(
      "div",
      { class: "charts" },
      trendChart("Accuracy", accuracies, 20),
      trendChart("Points a deal", points, 4),
    ),
    note(`Each dot is an average of up to ${window} games. The dashed lines are the champion’s.`),
    table(["Points a deal, lately", "You", "Champion"], sources),
    html("h3", {}, "By opponent"),
    table(["Against", "Games", "Skunks", "Hand", "Crib", "Pegging"], records),
    note("Games and skunks are yours, then theirs. The rest are your averages for a deal."),
  ];
}

export async function upload(input) {
  const [file] = input.files;
  if (!file) return;
  const bytes = new Uint8Array(await file.slice(0, 70_000).arrayBuffer());
  const encoding = { 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8";
  const record = new TextDecoder(encoding).decode(bytes);
  input.value = "";
  await explaining("#history-error", async () => showReview(await ask("review", { record })));
}

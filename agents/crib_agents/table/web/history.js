// Past and unfinished games, and the trends over them.
import { addressOf, go } from "./address.js";
import { ask, explaining } from "./api.js";
import { trendChart } from "./charts.js";
import { button, find, html, note, put, table } from "./dom.js";
import { capital, counted, day, figure } from "./figures.js";
import { gradeGames } from "./practice.js";
import { recordLink } from "./review.js";

const AT_FIRST = 20; // Items of the list.
const ROLES = ["dealer", "pone"];
let listed = AT_FIRST;

export async function showHistory({ page, all }) {
  listed = all ? Infinity : AT_FIRST;
  put("#history-error");
  for (const name of ["games", "progress"]) {
    const isShown = name === (page === "progress" ? page : "games");
    find(`#${name}`).hidden = !isShown;
    find(`#show-${name}`).setAttribute("aria-pressed", isShown);
  }
  if (await drawHistory()) gradeGames(drawHistory);
}

/** Returns the number of games that are still to be graded. */
async function drawHistory() {
  const [history, { opponents }] = await Promise.all([ask("history"), ask("statistics")]);
  const { items, set_aside: damaged, ungraded, graded_by_others: others, coach } = history;
  const why = others ? ` An earlier coach graded ${others}, and those grades are not shown.` : "";
  put("#grading", ungraded > 0 && `${coach} has ${counted(ungraded, "game")} to grade.${why}`);
  const showAll = () => go(addressOf("history", { all: "yes" }), { replace: true });
  put(
    "#games",
    ...damaged.map((number) => note(`Game ${number} is damaged, so it has been set aside.`)),
    items.length ? html("ul", {}, ...items.slice(0, listed).map(item)) : note("No games yet."),
    items.length > listed && button({ class: "small" }, showAll, `Show all ${items.length}`),
  );
  put(
    "#progress",
    ...(opponents.length ? progress(history, opponents) : [note("Finish a game to see trends.")]),
  );
  return ungraded;
}

function item({ opponent, match_to, match_points: [mine, theirs], resume, games }) {
  const goOn = resume && button({ class: "small main resume" }, () => takeUp(resume), "Resume");
  const match = match_to > 0 && ` · Match to ${match_to}: you ${mine}, they ${theirs}`;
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

function gameRow(game, name, goOn) {
  const { id, begun, over, won, scores, skunks, accuracy, hints, again, elsewhere, date } = game;
  const when = { dateStyle: "medium", timeStyle: "short" };
  const facts = [
    elsewhere && "Played elsewhere",
    date ||
      (begun && `${elsewhere ? "added " : ""}${new Date(begun).toLocaleString(undefined, when)}`),
    skunks && (skunks > 1 ? "double skunk" : "skunk"),
    accuracy !== null && `accuracy ${figure(accuracy)}`,
    hints && counted(hints, "hint"),
    again && "seats swapped",
  ];
  const result = `${over ? (won ? "Won" : "Lost") : elsewhere ? "Stops at" : "Unfinished at"} ${scores.join("–")}`;
  return html(
    "div",
    { class: "row" },
    html("div", {}, name, result, html("small", {}, facts.filter(Boolean).join(" · "))),
    (over || elsewhere) &&
      html("button", { class: "small open", "data-go": `review/${id}` }, "Review"),
    elsewhere
      ? button({ class: "small remove" }, () => remove(id), "Remove")
      : over && recordLink(id, "Save"),
    goOn,
  );
}

async function remove(number) {
  if (!confirm("Remove this game, and its mistakes?")) return;
  await explaining("#history-error", () => ask(`games/${number}/remove`, {}));
  drawHistory();
}

async function takeUp(number) {
  const found = await explaining("#history-error", () => ask(`games/${number}/resume`, {}));
  if (found) go("", { afresh: true });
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
  const dates = series.map(({ begun }) => begun && day(begun));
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
      trendChart("Accuracy", dates, accuracies, 20),
      trendChart("Points a deal", dates, points, 4),
    ),
    note(
      `Each dot is an average of up to ${window} games at this table. `,
      "Accuracy leaves out the moves that you made after a hint. ",
      "The dashed lines are the champion’s.",
    ),
    table(["Points a deal, lately", "You", "Champion"], sources),
    html("h3", {}, "By opponent"),
    table(["Against", "Games", "Skunks", "Hand", "Crib", "Pegging"], records),
    note("Games and skunks are yours, then theirs. The rest are your averages for a deal."),
  ];
}

// The new-game form, and the statistics.
import { robot } from "./avatars.js";
import { find, html, openSheet, table } from "./dom.js";

const ABOUT = new Map([
  ["random", "Any card"],
  ["greedy", "Easy"],
  ["heuristic", "Strong"],
  ["champion", "The best"],
]);
const about = (key) =>
  ABOUT.get(key) ?? (key.startsWith("champion-v") ? "An earlier best" : "Your own");
const form = find("#setup");

export function showLobby({ opponents, notice, game }, setup) {
  const option = ({ key, name }) =>
    html(
      "label",
      {},
      html("input", { type: "radio", name: "opponent", value: key, required: "" }),
      robot(key),
      html("span", {}, name, html("small", {}, about(key))),
    );
  find("#opponents").replaceChildren(...opponents.map(option));
  for (const [name, value] of Object.entries({ ...setup, scoring: setup.scoring ?? "casual" })) {
    const field = form.elements[name];
    if (field.options && ![...field.options].some((each) => each.value === String(value)))
      field.add(new Option(value));
    field[field.type === "checkbox" ? "checked" : "value"] = value;
  }
  // A single game has a scoring only if the command line gave it one.
  const named = setup.scoring && !setup.match_to;
  form.onchange = () =>
    (form.elements.scoring.parentElement.hidden = !named && form.elements.match_to.value === "0");
  form.onchange();
  find("#notice").textContent = notice ?? "";
  find("#resume").hidden = !game;
  openSheet("#lobby");
  find("#opponents :checked")?.focus();
}

export function chosenSetup() {
  const { opponent, target, stinkhole, muggins, match_to, scoring } = form.elements;
  return {
    opponent: opponent.value,
    target: Number(target.value),
    stinkhole: stinkhole.checked,
    muggins: muggins.checked,
    match_to: Number(match_to.value),
    scoring: scoring.parentElement.hidden ? null : scoring.value,
  };
}

export function showStatistics({ opponents }) {
  const mean = (points) => points?.toFixed(1) ?? "–";
  const rows = opponents.map((row) => [
    row.opponent,
    `${row.wins}–${row.games - row.wins}`,
    `${row.skunks}–${row.skunked}`,
    mean(row.hand),
    mean(row.crib),
    mean(row.pegging),
  ]);
  const note = html(
    "p",
    { class: "note" },
    "Games and skunks are yours, then theirs. The rest are your averages for a deal.",
  );
  find("#upload-error").textContent = "";
  openSheet(
    "#statistics",
    ...(rows.length
      ? [table(["Against", "Games", "Skunks", "Hand", "Crib", "Pegging"], rows), note]
      : [html("p", {}, "Finish a game, and it will be counted here.")]),
  );
}

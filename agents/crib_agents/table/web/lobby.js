// The new-game form.
import { robot } from "./avatars.js";
import { find, html, openSheet, put } from "./dom.js";
import { percent } from "./figures.js";

const form = find("#setup");

function option({ key, nickname, about, wins }) {
  const rate = wins < 0.01 ? "under 1%" : percent(wins);
  return html(
    "label",
    {},
    html("input", { type: "radio", name: "opponent", value: key, required: "" }),
    robot(key),
    html(
      "span",
      {},
      html("b", {}, nickname),
      html("small", {}, about),
      wins !== null && key !== "champion" && html("small", {}, `Wins ${rate} against Max`),
    ),
  );
}

/** What a new game would interrupt, if anything. */
function unfinished(game) {
  if (game && Math.max(...game.match_points) < game.setup.match_to) return "match";
  return game && game.phase !== "over" ? "game" : null;
}

export function showLobby({ opponents, notice, game }, setup) {
  put("#opponents", ...opponents.map(option));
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
  const left = unfinished(game);
  find("#unfinished").hidden = !left;
  put(
    "#unfinished",
    `Leave your ${left} against ${game?.nickname}? You can resume it from History.`,
  );
  put("#resume", left ? "Keep playing" : "Not now");
  put("#deal", left ? "Leave it and deal" : "Deal");
  put("#notice", notice);
  openSheet("#lobby");
  find("#opponents :checked")?.focus({ preventScroll: true });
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

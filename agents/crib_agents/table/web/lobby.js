// The new-game form.
import { robot } from "./avatars.js";
import { find, html, put } from "./dom.js";
import { percent } from "./figures.js";
import { seenOf } from "./seen.js";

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

/** What to ask before a new game, if it would interrupt anything. */
function warning(game) {
  if (!game) return null;
  const leave = (what) => `Leave your ${what} against ${game.nickname}?`;
  if (Math.max(...game.match_points) < game.setup.match_to)
    return `${leave("match")} You can resume it from History.`;
  if (game.phase !== "over") return `${leave("game")} You can resume it from History.`;
  const isShown = seenOf(game) === game.events.length;
  return isShown ? null : `${leave("game")} Its last points are still to be shown.`;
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
  const left = warning(game);
  find("#unfinished").hidden = !left;
  put("#unfinished", left);
  put("#resume", left ? "Keep playing" : "Not now");
  put("#deal", left ? "Leave it and deal" : "Deal");
  put("#notice", notice);
  find("#opponents :checked")?.setAttribute("autofocus", "");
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

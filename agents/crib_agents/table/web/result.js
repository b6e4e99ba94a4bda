// How a game ended, and how its match stands.
import { button, find, html, note, put } from "./dom.js";
import { showNotes } from "./stage.js";

/** Until the end is `shown`, it gives nothing away. */
export function drawFooter(game, shown) {
  const goal = game?.setup.match_to;
  const [mine, theirs] = (shown ? game?.match_points : game?.match_points_before) ?? [];
  const match = goal > 0 && `Match to ${goal}: you ${mine}, ${game.nickname} ${theirs}`;
  put("#match", game?.again ? "Seats swapped" : match);
  find("#to-match").hidden = !(game?.again && Math.max(mine, theirs) < goal);
  put("#open-seal", `Fair deal ${game?.hash.slice(0, 8)}`);
  find("#open-seal").hidden = !game;
}

function matchLine({ setup, match_points: [mine, theirs], nickname }) {
  if (Math.max(mine, theirs) < setup.match_to)
    return `The match is to ${setup.match_to}: you ${mine}, ${nickname} ${theirs}.`;
  return `You ${mine > theirs ? "win" : "lose"} the match, ${mine} to ${theirs}.`;
}

/** `act` asks the server for the game that follows. */
export function showResult(game, act) {
  const { seat, scores } = game.events.at(-1);
  const { target, match_to: goal } = game.setup;
  const goesOn = Math.max(...game.match_points) < goal;
  find("#review").dataset.go = `review/${game.id}`;
  const skunk = ["", "A skunk", "A double skunk"][game.skunks];
  const loser = seat ? "you" : game.nickname;
  showNotes(
    html(
      "section",
      { id: "result" },
      html("h2", {}, seat ? `${game.nickname} wins` : "You win!"),
      html("p", { class: "final" }, `${scores[seat]} to ${scores[1 - seat]}`),
      skunk && html("p", {}, `${skunk}: ${loser} did not reach ${target - 30 * game.skunks}.`),
      goal > 0 && html("p", {}, matchLine(game)),
      html(
        "div",
        { class: "row" },
        button(
          { id: "next", class: "main" },
          () => act("next"),
          goesOn ? "Next game" : "Play again",
        ),
        button({ id: "again" }, () => act("again"), "Swap seats"),
      ),
      note(
        "Review grades each of your choices. Swap seats deals the same cards the other way round.",
      ),
    ),
  );
}

// A position that a person sets up, and the coach's hint for it.
import { addressOf, go, rename } from "./address.js";
import { showHint } from "./advice.js";
import { ask, explaining } from "./api.js";
import { find, findAll, note, put } from "./dom.js";
import { sceneOf } from "./scene.js";
import { enter, lay, say, take } from "./stage.js";

const form = find("#position");
const typed = () => Object.fromEntries(new FormData(form));

function fit() {
  put("#position-error");
  const playing = form.elements.phase.value === "peg";
  put("#hand-label", playing ? "The four cards that I kept" : "My six cards");
  for (const label of findAll("[data-peg]")) label.hidden = label.control.disabled = !playing;
}

export function fillPosition(query) {
  for (const field of Object.keys(query).length ? form.elements : []) {
    if (field.type === "checkbox") field.checked = field.name in query;
    else if (field.name) field.value = query[field.name] ?? "";
  }
  fit();
}

export function editPosition() {
  fit();
  rename(addressOf("position", typed()));
}

function analysis({ hand = "", starter, discards, played, dealer, mine, theirs, ...rules }) {
  return ask("analysis", {
    hand,
    starter,
    discards,
    played,
    dealer: Boolean(dealer),
    scores: `${Number(mine ?? 0)}-${Number(theirs ?? 0)}`,
    target: Number(rules.target ?? 121),
    stinkhole: Boolean(rules.stinkhole),
    scoring: rules.scoring || null,
  });
}

export async function submitPosition() {
  if (await explaining("#position-error", () => analysis(typed())))
    go(addressOf("analysis", typed()));
}

export async function showAnalysis(query) {
  const own = take("practice");
  put("#study-title", "Your position");
  find("#edit-position").dataset.go = addressOf("position", query);
  const found = await analysis(query);
  if (!own()) return;
  lay(sceneOf(found.position));
  showHint(found, ...[...found.assumed, ...found.position.variants].map((text) => note(text)));
  say("The coach’s choice is marked.");
  enter("analysed", "#edit-position");
}

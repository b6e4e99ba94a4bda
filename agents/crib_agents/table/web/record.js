// The box for a record, which shows how each line was read as one types.
import { go } from "./address.js";
import { ask, explaining } from "./api.js";
import { button, find, findAll, html, note, put } from "./dom.js";
import { counted } from "./figures.js";
import { recall, remember } from "./settings.js";
import { take } from "./stage.js";

const MAX_SIZE = 1_000_000; // Bytes.
const TYPING = 250; // Milliseconds between keys.
const box = find("#record-text");
const sideChoice = find("#record-side");
let reading = null;
let edits = 0;

/** The text in the box, which outlasts a reload. */
export const draft = () => box.value || recall("record", "");

export function showRecordBox() {
  box.value = draft();
  readRecord(0);
}

export async function readRecord(wait = TYPING) {
  const [record, own] = [box.value, ++edits];
  find("#keep-record").disabled = true;
  if (new Blob([record]).size > MAX_SIZE) return refuseSize();
  remember("record", record);
  if (!record.trim()) return showReading({ lines: [] });
  await new Promise((done) => setTimeout(done, wait));
  if (own !== edits) return;
  const found = await ask("records/read", { record }).catch(({ message }) => ({
    lines: [],
    refusal: message,
  }));
  if (own === edits) showReading(found);
}

const refuseSize = () => showReading({ lines: [], refusal: "A record may be at most 1 MB." });

function showReading(found) {
  const { lines, refusal, altered, sides = {}, findings = [], assumed = [] } = (reading = found);
  put("#record-error", refusal ?? altered);
  put("#record-status", found.sides && !altered && status(found));
  put("#readings", ...lines.map((line) => row(line, findings)), ...assumed.map((s) => note(s)));
  const chosen = sideChoice.value;
  const options = Object.entries(sides).map(([side, name]) => new Option(name, side));
  sideChoice.replaceChildren(...options);
  const own = options.find(({ text }) => /^(you|me|i)$/i.test(text))?.value;
  if (options.length) sideChoice.value = own ?? (chosen in sides ? chosen : options[0].value);
  sideChoice.parentElement.hidden = options.length < 2 || Boolean(found.game);
  find("#keep-record").disabled = !options.length;
  followCaret();
}

function status({ game, sides, findings }) {
  if (game) return `This is game ${game} of this table, and nothing in it has changed.`;
  if (!Object.keys(sides).length) return "To review it, give all six cards of one side in a deal.";
  const wrong = findings.length ? `, with ${counted(findings.length, "thing")} to check` : "";
  return `It can be reviewed${wrong}. It will join History, as played elsewhere.`;
}

function row({ number, meaning, problem }, findings) {
  const miscounts = findings.filter(({ line }) => line === number).map(({ text }) => text);
  const faults = [problem, ...miscounts].filter(Boolean);
  return button(
    { type: "button", "data-line": number, class: faults.length ? "faulty" : "" },
    () => selectLine(number),
    html("b", {}, number),
    html("span", {}, meaning, ...faults.map((text) => html("small", {}, text))),
  );
}

function selectLine(number) {
  const lines = box.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  // A box scrolls to its caret when it gets the focus, but not to a selection.
  box.setSelectionRange(start, start);
  box.focus();
  box.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
  followCaret();
}

/** Keeps in view the reading of the line that is being typed. */
export function followCaret() {
  const number = box.value.slice(0, box.selectionStart).split("\n").length;
  const rows = findAll("#readings button");
  const current = rows.findLast(({ dataset }) => dataset.line <= number);
  for (const each of rows) each.setAttribute("aria-current", each === current);
  const list = find("#readings");
  if (current) list.scrollTop = current.offsetTop + current.offsetHeight - list.clientHeight * 0.7;
}

/** The server decodes the file, since editors save text in many ways. */
export async function openFile(input) {
  const [file] = input.files;
  if (!file) return;
  const bytes = file.size <= MAX_SIZE && new Uint8Array(await file.arrayBuffer());
  input.value = "";
  edits++;
  if (!bytes) return refuseSize();
  const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const found = await explaining("#record-error", () => ask("records/decode", { content }));
  if (!found) return;
  box.value = found.record;
  readRecord(0);
}

/** An altered game was never played, so it is reviewed but not kept. */
export async function keepRecord() {
  if (reading.altered) return openReview("pasted");
  const upload = { record: box.value, side: sideChoice.value };
  const kept = await explaining("#record-error", () => ask("records", upload));
  if (!kept) return;
  remember("record", (box.value = ""));
  openReview(kept.id);
}

function openReview(name) {
  take("review"); // The review under the sheet may have the same name, and an earlier text.
  go(`review/${name}`, { afresh: true });
}

// One count of the show, item by item.
import { chips } from "./cards.js";
import { button, html, note, put } from "./dom.js";
import { capital } from "./figures.js";
import { whose } from "./scene.js";
import { pause } from "./settings.js";
import { redraw, showNotes } from "./stage.js";

/** A `list` with a line for each combination, and a function to `light` the cards of one. */
export function listItems(scene, items) {
  const rows = items.map(({ name, cards, points }, at) => {
    const parts = [html("span", {}, capital(name)), chips(cards), html("strong", {}, points)];
    const row = button({ "aria-pressed": false }, () => light(at), ...parts);
    return Object.assign(row, { onmouseenter: row.onclick, onfocus: row.onclick });
  });
  function light(which) {
    scene.lit = items[which]?.cards ?? [];
    rows.forEach((row, at) => row.setAttribute("aria-pressed", at === which));
    redraw();
  }
  return { list: html("div", { class: "items combinations" }, ...rows), light };
}

/** Lights each combination in turn. After that, the reader can light any of them again. */
export async function itemise(scene, event, wanted) {
  const { list, light } = listItems(scene, event.items);
  const title = `${whose(scene, event.seat)} ${event.kind}`;
  showNotes(
    html("h2", { class: `seat-${event.seat}` }, `${title}: ${event.reason}`),
    note(chips(event.cards), " with the starter ", chips([scene.starter])),
    list,
  );
  put("#message", title);
  await pause(600);
  let total = 0;
  for (const [at, { name, points }] of event.items.entries()) {
    if (!wanted()) return;
    light(at);
    put("#message", `${capital(name)} for ${points}, which makes ${(total += points)}`);
    await pause(Math.min(850, 6000 / event.items.length));
  }
  if (wanted()) light(-1);
}

// The log of a deal: every score and every go, with its reason and its cards.
import { chips } from "./cards.js";
import { html, note, put } from "./dom.js";
import { isCount, whose } from "./scene.js";

let drawn = {};

function line(scene, event) {
  const { kind, seat, cards, points, reason } = event;
  if (kind === "starter") return html("li", {}, html("div", {}, "The starter is ", chips(cards)));
  const who = isCount(event) ? `${whose(scene, seat)} ${kind}` : scene.names[seat];
  const items = event.items.map((item) =>
    html("span", { class: "item" }, `${item.name} `, chips(item.cards), ` for ${item.points}`),
  );
  return html(
    "li",
    { class: `seat-${seat}` },
    html(
      "div",
      {},
      html("b", {}, who),
      ` · ${reason} `,
      chips(isCount(event) ? cards : event.lit),
      isCount(event) && html("small", {}, ...items),
    ),
    points > 0 && html("strong", {}, `+${points}`),
  );
}

export function drawLog(scene) {
  const [now, before] = [scene.deals.at(-1), scene.deals.at(-2)];
  // Drawing it anew would close what the reader has opened.
  if (drawn.now === now && drawn.length === now?.length) return;
  drawn = { now, length: now?.length };
  if (!now) return put("#log");
  const list = (events) => html("ul", {}, ...events.map((event) => line(scene, event)).reverse());
  put(
    "#log",
    html(
      "h2",
      {},
      `Deal ${scene.firstDeal + scene.deals.length - 1}`,
      html("small", {}, "latest first"),
    ),
    now.length ? list(now) : note("Each score will be explained here."),
    before && html("details", {}, html("summary", {}, "The deal before"), list(before)),
  );
}

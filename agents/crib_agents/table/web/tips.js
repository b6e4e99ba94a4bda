// Guidance for a first game.
import { find, put } from "./dom.js";
import { changeSettings, settings } from "./settings.js";

const TIPS = {
  discard: ({ dealer, target }) =>
    `The first to ${target} wins. Keep cards that add up to 15, pairs and runs. The two that you ` +
    (dealer
      ? "throw go to the crib, an extra hand that your opponent scores this time, so give little."
      : "throw go to the crib, an extra hand that you score this time, so good cards are safe there.") +
    " Hint shows what the coach would do.",
  peg: () =>
    "Take turns to add a card to the count, up to 31. Making 15, 31 or a pair scores 2, and a " +
    "run scores 1 a card. If no card of yours fits, that is a go, and the last card scores 1.",
  count: () =>
    "Now each hand is counted with the starter, and then the dealer’s crib. Each 15 and each " +
    "pair is 2, and a run is 1 a card. Choose a line above to light its cards.",
};

/** With no `topic`, the tip is taken down. */
export function showTip(topic, scene) {
  put("#tip p", settings.tips && TIPS[topic]?.(scene));
}

export function endTips() {
  changeSettings({ tips: false });
  find("[name=tips]").checked = false;
  showTip();
}

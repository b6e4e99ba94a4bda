// A whole bot: crib eval "cmd:node bot.js" greedy
const pips = (card) => Math.min("A23456789TJQK".indexOf(card[0]) + 1, 10);
const subsets = (cards) =>
  cards.reduce((all, card) => [...all, ...all.map((some) => [...some, card])], [[]]);
const best = (options, value) => options.reduce((a, b) => (value(b) > value(a) ? b : a));

// Fifteens and pairs.
function worth(cards) {
  const fifteen = (some) => some.reduce((sum, card) => sum + pips(card), 0) === 15;
  const pair = (some) => some.length === 2 && some[0][0] === some[1][0];
  return subsets(cards).filter((some) => fifteen(some) || pair(some)).length;
}

function reply({ phase, hand, legal, pile, count }) {
  if (phase === "discard") {
    const keep = best(
      subsets(hand).filter((some) => some.length === 4),
      worth,
    );
    return { discard: hand.filter((card) => !keep.includes(card)) };
  }
  return {
    play: best(
      legal,
      (card) => (pile.at(-1)?.[0] === card[0]) + [15, 31].includes(count + pips(card)),
    ),
  };
}

import("node:readline").then(({ createInterface }) =>
  createInterface({ input: process.stdin }).on("line", (line) =>
    console.log(JSON.stringify(reply(JSON.parse(line)))),
  ),
);

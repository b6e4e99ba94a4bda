// On a small screen, the things that matter least give way until the coach's words fit.
import { find } from "./dom.js";

const SPARED = ["no-footer", "no-board", "no-tip", "no-figures", "one-reason"];

function makeRoom() {
  const [notes, classes] = [find("#notes"), document.body.classList];
  const end = () => find("#log").getBoundingClientRect().top + notes.scrollTop;
  const scrolled = notes.scrollTop;
  classes.remove(...SPARED);
  for (const name of SPARED)
    if (end() > notes.getBoundingClientRect().bottom + 1) classes.add(name);
  notes.scrollTop = scrolled;
}

export function keepRoom() {
  const changes = { childList: true, subtree: true, attributeFilter: ["open", "hidden"] };
  new MutationObserver(makeRoom).observe(find("#panel"), changes);
  addEventListener("resize", makeRoom);
}

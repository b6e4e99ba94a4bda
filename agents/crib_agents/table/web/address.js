// Each screen has an address after the #, such as review/3?step=12, so Back and Reload keep the place.
// A screen is either on the table, or a sheet over it. A sheet remembers what lay beneath it.
import { closeSheets, findAll, openSheet } from "./dom.js";

let screens = {};
let sheets = {};
let address = "";
let beneath = null; // The address of what is on the table.

export const here = () => address;

/** Leaves out each value of the `query` that is empty. */
export function addressOf(path, query = {}) {
  const text = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return text ? `${path}?${text}` : path;
}

function parse(text) {
  const [path, ...rest] = text.split("?");
  const [name, ...parts] = path.split("/");
  return { name, parts, query: Object.fromEntries(new URLSearchParams(rest.join("?"))) };
}

const isSheet = (text) => Object.hasOwn(sheets, parse(text).name);

function record(replace) {
  const url = address ? `#${address}` : location.pathname + location.search;
  try {
    history[replace ? "replaceState" : "pushState"]({ beneath }, "", url);
  } catch {
    // Safari refuses a great many changes at once, as when a finger runs along a graph.
  }
}

function layOut() {
  const { name, parts, query } = parse(beneath);
  screens[Object.hasOwn(screens, name) ? name : ""](query, ...parts);
}

async function show(next, table, { replace, afresh }) {
  const changes = afresh || table !== beneath;
  [address, beneath] = [next, table];
  record(replace);
  if (!isSheet(next)) closeSheets();
  if (changes) layOut();
  if (!isSheet(next)) return;
  const { name, query } = parse(next);
  await sheets[name](query);
  if (parse(address).name === name) openSheet(`[data-address="${name}"]`);
}

/** With `replace`, Back will not come here again. With `afresh`, the table is laid out anew. */
export function go(next, { replace = next === address, afresh = false } = {}) {
  return show(next, isSheet(next) ? beneath : next, { replace, afresh });
}

/** Gives a screen that has changed by itself its new address. Nothing is drawn. */
export function rename(next) {
  if (isSheet(next) === isSheet(address)) address = next;
  if (!isSheet(next)) beneath = next;
  record(true);
}

export const leaveSheet = () => go(beneath);

function arrive() {
  const next = location.hash.slice(1);
  show(next, isSheet(next) ? (history.state?.beneath ?? beneath ?? "") : next, { replace: true });
}

/** Each screen and sheet has a function, which gets the query and then the rest of the path. */
export function followAddresses(onTable, overIt) {
  [screens, sheets] = [onTable, overIt];
  addEventListener("popstate", arrive);
  for (const sheet of findAll("dialog"))
    sheet.onclose = () =>
      !sheet.open && parse(address).name === sheet.dataset.address && leaveSheet();
  arrive();
}

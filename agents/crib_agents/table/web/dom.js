// Elements are built from nodes and strings, never from markup, so users' text stays text.

export const find = (selector) => document.querySelector(selector);
export const findAll = (selector) => [...document.querySelectorAll(selector)];

/** A child that is false, null or undefined is left out. */
const present = (children) => children.filter((child) => child || child === 0);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...present(children));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const put = (selector, ...children) => find(selector).replaceChildren(...present(children));

export const button = (attributes, onclick, ...children) =>
  Object.assign(html("button", attributes, ...children), { onclick });

export const note = (...children) => html("p", { class: "note" }, ...children);

export function table(headers, rows) {
  const row = (tag, cells) =>
    html("tr", {}, ...cells.map((cell) => html(cell === "" ? "td" : tag, {}, cell)));
  const body = html("tbody", {}, ...rows.map((cells) => row("td", cells)));
  return html("table", {}, html("thead", {}, row("th", headers)), body);
}

export function openSheet(selector) {
  if (find(selector).open) return;
  closeSheets();
  find(selector).showModal();
}

export function closeSheets() {
  for (const sheet of findAll("dialog[open]")) sheet.close();
}

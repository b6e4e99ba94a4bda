// Elements are built from nodes and strings, never from markup, so users' text stays text.

export const find = (selector) => document.querySelector(selector);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function table(headers, rows) {
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const body = html("tbody", {}, ...rows.map((cells) => row("td", cells)));
  return html("table", {}, html("thead", {}, row("th", headers)), body);
}

export function openSheet(selector, ...content) {
  const sheet = find(selector);
  sheet.querySelector(".content")?.replaceChildren(...content);
  if (!sheet.open) sheet.showModal();
}

export function closeSheets() {
  for (const sheet of document.querySelectorAll("dialog[open]")) sheet.close();
}

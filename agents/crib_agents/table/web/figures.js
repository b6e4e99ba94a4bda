// Numbers and dates as text.

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const signed = (whole) => (whole > 0 ? `+${whole}` : whole < 0 ? `−${-whole}` : "0");
export const figure = (number, digits = 0) => number?.toFixed(digits) ?? "–";
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const day = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });

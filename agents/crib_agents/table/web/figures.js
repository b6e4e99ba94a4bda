// Numbers and dates as text.

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export function signed(number, digits = 0) {
  const size = Math.abs(number).toFixed(digits);
  return Number(size) ? `${number > 0 ? "+" : "−"}${size}` : size;
}
export const figure = (number, digits = 0) => number?.toFixed(digits) ?? "–";
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const day = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });

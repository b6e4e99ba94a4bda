// What this browser remembers. It may refuse to, and then the defaults hold.

export function recall(key, otherwise) {
  try {
    return JSON.parse(localStorage.getItem(key)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

export function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // It lasts for this visit only.
  }
}

const DEFAULTS = { pace: 1, sound: true, tips: true, grades: false, advance: false };
export const settings = { ...DEFAULTS, ...recall("settings", {}) };

export function changeSettings(changes) {
  remember("settings", Object.assign(settings, changes));
  document.documentElement.style.setProperty("--pace", settings.pace);
}

export const mayMove = () =>
  settings.pace > 0 && !matchMedia("(prefers-reduced-motion: reduce)").matches;

export const pause = (ms) =>
  settings.pace ? new Promise((done) => setTimeout(done, ms * settings.pace)) : Promise.resolve();

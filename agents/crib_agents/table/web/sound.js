import { settings } from "./settings.js";

const NOTES = { card: [190], score: [523, 784], win: [523, 659, 784, 1047], loss: [392, 330, 262] };
let audio;

export function sound(name) {
  // A browser refuses sound until the page has been touched.
  if (!settings.sound || !settings.pace || navigator.userActivation?.hasBeenActive === false)
    return;
  audio ??= new AudioContext();
  const length = name === "card" ? 0.06 : 0.25;
  NOTES[name].forEach((frequency, place) => {
    const start = audio.currentTime + 0.11 * place;
    const tone = new OscillatorNode(audio, { frequency, type: "triangle" });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.16, start).exponentialRampToValueAtTime(0.001, start + length);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + length);
  });
}

import { find, put } from "./dom.js";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Asks the server: a POST if there is a body. */
export async function ask(path, body) {
  const post = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`api/${path}`, body ? post : {}).catch(() => {
    throw new Refusal("The table is closed. Start crib play again: your game is saved.", 0);
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok)
    throw new Refusal(answer.error ?? "The table could not do that.", response.status);
  return answer;
}

/** For a form: if the server refuses `request`, the reason goes in the element `place`. */
export async function explaining(place, request) {
  put(place);
  try {
    return await request();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    put(place, error.message);
    find(place).scrollIntoView({ block: "center" });
    return null;
  }
}

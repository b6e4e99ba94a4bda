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

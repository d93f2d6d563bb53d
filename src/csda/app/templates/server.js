// Requests to the server. Addresses are relative to the page's, which holds the key.
class Trouble extends Error {
  constructor({ trouble, message, version }) {
    super(message);
    Object.assign(this, { kind: trouble, version });
  }
}

const STOPPED = { trouble: "stopped", message: "csda review has stopped. Start it again, and open its new address." };

async function ask(address, options) {
  const response = await fetch(address, options).catch(() => null);
  // Another app on the same port does not know this page's key.
  if (!response || response.status === 403) throw new Trouble(STOPPED);
  if (response.ok) return response;
  throw new Trouble(await response.json().catch(() => ({ trouble: "refused", message: `${response.statusText}.` })));
}

const post = (address, body) => ask(address, { method: "POST", body: JSON.stringify(body) });

async function askPicture(address) {
  return createImageBitmap(await (await ask(address)).blob());
}

// Gives a function that waits for the next line of an answer that comes in parts.
function linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  return async () => {
    while (!text.includes("\n")) {
      const { value } = await reader.read().catch(() => ({}));
      if (value === undefined) throw new Trouble(STOPPED);
      text += value;
    }
    const line = JSON.parse(text.slice(0, text.indexOf("\n")));
    text = text.slice(text.indexOf("\n") + 1);
    if (line.trouble) throw new Trouble(line);
    return line;
  };
}

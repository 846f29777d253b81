// The server's routes. An error's message is fit to show.

const TOKEN = "paperfund token";
const UNREACHABLE = "The server did not answer. Check that paperfund serve is running, and try again.";

export const keepToken = (token) => sessionStorage.setItem(TOKEN, token);
export const about = () => json("about");
export const rate = (trace_id, helpful) => json("feedback", { trace_id, helpful });
export const settle = (proposal, choice) => json(`proposals/${proposal.id}/${choice}`, {});

export async function ask(question, conversation, onStep) {
  for await (const { name, data } of events(await request("chat/stream", { question, conversation }))) {
    if (name === "step") onStep(data);
    if (name === "answer") return data;
    if (name === "error") throw failure(data);
  }
  throw failure({});
}

async function json(path, body) {
  return (await request(path, body)).json();
}

async function request(path, body) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) }).catch(lost);
  if (!response.ok) throw failure(await response.json().catch(lost));
  return response;
}

// EventSource can send neither a body nor a token.
async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read; !(read = await reader.read().catch(lost)).done; ) {
    const blocks = (unfinished + read.value).split("\n\n");
    unfinished = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (name) yield { name, data: JSON.parse(data) };
    }
  }
}

function failure(problem) {
  return Object.assign(new Error(problem.message ?? UNREACHABLE), { code: problem.error });
}

function lost() {
  throw failure({});
}

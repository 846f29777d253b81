// The server's routes. An error's message is fit to show.

const TOKEN = "paperfund token";
const VISITOR = "paperfund visitor";
const UNREACHABLE = "The server did not answer. Check that paperfund serve is running, and try again.";

export const LOCKED = "locked"; // an event, when the server wants the token

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const dropToken = () => sessionStorage.removeItem(TOKEN);
export const keepToken = (token) => sessionStorage.setItem(TOKEN, token);
export const about = () => json("about");
export const rate = (trace_id, helpful) => json("feedback", { trace_id, helpful });
export const settle = (proposal, choice) => json(`proposals/${proposal.id}/${choice}`, {});
export const forms = () => json("forms");
export const submit = (tool, values, conversation) => json(`forms/${tool}`, { values, conversation });
export const properties = () => json("properties");
export const conversations = () => json("conversations");
export const conversation = (id) => json(`conversations/${encodeURIComponent(id)}`);
export const deleteConversation = (id) => request(`conversations/${encodeURIComponent(id)}`, undefined, "DELETE");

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

async function request(path, body, method = body ? "POST" : "GET") {
  const token = sessionStorage.getItem(TOKEN);
  const headers = { "Content-Type": "application/json", "X-Visitor": visitor() };
  if (token) headers.Authorization = `Bearer ${token}`;
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(lost);
  if (response.status === 401) dispatchEvent(new Event(LOCKED));
  if (!response.ok) throw failure(await response.json().catch(lost));
  return response;
}

// This browser's key to its own conversations. randomUUID would need HTTPS.
function visitor() {
  if (!localStorage.getItem(VISITOR)) localStorage.setItem(VISITOR, crypto.getRandomValues(new Uint32Array(5)).join("-"));
  return localStorage.getItem(VISITOR);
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
  return Object.assign(new Error(problem.message ?? UNREACHABLE), { code: problem.error, fields: problem.fields });
}

function lost() {
  throw failure({});
}

// Creates, polls, streams and reads a dream through the official TypeScript SDK: `flow.mjs http://127.0.0.1:PORT`.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import Anthropic from "@anthropic-ai/sdk";

const NOTES = {
  "/old.md": "- The billing database runs on port 5432.\n- The user prefers small pull requests.\n",
  "/new.md": "- The billing database runs on port 6432.\n- The user prefers small pull requests.\n",
};
const RULE = "From now on, always use pnpm instead of npm.";

const baseURL = process.argv[2];
assert.equal(new URL(baseURL).hostname, "127.0.0.1", "this test talks to loopback only");
const client = new Anthropic({ baseURL, apiKey: "test", maxRetries: 0 });
const { memoryStores, dreams, sessions } = client.beta;

const store = await memoryStores.create({ name: "TypeScript" });
for (const [path, content] of Object.entries(NOTES)) {
  await memoryStores.memories.create(store.id, { path, content });
}
const events = [{ type: "user.message", content: [{ type: "text", text: RULE }] }];
const session = await client.post<{ id: string }>("/v1/sessions/import", { body: { events } });

let dream = await dreams.create({
  inputs: [
    { type: "memory_store", memory_store_id: store.id },
    { type: "sessions", session_ids: [session.id] },
  ],
  model: "local",
});
assert.equal(dream.status, "pending");
while (dream.session_id === null) {
  await sleep(10);
  dream = await dreams.retrieve(dream.id);
}

const kinds: string[] = [];
for await (const event of await sessions.events.stream(dream.session_id)) kinds.push(event.type);
assert.equal(kinds[0], "session.status_running");
assert.ok(kinds.includes("agent.tool_result"));
assert.deepEqual(kinds.slice(-3), ["agent.message", "session.status_idle", "session.status_terminated"]);

dream = await dreams.retrieve(dream.id);
assert.equal(dream.status, "completed");
let text = "";
for await (const memory of memoryStores.memories.list(dream.outputs[0].memory_store_id, { view: "full", limit: 1 })) {
  if (memory.type === "memory") text += memory.content;
}
const counts = ["5432", "6432", "small", "pnpm"].map((word) => text.split(word).length - 1);
assert.deepEqual(counts, [0, 1, 1, 1], text);

await assert.rejects(dreams.cancel(dream.id), Anthropic.BadRequestError);
console.log("TypeScript SDK: ok");

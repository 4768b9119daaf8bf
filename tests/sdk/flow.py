"""Creates, polls, streams and reads a dream through the official Python SDK: `flow.py http://127.0.0.1:PORT`."""

import sys
import time
from urllib.parse import urlsplit

import anthropic
from anthropic.types.beta import BetaManagedAgentsSession

NOTES = {
    "/old.md": "- The billing database runs on port 5432.\n- The user prefers small pull requests.\n",
    "/new.md": "- The billing database runs on port 6432.\n- The user prefers small pull requests.\n",
}
RULE = "From now on, always use pnpm instead of npm."


def main(url: str) -> None:
    assert urlsplit(url).hostname == "127.0.0.1", "this test talks to loopback only"
    client = anthropic.Anthropic(base_url=url, api_key="test", max_retries=0, _strict_response_validation=True)
    stores, dreams = client.beta.memory_stores, client.beta.dreams

    store = stores.create(name="Python")
    for path, content in NOTES.items():
        stores.memories.create(store.id, path=path, content=content)
    events = [{"type": "user.message", "content": [{"type": "text", "text": RULE}]}]
    session = client.post("/v1/sessions/import", body={"events": events}, cast_to=BetaManagedAgentsSession)

    dream = dreams.create(
        inputs=[
            {"type": "memory_store", "memory_store_id": store.id},
            {"type": "sessions", "session_ids": [session.id]},
        ],
        model="local",
    )
    assert dream.status == "pending"
    while dream.session_id is None:
        time.sleep(0.01)
        dream = dreams.retrieve(dream.id)

    kinds = [event.type for event in client.beta.sessions.events.stream(dream.session_id)]
    assert kinds[0] == "session.status_running" and "agent.tool_result" in kinds, kinds
    assert kinds[-3:] == ["agent.message", "session.status_idle", "session.status_terminated"], kinds

    dream = dreams.retrieve(dream.id)
    assert dream.status == "completed", dream
    memories = stores.memories.list(dream.outputs[0].memory_store_id, view="full", limit=1)
    text = "".join(memory.content or "" for memory in memories if memory.type == "memory")
    assert [text.count(word) for word in ("5432", "6432", "small", "pnpm")] == [0, 1, 1, 1], text

    try:
        dreams.cancel(dream.id)
    except anthropic.BadRequestError:
        print("Python SDK: ok")
    else:
        raise AssertionError("a completed dream was canceled")


if __name__ == "__main__":
    main(sys.argv[1])

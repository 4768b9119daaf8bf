// Users' text only ever becomes text nodes.

const REFRESH_MS = 1000;
const PAGE = 20;
// A dream over a large store has tens of thousands of events, and its summary comes last.
const MAX_EVENTS = 1000;
const EVENT_TEXT = {
  "session.status_running": () => "Started.",
  "agent.tool_use": (event) => [event.name, ...Object.values(event.input)].join(" "),
  "agent.tool_result": (event) => words(event).replace(/^/gm, "  "),
  "agent.message": words,
  "session.error": (event) => `Failed: ${event.error.message}`,
  "session.status_terminated": () => "Ended.",
};

const find = (selector) => document.querySelector(selector);
const wanted = { dreams: PAGE, stores: PAGE };
const shown = {};
let watched = { session: null, source: null };

function words(event) {
  return event.content.map((block) => block.text).join("\n");
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

async function list(path, count) {
  const items = [];
  let page = "";
  do {
    const response = await fetch(`${location.origin}${path}?limit=${PAGE}&page=${page}`);
    const body = await response.json();
    if (!response.ok) throw new Error(body.error.message);
    items.push(...body.data);
    page = body.next_page;
  } while (page && items.length < count);
  return { items, hasMore: Boolean(page) };
}

function fill(name, { items, hasMore }, cells) {
  find(`#${name} button`).hidden = !hasMore;
  find(`#${name} p`).hidden = items.length > 0;
  // Drawing again would drop the reader's selection and focus.
  const state = JSON.stringify(items);
  if (shown[name] === state) return;
  shown[name] = state;
  const row = (item) => {
    const created = element("time", {}, new Date(item.created_at).toLocaleString());
    const all = [created, element("code", {}, item.id), ...cells(item)];
    return element("tr", {}, ...all.map((cell) => element("td", {}, ...[cell].flat())));
  };
  find(`#${name} tbody`).replaceChildren(...items.map(row));
}

function dreamCells(dream, stores) {
  const store = dream.inputs[0].memory_store_id;
  const links = [];
  if (dream.session_id) links.push(element("a", { href: `#${dream.session_id}` }, "Events"));
  if (dream.status === "completed") links.push(element("a", { href: `/dreams/${dream.id}/review` }, "Review"));
  return [
    element("span", { className: dream.status }, dream.status, dream.error ? `: ${dream.error.message}` : ""),
    stores.find((it) => it.id === store)?.name ?? element("code", {}, store),
    dream.ended_at ? `${((new Date(dream.ended_at) - new Date(dream.created_at)) / 1000).toFixed(2)} s` : "",
    links,
  ];
}

function watch(session) {
  if (!/^sesn_\w+$/.test(session) || session === watched.session) return;
  watched.source?.close();
  const source = new EventSource(`${location.origin}/v1/sessions/${session}/events/stream`);
  watched = { session, source };
  const events = find("#events");
  find("#watch").hidden = false;
  find("#watched").textContent = session;
  // The stream starts from the first event at each connection.
  source.onopen = () => events.replaceChildren();
  for (const [type, text] of Object.entries(EVENT_TEXT)) {
    source.addEventListener(type, ({ data }) => {
      const event = JSON.parse(data);
      const time = element("time", {}, new Date(event.processed_at).toLocaleTimeString());
      events.append(element("li", {}, time, element("pre", {}, text(event))));
      if (events.childElementCount > MAX_EVENTS) events.firstChild.remove();
      requestAnimationFrame(() => (events.scrollTop = events.scrollHeight));
    });
  }
  source.addEventListener("session.status_terminated", () => source.close());
}

async function refresh() {
  try {
    const [dreams, stores] = await Promise.all([
      list("/v1/dreams", wanted.dreams),
      list("/v1/memory_stores", wanted.stores),
    ]);
    fill("dreams", dreams, (dream) => dreamCells(dream, stores.items));
    fill("stores", stores, (store) => [store.name, store.description]);
    watch(location.hash.slice(1) || dreams.items.find((dream) => dream.status === "running")?.session_id);
    find("#problem").hidden = true;
  } catch (error) {
    Object.assign(find("#problem"), { hidden: false, textContent: `The server does not answer: ${error.message}` });
  }
}

for (const name of Object.keys(wanted)) {
  find(`#${name} button`).onclick = () => {
    wanted[name] += PAGE;
    refresh();
  };
}
addEventListener("hashchange", () => {
  watch(location.hash.slice(1));
  scrollTo(0, 0);
});

for (;;) {
  if (!document.hidden) await refresh();
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
}

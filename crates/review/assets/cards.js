// One change as a card. Users' text reaches the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const labels = new Map(data.kinds);
const STATES = { accepted: "accepted", rejected: "rejected", blocked: "not applied" };
const QUOTES_SHOWN = 20;
// The table of a word comparison has at most this many cells. Longer notes are marked from first to last difference.
const MAX_CELLS = 250_000;

const number = (value) => value.toLocaleString("en");
const counted = (value, one, many) => `${number(value)} ${value === 1 ? one : many}`;
const statusOf = (change) => change.status ?? "proposed";
const notesOf = (change) => [change.entry, change.by, ...(change.detail?.others ?? [])].filter(Boolean);

/** Spells out the characters that would hide or reorder text. */
function visible(text) {
  const spelled = (c) => `\\u{${c.codePointAt(0).toString(16)}}`;
  return text.replaceAll("\r\n", "\n").replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, spelled);
}

/** An element from "tag.class.class", its attributes, and children that are nodes or text. */
function el(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child) node.append(typeof child === "string" ? visible(child) : child);
  return node;
}

/** For each of `words`, whether it is missing from a longest sequence that it shares with `others`. */
function differing(words, others) {
  let start = 0, end = 0;
  const shortest = Math.min(words.length, others.length);
  while (start < shortest && words[start] === others[start]) start++;
  while (end < shortest - start && words.at(-1 - end) === others.at(-1 - end)) end++;
  const differs = words.map((_, i) => i >= start && i < words.length - end);
  const a = words.slice(start, words.length - end), b = others.slice(start, others.length - end);
  if (a.length * b.length > MAX_CELLS) return differs;

  const width = b.length + 1, shared = new Uint16Array((a.length + 1) * width);
  const at = (i, j) => shared[i * width + j];
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      shared[i * width + j] = a[i] === b[j] ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1));
    }
  }
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) [differs[start + i++], j] = [false, j + 1];
    else if (at(i + 1, j) >= at(i, j + 1)) i++;
    else j++;
  }
  return differs;
}

/** `text` with the words marked that `other` lacks. Scripts without spaces go by character. */
function marked(text, other) {
  if (other === undefined || other === text) return [text];
  const split = (whole) => whole.match(/\s*(?:[[\p{L}\p{N}\p{M}_]--[\u2e80-\u{10ffff}]]+|\S)|\s+/gv) ?? [];
  const words = split(text);
  const differs = differing(words.map((word) => word.trim()), split(other).map((word) => word.trim()));
  const runs = [];
  words.forEach((word, i) => (i > 0 && differs[i] === differs[i - 1] ? (runs.at(-1)[0] += word) : runs.push([word, differs[i]])));
  return runs.flatMap(([run, isMarked]) => (isMarked ? [run.match(/^\s*/)[0], el("mark", {}, run.trimStart())] : [run]));
}

function days(time) {
  const [first, last = first] = time.split("/").map((end) => end.split("T")[0]);
  if (first === last) return first;
  return first === ".." ? `${last} or earlier` : last === ".." ? `${first} or later` : `${first} to ${last}`;
}

function side(tone, caption, note, other, ...extras) {
  const place = note.line ? `${note.file}:${note.line}` : note.file;
  const under = note.under && (note.under.length > 40 ? `${note.under.slice(0, 40).toWellFormed()}…` : note.under);
  const where = [place, note.scope, under].filter(Boolean).join(" › ");
  return el(`div.side.${tone}`, {},
    el("p.where", {}, el("b", {}, caption), el("bdi", {}, where), note.time && el("time", { title: note.time }, days(note.time))),
    note.text && el("p.text", {}, marked(note.text, other)),
    extras);
}

function button(classes, label, decision, isPressed) {
  return el(`button.${classes}`, { type: "button", "data-decision": JSON.stringify(decision), "aria-pressed": isPressed }, label);
}

function rivals(change) {
  const notes = notesOf(change), choice = change.detail?.choice;
  return notes.map((note, i) => {
    const [tone, fate] = choice === undefined ? ["rival", "Stays"] : choice === i ? ["comes", "Chosen"] : ["goes", "Dropped"];
    const choose = data.live && button("keep", "Keep only this", { keep: i }, choice === i);
    return side(tone, `${i + 1}. ${fate}`, note, notes[i === 0 ? 1 : 0].text, choose);
  });
}

function sides(change) {
  const { kind, entry, by, after } = change;
  if (kind === "conflict") return rivals(change);
  if (kind === "added") return [side("comes", "New", entry)];
  if (kind === "redacted") return [side("stays", "Now", entry)];
  if (change.rule === "upkeep") {
    const lines = counted(entry.text.split("\n").length, "line", "lines");
    return [kind === "moved" ? side("block", `${lines} → ${by.file}`, entry) : side("block.goes", `${lines}, folded into ${by.file}`, entry)];
  }
  if (after !== undefined) {
    const rewritten = side("comes", "Becomes", { file: entry.file, line: entry.line, text: after }, entry.text);
    return [side("goes", "Was", entry, after), rewritten, by && side("stays", "Because of", by)];
  }
  const survivor = by && side(kind === "merged" ? "stays" : "comes", by.added_by ? "Learned" : "Stays", by, entry.text);
  return [side("goes", "Goes", entry, by?.text), survivor];
}

function evidence(change) {
  const quotes = change.evidence.slice(0, QUOTES_SHOWN).map(({ quote, file, line, time }) =>
    el("blockquote", {}, el("p.text", {}, quote), el("cite", { title: file }, `${file.split(/[\\/]/).at(-1)}:${line}`, time && `, ${days(time)}`)));
  const sessions = new Set(change.evidence.map(({ session }) => session)).size;
  const all = `${counted(change.evidence.length, "quote", "quotes")} from ${counted(sessions, "session", "sessions")}`;
  return [quotes[0], quotes.length > 1 && el("details", {}, el("summary.quiet", {}, all), quotes.slice(1))];
}

function actions(change) {
  const status = statusOf(change);
  if (change.kind === "conflict") {
    return [button("accept", "Keep all", "accept", status === "accepted" && change.detail?.choice === undefined)];
  }
  const reject = change.kind !== "redacted" && button("reject", "Reject", "reject", status === "rejected");
  return [button("accept", "Accept", "accept", status === "accepted"), reject];
}

function card(change) {
  const status = statusOf(change), isIdle = status === "rejected" || status === "blocked";
  const state = (status === "blocked" || (!data.live && STATES[status])) && el(`span.badge.state.${status}`, {}, STATES[status]);
  return el(`article.${change.kind}${isIdle ? ".is-idle" : ""}`, { tabindex: -1, "data-id": change.id, "data-status": status },
    el("div.head", {},
      el("span.badge", {}, labels.get(change.kind)),
      state,
      el("span.reason", { title: [change.rule, change.pattern].filter(Boolean).join(", ") }, change.reason),
      el("code.quiet", {}, change.id.slice(0, 8)),
      data.live && el("div.actions", {}, actions(change))),
    el("div.sides", {}, sides(change)),
    evidence(change));
}

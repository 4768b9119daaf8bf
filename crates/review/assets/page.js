
// The overview, the filters, the list that grows as it is scrolled, and the decisions.

const BATCH = 40;
const FILES_LISTED = 500;
const $ = (id) => document.getElementById(id);

const byId = new Map();
const haystacks = new WeakMap();
let kindFilter = "", matches = [], shown = 0;

function figure(name, { before, after }, limit, unit) {
  const width = (value) => `width: ${(100 * value) / Math.max(before, after, limit ?? 0, 1)}%`;
  const percent = before && Math.round((100 * (after - before)) / before);
  const remark = percent && `${percent > 0 ? "+" : "−"}${Math.abs(percent)}%`;
  return el(`div.figure${after > limit ? ".over" : ""}`, {},
    el("p", {}, el("span", { title: name }, name), el("span.quiet", {}, `${number(before)} →`), el("b", {}, number(after)), remark && el("span.quiet", {}, remark)),
    el("div.gauge", {}, el("i.before", { style: width(before) }), el("i", { style: width(after) }), limit && el("i.limit", { style: width(limit) })),
    limit && el("small.quiet", {}, `The agent loads ${number(limit)} ${unit}`));
}

/** Rows of a name and its counts, one a kind. */
function chart(title, rows) {
  const sum = (counts) => counts.reduce((a, b) => a + b, 0);
  const most = Math.max(...rows.map(([, counts]) => sum(counts)));
  const segment = (count, i) => count && el(`i.${data.kinds[i][0]}`, { style: `width: ${(100 * count) / most}%`, title: `${number(count)} ${data.kinds[i][1]}` });
  const cells = rows.flatMap(([name, counts]) => [el("span", { title: name }, name), el("div.bar", {}, counts.map(segment)), el("b", {}, number(sum(counts)))]);
  return rows.length && el("div.panel", {}, el("h2", {}, title), el("div.chart", {}, cells));
}

function showOverview({ summary, files }) {
  const fullest = summary.loads.toSorted((a, b) => b.size.before / b.limit - a.size.before / a.limit).slice(0, 3);
  const loads = fullest.map(({ file, size, limit, unit }) => figure(file, size, limit, unit));
  const figures = [figure("Entries", summary.entries), figure("Tokens, about", summary.tokens), ...loads];
  const kinds = data.kinds.filter(([kind]) => summary.changes[kind] > 0);
  const rows = kinds.map(([kind, label]) => [label, data.kinds.map(([other]) => (other === kind ? summary.changes[kind] : 0))]);
  const panels = [el("div.panel", {}, el("h2", {}, "Before and after"), figures), chart("By kind", rows), files.length > 1 && chart("By file", files)];
  $("overview").replaceChildren(...panels.filter(Boolean));

  const total = kinds.reduce((sum, [kind]) => sum + summary.changes[kind], 0);
  const sessions = summary.sessions ? ` and ${counted(summary.sessions, "session", "sessions")}` : "";
  $("lede").textContent = `${counted(total, "change", "changes")}, from ${counted(summary.entries.before, "entry", "entries")}${sessions}`;
}

function showFilters() {
  const counts = new Map(), files = new Set();
  byId.clear();
  for (const change of data.changes) {
    byId.set(change.id, change);
    counts.set(change.kind, (counts.get(change.kind) ?? 0) + 1);
    files.add(change.entry.file);
  }
  if (!counts.has(kindFilter)) kindFilter = "";
  const chip = (kind, label) => el(`button${kind && `.${kind}`}`, { type: "button", value: kind, "aria-pressed": kind === kindFilter }, label);
  const chips = data.kinds.filter(([kind]) => counts.has(kind)).map(([kind, label]) => chip(kind, `${number(counts.get(kind))} ${label}`));
  $("kinds").replaceChildren(chip("", "All"), ...chips);

  const options = [...files].sort().slice(0, FILES_LISTED).map((file) => el("option", { value: file }, file));
  const chosen = files.has($("file").value) ? $("file").value : "";
  $("file").replaceChildren(el("option", { value: "" }, "Any file"), ...options);
  Object.assign($("file"), { value: chosen, hidden: files.size < 2 });
}

const fold = (text) => text.normalize().toLowerCase();

function haystack(change) {
  if (!haystacks.has(change)) {
    const notes = notesOf(change).flatMap(({ text, file, scope, under, id }) => [text, file, scope, under, id]);
    haystacks.set(change, fold([change.id, change.reason, change.after, ...notes, ...change.evidence.map(({ quote }) => quote)].join("\n")));
  }
  return haystacks.get(change);
}

function filter(atLeast = BATCH) {
  const words = fold($("search").value).split(/\s+/).filter(Boolean), file = $("file").value, status = $("status").value;
  matches = data.changes.filter((change) =>
    (!kindFilter || change.kind === kindFilter) && (!file || change.entry.file === file) &&
    (!status || statusOf(change) === status) && words.every((word) => haystack(change).includes(word)));
  shown = 0;
  $("changes").replaceChildren();
  showMore(atLeast);
  showTally();
}

function showMore(count = BATCH) {
  $("changes").append(...matches.slice(shown, shown + count).map(card));
  shown = Math.min(shown + count, matches.length);
  $("more").hidden = shown === matches.length;
}

/** Conflicts are left out, since each needs a choice. */
const unreviewed = () => matches.filter((change) => statusOf(change) === "proposed" && change.kind !== "conflict");

function showTally() {
  const all = counted(data.changes.length, "change", "changes");
  const reviewed = data.changes.filter((change) => statusOf(change) !== "proposed").length;
  const listed = matches.length === data.changes.length ? all : `${number(matches.length)} of ${all}`;
  $("count").textContent = data.changes.length ? listed + (data.live ? `, ${number(reviewed)} reviewed` : "") : "Nothing to merge, replace or add.";
  const rest = data.live ? unreviewed().length : 0;
  Object.assign($("accept-rest"), { hidden: rest === 0, textContent: `Accept the ${number(rest)} not reviewed` });
}

/** Takes in the server's answer. Cards stay where they are, so that nothing jumps under the pointer. */
function update({ decided, upkeep, ...overview }) {
  const focused = document.activeElement.closest("article")?.dataset.id, focusedButton = document.activeElement.dataset.decision;
  const isUpkeep = (change) => change.rule === "upkeep";
  const upkeepChanged = upkeep.length !== data.changes.filter(isUpkeep).length || upkeep.some(({ id }) => !byId.has(id));
  if (upkeepChanged) {
    const rank = (change) => data.kinds.findIndex(([kind]) => kind === change.kind);
    data.changes = data.changes.filter((change) => !isUpkeep(change)).concat(upkeep).sort((a, b) => rank(a) - rank(b));
  }
  const states = new Map(decided.map(([id, ...state]) => [id, state])), altered = new Set();
  for (const change of data.changes) {
    const [status = "proposed", choice] = states.get(change.id) ?? [];
    if (status !== statusOf(change) || (choice ?? undefined) !== change.detail?.choice) altered.add(change.id);
    change.status = status;
    if (change.detail) change.detail.choice = choice ?? undefined;
  }
  showOverview(overview);
  if (upkeepChanged) {
    showFilters();
    filter(shown);
  }
  for (const node of [...$("changes").children]) if (altered.has(node.dataset.id)) node.replaceWith(card(byId.get(node.dataset.id)));
  showTally();
  const node = [...$("changes").children].find((node) => node.dataset.id === focused);
  ([...(node?.querySelectorAll("button") ?? [])].find((it) => it.dataset.decision === focusedButton) ?? node)?.focus({ preventScroll: true });
}

// Decisions that are made while a request is under way go together in the next one.
let queue = [], isSending = false;

async function decide(decisions) {
  queue = queue.concat(decisions);
  if (isSending) return;
  document.body.classList.toggle("is-saving", (isSending = true));
  $("error").hidden = true;
  while (queue.length) {
    try {
      const body = JSON.stringify(queue.splice(0));
      const reply = await fetch("decisions", { method: "POST", headers: { "Content-Type": "application/json" }, body });
      if (!reply.ok) throw new Error(await reply.text());
      update(await reply.json());
    } catch (error) {
      const reason = error instanceof TypeError ? "the review server is not running" : error.message;
      Object.assign($("error"), { hidden: false, textContent: visible(`Not saved: ${reason}`) });
    }
  }
  document.body.classList.toggle("is-saving", (isSending = false));
  for (const button of document.querySelectorAll(".is-pending")) button.classList.remove("is-pending");
}

function step(from, direction) {
  if (direction > 0 && from && !from.nextElementSibling) showMore();
  const next = from ? (direction > 0 ? from.nextElementSibling : from.previousElementSibling) : $("changes").firstElementChild;
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const node = event.target.closest("article");
  if (event.target.matches("input, select")) {
    if (event.key === "Enter" && event.target === $("search")) step(null, 1);
  } else if (event.key === "/") {
    event.preventDefault();
    $("search").select();
  } else if (event.key === "j" || event.key === "k") {
    step(node, event.key === "j" ? 1 : -1);
  } else if (node) {
    const named = { a: node.querySelector(".accept"), r: node.querySelector(".reject") }[event.key];
    const pressed = named ?? node.querySelectorAll(".keep")[Number(event.key) - 1];
    pressed?.click();
    if (pressed?.ariaPressed === "false") step(node, 1);
  }
}

document.addEventListener("keydown", onKey);
$("changes").addEventListener("click", ({ target }) => {
  if (!target.dataset.decision) return;
  target.classList.add("is-pending");
  decide([[target.closest("article").dataset.id, target.ariaPressed === "true" ? "reset" : JSON.parse(target.dataset.decision)]]);
});
$("kinds").addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  kindFilter = target.value;
  for (const chip of $("kinds").children) chip.ariaPressed = chip === target;
  filter();
});
$("toolbar").addEventListener("input", () => filter());
$("accept-rest").addEventListener("click", () => decide(unreviewed().map(({ id }) => [id, "accept"])));
$("more").addEventListener("click", () => showMore());
$("theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && showMore(), { rootMargin: "600px" }).observe($("more"));

document.title = `A dream of ${($("store").textContent = visible(data.store))}`;
document.body.classList.toggle("is-live", data.live);
$("omitted").hidden = data.omitted === 0;
$("omitted").append(`To stay small, this page leaves out ${number(data.omitted)} changes. For all of them, use `,
  el("code", {}, "dream review OUT"), " or ", el("code", {}, "dream diff OUT --format html"), ".");
showOverview(data);
showFilters();
filter();

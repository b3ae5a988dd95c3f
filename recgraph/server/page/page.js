// What is shown is all in the address after "#", so links, Back and reloading work.
const byId = (id) => document.getElementById(id);
const CONTROLS = ["method", "other", "where"];
const PARTS_DRAWN = 3;
let key = new URLSearchParams(location.search).get("key") ?? sessionStorage.getItem("key");
let turn = 0;
let isSetUp = false;

async function ask(route, parameters = {}) {
  const given = Object.entries(parameters).flatMap(([name, values]) =>
    [values].flat().filter((value) => value != null).map((value) => [name, value]));
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(`${route}?${new URLSearchParams(given)}`, { headers });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

function shown() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

function address(subject) {
  const kept = Object.entries(shown()).filter(([name]) => CONTROLS.includes(name));
  const all = Object.entries({ ...Object.fromEntries(kept), ...subject });
  return `#${new URLSearchParams(all.filter(([, value]) => value))}`;
}

const label = (node, id, title) => title ?? `${node} ${id}`;
const note = (text) => element("p", { class: "note" }, text);
const link = (node, id, title) =>
  element("a", { href: address({ [node]: id }) }, label(node, id, title));
const section = (name, heading, ...children) =>
  element("section", { class: name }, element("h2", {}, heading), ...children);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

async function found(q) {
  const answer = await ask("search", { q, n: 12 });
  const sections = [["item", q ? "Items" : "The most liked items"], ["user", q ? "Users" : "Some users"]]
    .map(([node, heading]) => [heading, answer.rows.filter((row) => row.node === node)])
    .filter(([, rows]) => rows.length)
    .map(([heading, rows]) => section("found", heading, element("ul", { class: "rows" },
      ...rows.map((row) => element("li", {}, link(row.node, row.id, row.title),
        element("span", { class: "figure" }, counted(row.likes, "like")))))));
  const heading = q ? `Users and items with “${q}”` : "Choose a user or an item";
  return { heading, answer, sections: sections.length ? sections : [note("Nothing matches.")] };
}

function historyOf(answer) {
  const rows = answer.rows.map((row) => {
    const what = row.rating === null ? row.kind : `${row.kind} ${row.rating}`;
    const details = [what + (row.count === 1 ? "" : ` × ${row.count}`), row.time?.slice(0, 10)];
    return element("li", {}, link("item", row.item, row.title),
      element("span", { class: `figure ${row.counts_as}` }, row.counts_as),
      element("span", { class: "detail" }, details.filter(Boolean).join(", ")));
  });
  return section("history", "History", note(answer.notices[0] ?? `${counted(rows.length, "event")}.`),
    element("ul", { class: "rows" }, ...rows));
}

function listOf(heading, method, answer, other) {
  if (answer instanceof Error) {
    return section("list", heading, element("p", { class: "error", role: "alert" }, answer.message));
  }
  const others = new Set(other?.rows?.map((row) => row.item));
  const rows = answer.rows.map((row) => element("li", { class: others.has(row.item) ? "shared" : "" },
    element("span", { class: "rank" }, `${row.rank}.`), link("item", row.item, row.title),
    element("span", { class: "figure" }, row.score < 999 ? row.score.toPrecision(3) : row.score.toFixed()),
    element("span", { class: "detail" }, row.reason)));
  const both = answer.rows.filter((row) => others.has(row.item)).length;
  const about = [`By ${method ?? answer.rows[0]?.method ?? "the default method"}.`, ...answer.notices];
  if (other?.rows) about.push(`The lists share ${counted(both, "item")}${both ? ", shaded" : ""}.`);
  return section("list", heading, note(about.join(" ")), element("ol", { class: "rows" }, ...rows));
}

// One list or two. Each fails alone, so that a wrong filter leaves the rest of the page.
async function lists(heading, route, subject, { method, other, where }) {
  const conditions = (where ?? "").split(";").map((text) => text.trim()).filter(Boolean);
  const methods = other ? [method, other] : [method];
  const answers = await Promise.all(methods.map((each) =>
    ask(route, { ...subject, method: each, where: conditions, explain: true }).catch((error) => error)));
  const sections = answers.map((answer, n) =>
    listOf(n ? "For comparison" : heading, methods[n], answer, answers[1 - n]));
  return { answer: answers[0], sections };
}

async function pathsTo(rows, user, method) {
  const explained = await Promise.all(rows.map((row) =>
    ask("explain", { user, item: row.item, method, n: PARTS_DRAWN }).catch(() => ({ rows: [] }))));
  const flows = explained.flatMap(({ rows: parts }, place) => {
    const total = parts.reduce((sum, part) => sum + Math.abs(part.contribution), 0);
    return parts.slice(0, PARTS_DRAWN).map((part) => ({
      source: part.title ?? (part.source ? `id ${part.source}` : part.path.replace(/^because /, "")),
      place,
      share: part.contribution / total,
    }));
  });
  const caption = `The ${PARTS_DRAWN} largest reasons for each item. A line is as thick as its share `
    + "of the item's score, and orange counts against it.";
  const items = rows.map((row) => `${row.rank}. ${label("item", row.item, row.title)}`);
  return flows.length ? section("picture", "The paths", note(caption), picture(flows, items)) : "";
}

async function ofUser(state) {
  const { user, method } = state;
  const [past, { answer, sections }] = await Promise.all([
    ask("history", { user }), lists("Recommended", "recommend", { user }, state)]);
  const later = answer.rows && pathsTo(answer.rows, user, method);
  return { heading: `User ${user}`, answer, sections: [...sections, historyOf(past)], later };
}

async function ofItem(state) {
  const { item } = state;
  const [named, { answer, sections }] = await Promise.all([
    ask("search", { q: item, n: 1 }), lists("Similar items", "similar", { item }, state)]);
  const row = named.rows.find((each) => each.node === "item" && each.id === item);
  return { heading: label("Item", item, row?.title), answer, sections };
}

async function setUp() {
  const [schema, conditions] = await Promise.all([ask("openapi.json"), ask("conditions")]);
  const parameters = schema.paths["/recommend"].get.parameters;
  const specs = parameters.find(({ name }) => name === "method").schema.enum;
  const options = (first) => [new Option(first, ""), ...specs.map((spec) => new Option(spec))];
  byId("method").replaceChildren(...options("default"));
  byId("other").replaceChildren(...options("nothing"));
  byId("conditions").replaceChildren(...conditions.rows.map((row) => new Option(row.where)));
  byId("where").placeholder = `${conditions.rows[0]?.where ?? "attribute=value"}; …`;
  isSetUp = true;
}

async function show(movesFocus) {
  const own = ++turn;
  const state = shown();
  const content = byId("content");
  content.setAttribute("aria-busy", "true");
  let view;
  try {
    if (!isSetUp) await setUp();
    view = await (state.user ? ofUser(state) : state.item ? ofItem(state) : found(state.q ?? ""));
  } catch (error) {
    const message = error.status ? error.message : "The server does not answer.";
    const isAsking = error.status === 401 && !key;
    const sections = isAsking ? [] : [element("p", { class: "error", role: "alert" }, message)];
    view = { heading: "", sections, needsKey: error.status === 401 };
  }
  if (own !== turn) return;
  byId("unlock").hidden = !view.needsKey;
  byId("controls").hidden = !(isSetUp && (state.user || state.item));
  for (const name of CONTROLS) byId(name).value = state[name] ?? "";
  byId("heading").textContent = view.heading;
  document.title = view.heading ? `${view.heading} · recgraph` : "recgraph";
  const asOf = view.answer?.as_of;
  byId("status").textContent = asOf ? `The graph is as of ${new Date(asOf).toLocaleString()}.` : "";
  content.replaceChildren(...view.sections);
  content.setAttribute("aria-busy", "false");
  if (movesFocus) byId("heading").focus();
  const drawn = await view.later;
  if (own === turn && drawn) content.append(drawn);
}

// A form changes the address with no hashchange, so that the focus stays on its control.
function go(subject, movesFocus) {
  history.pushState(null, "", address(subject));
  show(movesFocus);
}

function apply() {
  const { user, item } = shown();
  go({ user, item, ...Object.fromEntries(CONTROLS.map((name) => [name, byId(name).value])) }, false);
}

function onSubmit(id, act) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
}

onSubmit("find", () => go({ q: byId("q").value.trim() }, true));
onSubmit("controls", apply);
onSubmit("unlock", () => {
  key = byId("key").value.trim();
  sessionStorage.setItem("key", key);
  show(true);
});
byId("method").addEventListener("change", apply);
byId("other").addEventListener("change", apply);
addEventListener("hashchange", () => show(true));
if (location.search) {
  if (key) sessionStorage.setItem("key", key);
  history.replaceState(null, "", location.pathname + location.hash);
}
show(false);

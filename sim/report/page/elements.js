// The parts that both kinds of report are made of. All text enters the page as text nodes, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const page = document.querySelector("main");
const mainResults = new Map(data.plan.main_results ?? []);
const withoutMean = new Set(data.plan.without_mean ?? []);
const palette = ["#2563b8", "#d9651b", "#1f9461", "#b8348f", "#7a5ac9", "#8a6d1b", "#149bb0", "#5d6877"];

/** Children that are false, null or undefined are left out. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child !== false && child != null));
  return node;
}

const note = (...children) => element("p", { className: "note" }, ...children);
const colourKey = (colour) => element("span", { className: "key", style: `background: ${colour}` });
const relativeUrl = (path) => "./" + path.split("/").map(encodeURIComponent).join("/");
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function addSection(id, title, ...children) {
  return page.appendChild(element("section", { id }, element("h2", {}, title), ...children));
}

function addHeader(status, ...children) {
  document.title = `${data.title} - Slipstream`;
  const title = element("div", { className: "row" }, element("h1", {}, data.title), badge(status));
  page.append(element("header", {}, title, ...children));
}

function badge(status) {
  const kinds = { finished: "good", steady: "good", running: "running" };
  for (const bad of ["diverged", "guard", "failed", "refused", "killed"]) kinds[bad] = "bad";
  return element("span", { className: `status ${kinds[status] ?? ""}` }, status.replace("_", " "));
}

/** Takes pairs of a label and a value, and leaves out those without a value. */
function facts(pairs) {
  const entry = ([label, value]) => element("div", {}, element("dt", {}, label), element("dd", {}, value));
  return element("dl", {}, pairs.filter(([, value]) => value).map(entry));
}

function caseFile(title) {
  return Boolean(data.case) && element("details", {}, element("summary", {}, title), element("pre", {}, data.case));
}

/** Calls `add` for the first few items. Returns a button that does so for more of them. */
function inPortions(items, portion, add) {
  const button = element("button", { className: "more", onclick: () => addPortion(4 * portion) });
  let done = 0;
  function addPortion(size) {
    items.slice(done, (done += size)).forEach(add);
    button.textContent = `Show more (${items.length - done} left)`;
    button.hidden = done >= items.length;
  }
  addPortion(portion);
  return button;
}

function table(titles, items, portion, cellsOf) {
  const row = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((cell) => element(tag, {}, cell)),
    );
  const body = element("tbody", {});
  const more = inPortions(items, portion, (item) => body.append(row("td", cellsOf(item))));
  const head = element("thead", {}, row("th", titles));
  return [element("div", { className: "scroll" }, element("table", {}, head, body)), more];
}

function format(value, digits = 5) {
  if (!Number.isFinite(value)) return "\u2013";
  const rounded = Number(value.toPrecision(digits));
  const isPlain = rounded === 0 || (Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e6);
  return isPlain ? String(rounded) : rounded.toExponential().replace("e+", "e");
}

/** Gives a mean the digits that its standard error supports. */
function formatMean(mean, error) {
  if (!(error > 1e-12 * Math.abs(mean))) return format(mean);
  const digits = Math.floor(Math.log10(Math.abs(mean))) - Math.floor(Math.log10(error)) + 2;
  return `${format(mean, Math.min(Math.max(digits, 1), 7))} \u00b1 ${format(error, 2)}`;
}

function formatSeconds(seconds) {
  if (seconds >= 7200) return `${format(seconds / 3600, 3)} h`;
  if (seconds >= 120) return `${format(seconds / 60, 3)} min`;
  return seconds >= 1 ? `${format(seconds, 3)} s` : `${format(Math.round(1e4 * seconds) / 10, 3)} ms`;
}

/** Splits a column's name, such as car.force_x, into its owner, its quantity and its axis. */
function parseColumn(name) {
  const [, owner = "", quantity, axis = ""] = /^(?:(.*)\.)?(.*?)(?:_([xyz]))?$/s.exec(name);
  return { owner, quantity, axis };
}

/** Returns the unit of a column of a built-in model, or an empty string. */
function unitOf(name) {
  if (mainResults.has(name)) return mainResults.get(name).replace("degC", "\u00b0C").replace("^2", "\u00b2");
  if (data.plan.model !== "flow" && data.plan.model !== "heat") return "";
  const isFlat = data.plan.dimensions === 2;
  const units = [
    [/force$/, isFlat ? "N/m" : "N"],
    [/^(moment|torque)$/, isFlat ? "N m/m" : "N m"],
    [/(velocity|speed)$/, "m/s"],
    [/^pressure$/, "Pa"],
    [/^flow_rate$/, isFlat ? "m\u00b2/s" : "m\u00b3/s"],
    [/^kinetic_energy$/, "J/kg"],
    [/^dissipation$/, "W/kg"],
    [/^heat_(flow|balance)|^power$/, isFlat ? "W/m" : "W"],
    [/temperature$/, data.plan.units.temperature?.replace("degC", "\u00b0C")],
  ];
  return units.find(([pattern]) => pattern.test(parseColumn(name).quantity))?.[1] ?? "";
}

const withUnit = (title, name) => (unitOf(name) ? `${title} (${unitOf(name)})` : title);

/** Puts first what a case is usually run for, and leaves out the components that a 2D flow does not have. */
function byInterest(items, nameOf) {
  const order = [
    "coefficient",
    "temperature",
    "heat_flow",
    "force",
    "flow_rate",
    "residual",
    "pressure",
    "max_speed",
    "kinetic_energy",
  ];
  const first = [...mainResults.keys()];
  const rank = (item) => {
    if (mainResults.has(nameOf(item))) return first.indexOf(nameOf(item)) - first.length;
    const place = order.indexOf(parseColumn(nameOf(item)).quantity.replace(/.*_temperature$/, "temperature"));
    return place < 0 ? order.length : place;
  };
  const exists = (item) => {
    const { quantity, axis } = parseColumn(nameOf(item));
    if (data.plan.model !== "flow" || data.plan.dimensions !== 2 || !axis || mainResults.has(nameOf(item)))
      return true;
    return (quantity === "moment") === (axis === "z");
  };
  return items.filter(exists).sort((one, other) => rank(one) - rank(other));
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return [...groups];
}

/** Shows where the wall time went, summed over the summaries of runs. */
function timeShares(summaries) {
  const sum = (key) => summaries.reduce((total, summary) => total + (summary[key] ?? 0), 0);
  const parts = [
    ["Setting up", sum("setup_seconds"), "#8b96a5"],
    ["Computing", Math.max(sum("stepping_seconds") - sum("stall_seconds"), 0), palette[0]],
    ["Waiting for output", sum("stall_seconds"), palette[1]],
    ["Writing after the last step", sum("drain_seconds"), "#e3b23c"],
  ];
  const total = parts.reduce((all, [, seconds]) => all + seconds, 0);
  const share = ([title, seconds, colour]) =>
    element("div", { title, style: `width: ${(100 * seconds) / total}%; background: ${colour}` });
  const entry = ([title, seconds, colour]) =>
    element(
      "span",
      {},
      colourKey(colour),
      `${title}: ${formatSeconds(seconds)} (${Math.round((100 * seconds) / total)}%)`,
    );
  return [
    element("div", { className: "shares" }, parts.map(share)),
    element("div", { className: "row" }, parts.map(entry)),
  ];
}

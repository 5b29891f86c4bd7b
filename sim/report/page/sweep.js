// Lays out the report of a sweep, from sweep.csv and the summaries of its runs.
function parseCsv(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"([^"]*(?:""[^"]*)*)"|([^",\r\n]*))(,|\r?\n)/gy)) {
    // The table guards spreadsheets against formulas with an apostrophe.
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).replace(/^'(?=[=+\-\x40])/, ""));
    if (end !== ",") rows.push([]);
  }
  return rows.filter((row) => row.length === rows[0].length);
}

const [titles, ...lines] = parseCsv(data.table);
const places = new Map(titles.map((title, place) => [title, place]));
const keys = titles.slice(1, Math.max(titles.indexOf("status"), 1));
const summaries = new Map(data.runs.map((summary) => [summary.name, summary]));
const runs = lines.map((cells) => {
  const summary = summaries.get(cells[0]) ?? {};
  const listed = cells[keys.length + 1];
  // The table hears of a run only when that has ended.
  const status = listed === "not_run" ? (summary.status ?? listed) : listed;
  return { name: cells[0], values: cells.slice(1, 1 + keys.length), cells, status, message: cells.at(-1), summary };
});
const results = byInterest(
  titles.slice(keys.length + 4, -1).filter((title) => !/\.(mean|standard_error)$/.test(title)),
  (title) => title,
);
const hasMeans = results.some((column) => places.has(`${column}.mean`));
const hasResult = (run) => ["finished", "steady", "unconverged"].includes(run.status);
const endedBeforeAverage = (run) =>
  hasMeans && hasResult(run) && results.every((column) => !run.cells[places.get(`${column}.mean`)]);
const early = new Set(runs.filter(endedBeforeAverage));

/** Returns a run's mean and standard error of a column, or else its last value. */
function resultOf(run, column) {
  const read = (title) => parseFloat(run.cells[places.get(title)]);
  if (!hasMeans || withoutMean.has(column) || early.has(run)) return [read(column), NaN];
  return [read(`${column}.mean`), read(`${column}.standard_error`)];
}

function showStatus() {
  const has = (...statuses) => runs.some((run) => statuses.includes(run.status));
  const status = data.is_running
    ? "running"
    : has("killed")
      ? "killed"
      : runs.every(hasResult)
        ? "finished"
        : "incomplete";
  const tally = groupBy(runs, (run) => run.status).map(([name, all]) => `${all.length} ${name.replace("_", " ")}`);
  const remarks = (className, textsOf) => {
    const list = element("div", {});
    const all = groupBy(
      runs.flatMap((run) => textsOf(run).map((text) => [text, run.name])),
      ([text]) => text,
    );
    const add = ([text, pairs]) => {
      const others = pairs.length > 1 ? ` and ${count(pairs.length - 1, "other")}` : "";
      list.append(element("p", { className }, element("b", {}, `${pairs[0][1]}${others}: `), text));
    };
    return [list, inPortions(all, 5, add)];
  };
  addHeader(
    status,
    element("p", {}, `The sweep varies ${keys.join(" and ")} in ${count(runs.length, "run")}: ${tally.join(", ")}.`),
    remarks("message", (run) => (run.message ? [run.message] : [])),
    remarks("warning", (run) => run.summary.warnings ?? []),
  );
}

/** Places the values of a key along an axis. Values that are not numbers stand at equal distances. */
function axisOf(key) {
  const texts = [...new Set(runs.map((run) => run.values[key]))];
  const values = texts.map(Number);
  const isNumeric = texts.length > 1 && values.every(Number.isFinite);
  const isLogarithmic = isNumeric && Math.min(...values) > 0 && Math.max(...values) >= 30 * Math.min(...values);
  const place = (text) => (isLogarithmic ? Math.log10(text) : isNumeric ? Number(text) : texts.indexOf(text));
  const describe = (x) => (isLogarithmic ? format(10 ** x) : isNumeric ? format(x) : texts[x]);
  const all = texts.map(place).sort((a, b) => a - b);
  const margin = 0.08 * (all.at(-1) - all[0]) || 1;
  const ticks = all
    .filter((_, number) => number % Math.ceil(all.length / 8) === 0)
    .map((v) => ({ v, label: element("span", {}, describe(v)).innerHTML }));
  const options = isNumeric && !isLogarithmic ? {} : { ticker: () => ticks, axisLabelWidth: 80 };
  return { place, describe, options, range: [all[0] - margin, all.at(-1) + margin] };
}

function plotErrorBars({ drawingContext, dygraph, color, points }, rows, line) {
  for (const point of points) {
    const [low, , high] = rows[point.idx][line + 1] ?? [];
    if (high > low) drawErrorBar(drawingContext, dygraph, color, point.canvasx, low, high);
  }
}

/** Plots a body's lift against its drag, joined in the order of the runs. Lift is the side force that varies most. */
function plotPolar(parent, body, curves) {
  const valuesOf = (column) => curves.flatMap(([, members]) => members.map((run) => resultOf(run, column)[0]));
  const spread = (column) => Math.max(...valuesOf(column)) - Math.min(...valuesOf(column));
  const drag = `${body}.coefficient_x`;
  const [lift] = [`${body}.coefficient_y`, `${body}.coefficient_z`].sort((one, other) => spread(other) - spread(one));
  if (!(spread(lift) > 0.05 && spread(drag) > 0)) return;
  const pointOf = (run) => [resultOf(run, drag)[0], resultOf(run, lift)[0]];
  const rows = curves.flatMap(([, members], line) =>
    members.map(pointOf).map(([x, y]) => [x, ...curves.map((_, other) => (other === line ? [y, y, y] : null))]),
  );
  rows.sort((one, other) => one[0] - other[0]);
  const plotter = ({ drawingContext, dygraph, color, seriesIndex }) => {
    drawingContext.strokeStyle = color;
    drawingContext.lineWidth = 1.6;
    drawingContext.beginPath();
    for (const run of curves[seriesIndex][1]) drawingContext.lineTo(...dygraph.toDomCoords(...pointOf(run)));
    drawingContext.stroke();
  };
  addPlot(parent, {
    title: `Polar: ${lift}`,
    names: curves.map(([name]) => name || lift),
    rows,
    xLabel: drag,
    describeX: format,
    options: {
      xRangePad: 16,
      drawPoints: true,
      pointSize: 3,
      strokeWidth: 0,
      plotter: [plotter, Dygraph.Plotters.linePlotter],
    },
  });
}

/** Plots each result against one key, with a line for each combination of the other keys. */
function plotAgainst(parent, key) {
  const axis = axisOf(key);
  const others = (run) =>
    keys.flatMap((name, place) => (place === key ? [] : [`${name} = ${run.values[place]}`])).join(", ");
  const curves = groupBy(runs.filter(hasResult), others);
  const plot = (column, part) => {
    const byPlace = new Map();
    part.forEach(([, members], line) => {
      for (const run of members) {
        const x = axis.place(run.values[key]);
        const [value, error] = resultOf(run, column);
        if (!byPlace.has(x)) byPlace.set(x, [x, ...part.map(() => null)]);
        if (Number.isFinite(value))
          byPlace.get(x)[line + 1] = [value - 2 * (error || 0), value, value + 2 * (error || 0)];
      }
    });
    const rows = [...byPlace.values()].sort((one, other) => one[0] - other[0]);
    addPlot(plots, {
      title: withUnit(column, column),
      names: part.map(([name]) => name || column),
      rows,
      xLabel: keys[key],
      describeX: axis.describe,
      options: {
        axes: { x: axis.options },
        dateWindow: axis.range,
        drawPoints: true,
        pointSize: 3,
        highlightCircleSize: 5,
        connectSeparatedPoints: true,
        plotter: [(event) => plotErrorBars(event, rows, event.seriesIndex), Dygraph.Plotters.linePlotter],
      },
    });
  };
  const parts = Array.from({ length: Math.ceil(curves.length / palette.length) }, (_, part) =>
    curves.slice(part * palette.length, (part + 1) * palette.length),
  );
  const plots = element("div", { className: "plots" });
  parent.replaceChildren(plots);
  const body = results.map(parseColumn).find(({ quantity }) => quantity === "coefficient")?.owner;
  if (body !== undefined) for (const part of parts) plotPolar(plots, body, part);
  const all = results.flatMap((column) => parts.map((part) => [column, part]));
  parent.append(inPortions(all, 8, ([column, part]) => plot(column, part)));
}

function showResults() {
  const parent = element("div", {});
  const counts = keys.map((_, key) => new Set(runs.map((run) => run.values[key])).size);
  const choice = element(
    "select",
    {},
    keys.map((name) => element("option", {}, name)),
  );
  choice.selectedIndex = counts.indexOf(Math.max(...counts));
  choice.onchange = () => plotAgainst(parent, choice.selectedIndex);
  const kind = hasMeans
    ? "These are means. Each error bar reaches two standard errors to either side."
    : "These are the values at the last step. If they fluctuate, add [average] to the case to get means.";
  const gaps = !runs.every(hasResult) && " Runs that did not reach their end are left out.";
  addSection(
    "results",
    "Results",
    note(kind, early.size > 0 && " Runs that ended before average.start show their last values.", gaps),
    keys.length > 1 && element("label", {}, "Against ", choice),
    parent,
  );
  choice.onchange();
}

function showRuns() {
  const shown = results.slice(0, 3);
  const cells = (run) => [
    run.summary.has_report ? element("a", { href: relativeUrl(`${run.name}/report.html`) }, run.name) : run.name,
    ...run.values,
    badge(run.status),
    ...shown.map((column) => formatMean(...resultOf(run, column))),
  ];
  const heads = ["Run", ...keys, "Status", ...shown.map((column) => withUnit(column, column))];
  addSection(
    "runs",
    "Runs",
    note("sweep.csv has all columns.", hasMeans && " Each mean is given with one standard error."),
    table(heads, runs, 30, cells),
  );
}

showStatus();
if (runs.some(hasResult)) showResults();
showRuns();
if (data.runs.some((summary) => "stepping_seconds" in summary)) {
  addSection(
    "time",
    "Where the time went",
    note("These are sums over the runs, which share the machine."),
    timeShares(data.runs),
  );
}
if (data.case) addSection("case", "Case", caseFile(`The case of ${data.runs[0].name}`));

// Lays out the report of one run.
const { monitor, plan } = data;
const run = { ...plan, ...data.summary };
const numbers = (text) => (text ? text.split(" ").map(Number) : []);
const times = numbers(monitor.times);
const means = new Map(Object.entries(run.means ?? {}));
const columns = byInterest(monitor.columns, (column) => column.name);
for (const column of columns)
  column.average = withoutMean.has(column.name) ? undefined : (column.average ?? means.get(column.name));

/** The components of a vector share a plot. So do all pressures, all flow rates, all heat flows and all temperatures. */
function groupOf({ name }) {
  const { owner, quantity, axis } = parseColumn(name);
  if (["heat", "flow"].includes(plan.model) && quantity.endsWith("temperature")) return "temperature";
  if (plan.model === "flow" && ["pressure", "flow_rate", "heat_flow"].includes(quantity)) return quantity;
  return axis ? (owner && owner + ".") + quantity : name;
}
const groups = groupBy(columns, groupOf).flatMap(([title, members]) => {
  const parts = Math.ceil(members.length / palette.length);
  const size = Math.ceil(members.length / parts);
  return Array.from({ length: parts }, (_, part) => [title, members.slice(part * size, (part + 1) * size)]);
});

function showStatus() {
  const [step, time] = "steps" in run ? [run.steps, run.time] : [monitor.last_step, monitor.last_time];
  const explanations = {
    running: "The run was still going when this page was written. Run slipstream report again to bring it up to date.",
    killed:
      "The run left no summary, and nothing holds its folder. It was killed, unless it is going on another machine.",
    unconverged: "The run reached its end before it became steady.",
  };
  const planned = step < run.last_step ? ` of ${run.last_step.toLocaleString("en")}` : "";
  addHeader(
    run.status,
    element(
      "p",
      {},
      `It reached t = ${format(time, 6)} s, at step ${step.toLocaleString("en")}${planned}. `,
      explanations[run.status],
    ),
    data.has_view &&
      note("To see the fields, run ", element("code", {}, "paraview --script=view.py"), " in this folder."),
    Boolean(run.message) && element("p", { className: "message" }, run.message),
    (run.warnings ?? []).map((warning) => element("p", { className: "warning" }, warning)),
  );
}

/** Draws a mean as a bar from zero with its error bar. The members of a group have the same scale. */
function gauge({ average }, members) {
  if (!Number.isFinite(average?.mean)) return "";
  const reach = ({ mean, standard_error }) => [mean - 2 * standard_error, mean + 2 * standard_error];
  const ends = [0, ...members.flatMap((member) => (member.average ? reach(member.average) : []))];
  const low = Math.min(...ends);
  const percent = (length) => (100 * length) / (Math.max(...ends) - low || 1);
  const span = (className, [from, to]) =>
    element("div", {
      className,
      style: `left: ${percent(Math.min(from, to) - low)}%; width: ${percent(Math.abs(to - from))}%`,
    });
  return element(
    "div",
    { className: "gauge" },
    span("bar", [0, average.mean]),
    span("zero", [0, 0]),
    span("whisker", reach(average)),
  );
}

function showValues() {
  const rows = groups.flatMap(([, members]) => members.map((column) => ({ column, members })));
  const averaged = rows.filter(({ column }) => column.average);
  if (averaged.length === 0) {
    const advice =
      "average_start" in plan
        ? "The average has not started."
        : "For means with error bars, add [average] to the case.";
    const cells = ({ column }) => [column.name, format(column.last, 6), unitOf(column.name)];
    addSection("values", "Last values", note(advice), table(["Column", "Value", "Unit"], rows, 12, cells));
    return;
  }
  const start =
    "average_start" in plan ? `from t = ${format(plan.average_start * plan.time_step)} s on` : "over the average";
  const cells = ({ column, members }) => [
    column.name,
    element("b", {}, formatMean(column.average?.mean ?? column.last, column.average?.standard_error)),
    unitOf(column.name),
    gauge(column, members),
    format(column.average?.standard_deviation, 3),
    format(column.last),
  ];
  const trust =
    run.status === "diverged"
      ? "The run diverged, so do not use them."
      : "The true mean lies within two standard errors about 19 times in 20.";
  addSection(
    "values",
    "Means",
    note(`These are the means ${start}. ${trust}`),
    table(
      ["Column", "Mean \u00b1 standard error", "Unit", "With two standard errors", "Standard deviation", "Last value"],
      rows.filter(({ column }) => column.average || withoutMean.has(column.name)),
      12,
      cells,
    ),
  );
}

function showPlayer(section, { name, frames, last_picture }) {
  const last = frames.length - 1;
  const image = element("img", { alt: name });
  const slider = element("input", { type: "range", max: last, value: last, ariaLabel: "Frame", oninput: show });
  const button = element("button", { onclick: () => setPlaying(!isPlaying) }, "Play");
  const caption = element("output", {});
  const problem = note("The other pictures are missing. Keep this page in its output folder to play them.");
  let isPlaying = false;
  let timer;

  function show() {
    const number = slider.valueAsNumber;
    caption.textContent = `t = ${format(frames[number].time, 6)} s, frame ${number + 1} of ${last + 1}`;
    image.src =
      number === last && last_picture ? `data:image/png;base64,${last_picture}` : relativeUrl(frames[number].name);
  }
  function advance() {
    slider.value = (slider.valueAsNumber + 1) % (last + 1);
    show();
  }
  function setPlaying(value) {
    isPlaying = value;
    button.textContent = value ? "Pause" : "Play";
    clearTimeout(timer);
    if (value) advance();
  }
  // The next frame waits for this one, so that a slow disk slows the film but does not blank it.
  image.onload = () => {
    clearTimeout(timer);
    if (isPlaying) timer = setTimeout(advance, last < 50 ? 100 : 40);
  };
  image.onerror = () => {
    problem.hidden = false;
    setPlaying(false);
  };
  problem.hidden = true;
  button.disabled = last === 0;
  show();
  const controls = element("div", { className: "row" }, button, slider, caption);
  section.append(element("figure", { className: "player" }, element("h3", {}, name), image, controls, problem));
}

function rangeOf(rows) {
  const ends = rows.flatMap((row) => row.slice(1).flat()).filter(Number.isFinite);
  return [ends.reduce((a, b) => Math.min(a, b), Infinity), ends.reduce((a, b) => Math.max(a, b), -Infinity)];
}

/** A sudden start gives peaks that would flatten all the rest. Returns a range without them, if there are any. */
function rangeAfterStart(rows) {
  const [min, max] = rangeOf(rows);
  const [low, high] = rangeOf(rows.slice(Math.ceil(rows.length / 10)));
  const margin = Math.max(high - low, Math.abs(low), Math.abs(high)) / 4;
  const range = [Math.max(min, low - margin), Math.min(max, high + margin)];
  return margin > 0 && range[1] - range[0] < (max - min) / 3 ? range : null;
}

/** Shades the time of the average, and draws each mean across it. */
function drawAverage(context, area, graph, members) {
  if (!members.some((column) => column.average) || !("average_start" in plan)) return;
  const left = Math.max(graph.toDomXCoord(plan.average_start * plan.time_step), area.x);
  const right = area.x + area.w;
  if (left >= right) return;
  context.save();
  context.fillStyle = "#f0f3f7";
  context.fillRect(left, area.y, right - left, area.h);
  context.setLineDash([5, 4]);
  members.forEach(({ average }, line) => {
    if (!Number.isFinite(average?.mean)) return;
    context.strokeStyle = colourOf(line);
    context.beginPath();
    context.moveTo(left, graph.toDomYCoord(average.mean));
    context.lineTo(right, graph.toDomYCoord(average.mean));
    context.stroke();
  });
  context.restore();
}

function plotGroup(parent, [title, members]) {
  const logscale = title === "residual";
  const lines = members.map(({ values, min = values, max = values }) => [min, values, max].map(numbers));
  const point = (line, row) =>
    Number.isFinite(line[1][row]) && (!logscale || line[0][row] > 0) ? line.map((list) => list[row]) : null;
  const rows = times.map((time, row) => [time, ...lines.map((line) => point(line, row))]);
  const valueRange = logscale ? null : rangeAfterStart(rows);
  const graph = addPlot(parent, {
    title: withUnit(title, members[0].name),
    names: members.map((column) => column.name),
    rows,
    xLabel: "time (s)",
    describeX: (time) => `t = ${format(time, 6)} s`,
    options: {
      logscale,
      valueRange,
      drawPoints: rows.length < 30,
      pointSize: 2.5,
      underlayCallback: (context, area, self) => drawAverage(context, area, self, members),
    },
  });
  if (!valueRange) return;
  const onchange = ({ target }) => graph.updateOptions({ valueRange: target.checked ? [null, null] : valueRange });
  const box = element("input", { type: "checkbox", onchange });
  parent.lastChild
    .querySelector(".axis")
    .append(element("label", { style: "float: right" }, box, "Show the peak at the start"));
}

function showMonitor() {
  const merged =
    monitor.rows_per_point > 1 &&
    ` Each point is the mean of ${monitor.rows_per_point} rows, and the band covers their range.`;
  const averaged =
    columns.some((column) => column.average) && " The time of the average is shaded, and the means are dashed.";
  const plots = element("div", { className: "plots" });
  const text = note(
    `monitor.csv has ${count(monitor.rows, "row")}.`,
    merged,
    averaged,
    " Drag to zoom, and double-click to go back.",
  );
  addSection("monitor", "Monitor", text, plots).append(inPortions(groups, 10, (group) => plotGroup(plots, group)));
}

function showTime() {
  addSection(
    "time",
    "Where the time went",
    timeShares([run]),
    facts([
      ["Speed", `${format(run.mcells_per_second, 3)} Mcell/s`],
      [
        "Devices",
        groupBy(run.devices ?? [], String)
          .map(([name, all]) => (all.length > 1 ? `${all.length} \u00d7 ${name}` : name))
          .join(", "),
      ],
      ["Split", `${count(run.partitions ?? 1, "partition")}, ${count(run.ranks ?? 1, "rank")}`],
      ["Written", `${count(run.frames_written, "frame")}, ${format(run.bytes_written / 1e6, 3)} MB`],
      ["Skipped", run.frames_skipped && count(run.frames_skipped, "frame")],
      ["Counted from", run.resumed_from && `step ${run.resumed_from}, where the run was resumed`],
    ]),
  );
}

function showCase() {
  addSection(
    "case",
    "Case",
    facts([
      ["Model", run.model && `${run.model}, ${run.dimensions}D`],
      ["Grid", run.grid?.join(" \u00d7 ")],
      ["Cells", run.cells && run.cells.toLocaleString("en") + (run.levels > 1 ? ` on ${run.levels} levels` : "")],
      ["Spacing", run.spacing && `${format(run.spacing)} m`],
      ["Time step", run.time_step && `${format(run.time_step)} s`],
      ["Slipstream", run.version],
    ]),
    caseFile("The case as it was run"),
  );
}

showStatus();
if (monitor.rows > 0) showValues();
if (data.pictures.length > 0) {
  const section = addSection("pictures", "Pictures");
  for (const stream of data.pictures) showPlayer(section, stream);
}
if (monitor.rows > 0) showMonitor();
if ("stepping_seconds" in run) showTime();
showCase();

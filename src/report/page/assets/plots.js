// Plots of the clips' columns against time, under the player's cursor.

const LEDGER = "energy.*";
const LEDGER_PARTS = [
  ["kinetic", "#2a6bc5", 1],
  ["potential", "#1f9468", 1],
  ["dissipated", "#d9730d", 1],
  ["work", "#b0479b", -1],
];
const QUANTILE = /\.q(05|50|95)$/;

function plottableColumns(clips) {
  const names = new Set(clips.flatMap((clip) => [...clip.columns.keys()]));
  names.delete("predicted");
  return [...new Set([...names].map((name) => name.replace(QUANTILE, "")))];
}

// The positions and angles that vary the most, among those that the most clips have.
function firstColumns(names, clips, unitOf, most) {
  const score = (name) => {
    const lists = clips.map((clip) => clip.column(name)).filter((values) => values);
    const values = lists[0]?.filter(Number.isFinite) ?? [];
    const spread =
      values.reduce((a, b) => Math.max(a, b), -1e30) -
      values.reduce((a, b) => Math.min(a, b), 1e30);
    const isPose = ["m", "rad"].includes(unitOf(name));
    return spread > 1e-9
      ? 4 * isPose + 2 * (lists.length === clips.length) + spread / (1 + spread)
      : 0;
  };
  const ranked = names
    .slice(0, 200)
    .map((name) => [name, score(name)])
    .sort((a, b) => b[1] - a[1]);
  const chosen = ranked
    .filter(([, own], k) => own > 0 || k === 0)
    .slice(0, most)
    .map(([name]) => name);
  return names.filter((name) => chosen.includes(name));
}

// An angle means the same a turn later, and a quaternion the same as its negative. So each is
// drawn in the form that lies nearest to the leading clip's; an angle, at its start.
function alignedColumn(clip, leader, name) {
  const values = clip.column(name) ?? clip.column(`${name}.q50`);
  if (!values || clip === leader || !leader.columns.has(name)) return values;
  const times = Array.from(clip.time, (time) => clip.start + time);
  if (name.endsWith(".angle")) {
    const others = leader.column(name);
    let last = NaN;
    return values.map((value, row) => {
      const near = Number.isNaN(last) ? leader.valueAt(others, times[row]) : last;
      const own = value + 2 * Math.PI * (Math.round((near - value) / (2 * Math.PI)) || 0);
      return Number.isNaN(own) ? own : (last = own);
    });
  }
  if (!/\.q[wxyz]$/.test(name)) return values;
  const parts = [..."wxyz"].map((axis) =>
    [clip, leader].map((own) => own.column(name.slice(0, -1) + axis)),
  );
  if (parts.flat().includes(undefined)) return values;
  return values.map((value, row) => {
    const { nearest } = leader.instant(times[row]);
    return parts.reduce((sum, [own, other]) => sum + own[row] * other[nearest], 0) < 0
      ? -value
      : value;
  });
}

function timeSeries(clip, y, more) {
  return { clip, x: clip.time, shift: clip.start, y, colour: clip.layer.colour, ...more };
}

function columnSeries(clips, name, differences) {
  const leader = clips[0];
  const series = clips
    .flatMap((clip) => {
      const [y, low, high] = [
        alignedColumn(clip, leader, name),
        clip.column(`${name}.q05`),
        clip.column(`${name}.q95`),
      ];
      const kind =
        clip.layer.ghost && clip.rows <= 130 && !clip.columns.has("predicted") ? "dots" : "line";
      return [
        low && high && timeSeries(clip, low, { kind: "band", high }),
        y && timeSeries(clip, y, { kind, isUnder: clip !== leader }),
      ];
    })
    .filter((own) => own);
  const base = series.findLast((own) => own.clip !== leader && own.kind !== "band");
  if (!differences || !base) return series;
  const less = (own, values) =>
    values?.map((y, row) => y - base.clip.valueAt(base.y, own.shift + own.x[row]));
  return series
    .filter((own) => own.clip !== base.clip)
    .map((own) => ({ ...own, y: less(own, own.y), high: less(own, own.high) }));
}

// Kinetic + potential + dissipated - work is constant.
function ledgerSeries(clips) {
  const clip = clips.find((own) => own.columns.has("energy.kinetic"));
  if (!clip) return [];
  const total = new Float64Array(clip.rows);
  const series = LEDGER_PARTS.flatMap(([label, colour, sign]) => {
    const y = clip.column(`energy.${label}`);
    y?.forEach((value, row) => (total[row] += sign * value));
    return y?.some((value) => value) ? [timeSeries(clip, y, { label, colour })] : [];
  });
  return [...series, timeSeries(clip, total, { label: "sum", colour: "#39414f", dashed: true })];
}

class Plot {
  constructor(panel, name) {
    this.panel = panel;
    this.chart = new Chart(140);
    this.values = html("span", { class: "row values" });
    const option = (value) => {
      const unit = panel.unitOf(value);
      return html(
        "option",
        { value, selected: value === name },
        value === LEDGER ? "energy" : value,
        unit && ` (${unit})`,
      );
    };
    this.choice = html(
      "select",
      { "aria-label": "Column", change: () => this.draw() },
      panel.names.map(option),
    );
    const remove = html(
      "button",
      { class: "quiet", "aria-label": "Remove this plot", click: () => panel.remove(this) },
      "×",
    );
    this.element = html(
      "figure",
      { class: "plot" },
      html("div", { class: "plot-head" }, this.choice, this.values, remove),
      this.chart.holder,
    );
    const scrub = (event) => {
      if (!(event.buttons & 1)) return;
      panel.player.pause();
      panel.player.seek(
        this.chart.fromX(event.clientX - this.chart.element.getBoundingClientRect().left),
      );
    };
    fill(this.chart.element, { pointerdown: scrub, pointermove: scrub }, []);
  }

  draw() {
    const { player, differences } = this.panel;
    const clips = player.clips.filter((clip) => clip.layer.shown);
    const name = this.choice.value;
    const series = name === LEDGER ? ledgerSeries(clips) : columnSeries(clips, name, differences);
    this.chart.show({
      title: `${this.choice.selectedOptions[0].text} against time`,
      series,
      xRange: [player.start, player.end],
      observed: clips[0]?.predictedFrom(),
    });
    this.readings = series
      .filter((own) => own.kind !== "band")
      .map((own) => [own, document.createTextNode("")]);
    this.values.replaceChildren(
      ...this.readings.map(([own, text]) => legend(own.colour, own.label ?? text)),
    );
    this.seek(player.time);
  }

  seek(time) {
    this.chart.moveCursor(time);
    for (const [own, text] of this.readings)
      text.data = formatNumber(own.clip.valueAt(own.y, time));
  }
}

class PlotPanel {
  constructor(player, data) {
    this.player = player;
    this.unitOf = data.unitOf;
    this.plots = [];
    this.differences = false;
    const columns = plottableColumns(data.clips);
    const hasLedger = columns.includes("energy.kinetic");
    this.names = hasLedger ? [LEDGER, ...columns] : columns;
    this.list = html("div", { class: "plots" });
    const addAnother = () => {
      this.add(
        this.names.find((name) => this.plots.every((plot) => plot.choice.value !== name)) ??
          this.names[0],
      );
      this.plots.at(-1).choice.focus();
    };
    const showDifferences = (on) => {
      this.differences = on;
      this.draw();
    };
    this.adder = html("button", { click: addAnother, hidden: !this.names.length }, "Add a plot");
    this.element = html(
      "div",
      {},
      this.list,
      html(
        "div",
        { class: "row", style: "margin-top: 8px" },
        this.adder,
        data.layers.length > 1 && checkbox("Plot the residual", false, showDifferences),
      ),
    );
    const states = columns.filter((name) => !name.startsWith("energy."));
    for (const name of firstColumns(states, player.clips, this.unitOf, hasLedger ? 2 : 3))
      this.add(name);
    if (hasLedger) this.add(LEDGER);
  }

  add(name) {
    const plot = new Plot(this, name);
    this.plots.push(plot);
    this.list.append(plot.element);
    plot.draw();
  }

  remove(plot) {
    this.plots = this.plots.filter((other) => other !== plot);
    plot.element.remove();
    this.adder.focus();
  }

  draw() {
    for (const plot of this.plots) plot.draw();
  }

  seek(time) {
    for (const plot of this.plots) plot.seek(time);
  }
}

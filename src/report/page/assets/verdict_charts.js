// The charts of a fit's report.

function chartFigure(title, content, height = 200) {
  const legends = content.series
    .filter((own) => own.label)
    .map((own) => legend(own.colour, own.label));
  return html(
    "figure",
    {},
    html(
      "figcaption",
      { class: "row" },
      html("h3", {}, title),
      html("span", { class: "row" }, legends),
    ),
    new Chart(height).show({ title, ...content }).holder,
  );
}

function observedText({ observe }) {
  return observe > 0
    ? `sees the first ${formatNumber(observe)} s and then runs open loop`
    : "runs open loop from the scene's own start";
}

// An error that fell thirtyfold needs a logarithmic scale.
function horizonSection({ trial }) {
  const figures = errorKinds(trial).map(({ name, index, factor, unit }) => {
    const [before, after] = [trial.before[index], trial.after[index]];
    const x = after.curve.map((_, bin) => (trial.reach * (bin + 0.5)) / after.curve.length);
    const curve = (own, label, colour) => ({
      x,
      y: own.curve.map((y) => (y === null ? NaN : y * factor)),
      label,
      colour,
    });
    const log = before.mean > 30 * after.mean && after.mean > 0;
    return chartFigure(
      `${name} error (${unit})`,
      {
        series: [curve(before, "before", BEFORE_COLOUR), curve(after, "after", SOLID_COLOUR)],
        xLabel: "time ahead (s)",
        xRange: [0, trial.reach],
        yRange: log ? [] : [0],
        log,
      },
      220,
    );
  });
  const caption = trial.heldOut
    ? `Mean error on ${count(trial.heldOut, "run", "runs")} that the fit had not yet seen. Each prediction ${observedText(trial)}. The command's own summary chooses what to observe run by run, so its figures differ.`
    : `No run could be held out, so this is the error on the fit's own data. Each prediction ${observedText(trial)}.`;
  return (
    figures.length > 0 &&
    section(
      trial.heldOut ? "Held-out error" : "Open-loop error",
      caption,
      html("div", { class: "charts wide" }, figures),
    )
  );
}

function rankingFigure(episodes, { name, index, factor, unit }) {
  const y = episodes
    .filter(({ errors }) => errors[index] !== null)
    .map(({ errors }) => errors[index] * factor)
    .sort((a, b) => b - a);
  const series = [
    { x: y.map((_, k) => k + 1), y, colour: SOLID_COLOUR, kind: y.length < 30 ? "bars" : "line" },
  ];
  return chartFigure(
    `${name} error (${unit})`,
    {
      series,
      xLabel: "trajectories, worst first",
      counts: true,
      xRange: [0, y.length + 1],
      yRange: [0],
    },
    230,
  );
}

function lossSection({ history }) {
  const losses = history.losses.filter(([, loss]) => loss !== null);
  const x = losses.map(([iteration]) => iteration);
  const line = (y, own = x) => [{ x: own, y, colour: SOLID_COLOUR }];
  return (
    losses.length > 0 &&
    section(
      "Loss",
      "The fit starts on short windows of the data and then merges them, so the loss rises again where the model cannot follow long ones.",
      html(
        "div",
        { class: "charts" },
        chartFigure("Typical residual, relative to the first", {
          series: line(losses.map(([, loss]) => Math.exp(loss - losses[0][1]))),
          xLabel: "iteration",
          counts: true,
          log: true,
        }),
        chartFigure("Length of a window (s)", {
          series: line(losses.map(([, , window]) => window)),
          xLabel: "iteration",
          counts: true,
          yRange: [0],
        }),
        history.search.length > 1 &&
          chartFigure("Last search: relative open-loop error", {
            series: line(
              history.search,
              history.search.map((_, k) => k + 1),
            ),
            xLabel: "round",
            counts: true,
          }),
      ),
    )
  );
}

function histogramFigure({ name, counts }, binsToADeviation) {
  const total = counts.reduce((sum, own) => sum + own, 0);
  const x = counts.map((_, bin) => (bin - (counts.length - 1) / 2) / binsToADeviation);
  const normal = x.map(
    (z) => (100 * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI) / binsToADeviation,
  );
  return chartFigure(
    `${name} (%)`,
    {
      series: [
        { x, y: counts.map((own) => (100 * own) / total), kind: "bars", colour: "#8db3e6" },
        { x, y: normal, colour: "#39414f", label: "normal" },
      ],
      xLabel: "residual, in deviations",
      xRange: [1.05 * x[0], -1.05 * x[0]],
      yRange: [0],
    },
    180,
  );
}

function residualSection({ fit, history }) {
  const rows = Object.entries(fit.noise).map(([name, { deviation, unit }]) => [
    name,
    html("td", {}, withUnit(deviation, unit)),
  ]);
  return section(
    "Residuals",
    "Model less measurement, within the fit's windows. Heavy tails, which the outer bars collect, are outliers or physics that the model misses.",
    html(
      "div",
      { class: "charts" },
      history.histograms.map((own) => histogramFigure(own, history.binsToADeviation)),
      html("div", { class: "short" }, table(["Column", "Standard deviation"], rows)),
    ),
  );
}

function energySection({ energies }) {
  const figures = energies.map(({ name, along, alongUnit, unit, x, before, after }) =>
    chartFigure(`${name} (${unit})`, {
      series: before
        ? [
            { x, y: before, colour: BEFORE_COLOUR, label: "before" },
            { x, y: after, colour: SOLID_COLOUR, label: "after" },
          ]
        : [{ x, y: after, colour: SOLID_COLOUR }],
      xLabel: alongUnit ? `${along} (${alongUnit})` : along,
    }),
  );
  const caption = [
    energies.some(({ before }) => !before) &&
      "A network's energy is shown over the range of one coordinate, with the others at their middles.",
    energies.some(({ before }) => before) &&
      "A material's energy is shown under even strains that keep its volume.",
  ];
  return (
    figures.length > 0 &&
    section(
      "Learned energies",
      caption.filter((text) => text).join(" "),
      html("div", { class: "charts" }, figures),
    )
  );
}

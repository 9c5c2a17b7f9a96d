// The head of a fit's report: what was found, and whether to trust it.

const BEFORE_COLOUR = "#98a1b0";

function section(title, caption, ...content) {
  return html(
    "section",
    {},
    html("h2", {}, title),
    caption && html("p", { class: "caption" }, caption),
    content,
  );
}

function table(headings, rows, attributes = {}) {
  const heading = (own) => (own instanceof Node ? own : html("th", { scope: "col" }, own));
  return html(
    "div",
    { class: "scroll", tabindex: 0 },
    html(
      "table",
      attributes,
      html("thead", {}, html("tr", {}, headings.map(heading))),
      html(
        "tbody",
        {},
        rows.map(([name, ...cells]) => html("tr", {}, html("th", { scope: "row" }, name), cells)),
      ),
    ),
  );
}

// The kinds of error that were measured, each in a unit that suits its size. Speeds and rates
// count only where there is no pose.
function errorKinds({ before, after }) {
  const kinds = [
    ["Position", "m"],
    ["Angle", "°"],
    ["Velocity", "m/s"],
    ["Rate", "rad/s"],
  ]
    .map(([name, unit], index) => {
      const mean = after[index].mean ?? before[index].mean;
      const isSmall = unit === "m" && mean < 0.1;
      return {
        name,
        index,
        mean,
        unit: isSmall ? "mm" : unit,
        factor: isSmall ? 1000 : unit === "°" ? 180 / Math.PI : 1,
      };
    })
    .filter(({ mean }) => mean !== null);
  const poses = kinds.filter(({ index }) => index < 2);
  return poses.length ? poses : kinds;
}

function errorText(value, { factor, unit }) {
  return value === null ? "–" : withUnit(value * factor, unit);
}

function tile(title, value, remark, tone) {
  return html(
    "div",
    { class: "tile" },
    html("dt", {}, title),
    html("dd", { class: tone }, value, html("small", {}, remark)),
  );
}

function summary({ fit, names, trial }) {
  const open = names.filter((name) => !fit.parameters[name].determined).length;
  const networks = Object.values(fit.networks);
  const weights = networks.reduce((sum, own) => sum + (own.active ? own.weights : 0), 0);
  return [
    html(
      "dl",
      { class: "tiles" },
      names.length > 0 &&
        tile(
          "Parameters determined",
          `${names.length - open} of ${names.length}`,
          open ? "the reasons are below" : "with 95% intervals",
          open ? "warning" : "good",
        ),
      networks.length > 0 &&
        tile(
          "Networks in use",
          `${networks.filter((own) => own.active).length} of ${networks.length}`,
          count(weights, "weight", "weights"),
        ),
      fit.contact &&
        tile(
          "Contact law",
          fit.contact.learned ? "learned" : "plain",
          fit.contact.forecasts
            ? `the learned one had ${Math.round(100 * fit.contact.error_ratio)}% of the plain one's held-out error`
            : "learning one needs five trajectories, and time",
        ),
      errorKinds(trial).map((kind) =>
        tile(
          `${kind.name} error, ${trial.heldOut ? "held out" : "open loop"}`,
          errorText(trial.after[kind.index].mean, kind),
          `${errorText(trial.before[kind.index].mean, kind)} before the fit`,
        ),
      ),
      fit.cut_short
        ? tile(
            "The fit",
            "was cut short",
            "by the time limit: these are the best values so far",
            "warning",
          )
        : fit.within_noise
          ? tile("Whole trajectories", "within noise", "the model explains the data", "good")
          : tile(
              "Whole trajectories",
              "beyond noise",
              "the model misses something, so its constants are effective ones",
              "warning",
            ),
    ),
    trial.failures.map((text) => html("p", { class: "note" }, text)),
  ];
}

// With enough digits to show the interval's width to two.
function parameterRow(name, { value, interval, unit, guess, determined, reason }) {
  const decade = (x) => Math.floor(Math.log10(Math.abs(x)));
  const digits = determined
    ? clamp(2 + decade(value) - decade(interval[1] - interval[0]) || 4, 3, 9)
    : 4;
  const ends = interval?.map((end, side) =>
    end === null ? ["−∞", "∞"][side] : formatNumber(end, digits),
  );
  return [
    name,
    html(
      "td",
      { class: determined ? "strong" : "faint" },
      withUnit(value, unit.replace(/\^2/g, "²").replace(/\^3/g, "³"), digits),
    ),
    determined
      ? html("td", {}, ends.join(" to "))
      : html("td", { class: "warning" }, html("strong", {}, "Undetermined: "), reason),
    html(
      "td",
      { class: "faint optional" },
      formatNumber(guess, 4)
        .replace(/(\.\d*?)0+$/, "$1")
        .replace(/\.$/, ""),
    ),
  ];
}

function correlationTable(names, correlations) {
  const cell = (value) => {
    const hue = value < 0 ? "217 115 13" : "42 107 197";
    return html(
      "td",
      { style: `background: rgb(${hue} / ${0.04 + 0.62 * value * value})` },
      value
        .toFixed(2)
        .replace(/^-0\.00$/, "0.00")
        .replace("-", "−"),
    );
  };
  const rows = correlations.map((row, k) => [
    `${k + 1}  ${names[k]}`,
    row.slice(0, k).map((value) => cell(value ?? 0)),
  ]);
  return table(["", ...correlations.slice(1).map((_, k) => `${k + 1}`)], rows, {
    class: "matrix",
    "aria-label": "Correlations",
  });
}

function parameterSection({ fit, names, history: { correlations } }) {
  const headings = [
    "Parameter",
    "Value",
    "95% interval",
    html("th", { scope: "col", class: "optional" }, "Guess"),
  ];
  const which =
    correlations.length < names.length ? ` These are the first ${correlations.length}.` : "";
  return (
    names.length > 0 &&
    html(
      "section",
      { class: "pair" },
      html(
        "div",
        {},
        html("h2", {}, "Parameters"),
        table(
          headings,
          names.map((name) => parameterRow(name, fit.parameters[name])),
        ),
      ),
      correlations.length > 1 &&
        html(
          "div",
          {},
          html("h2", {}, "Correlations"),
          html("p", { class: "caption" }, `Near ±1, the data can hardly tell two apart.${which}`),
          correlationTable(names, correlations),
        ),
    )
  );
}

function worstSection({ trial }, player) {
  const kinds = errorKinds(trial);
  const badness = ({ errors }) =>
    kinds.reduce((sum, kind) => sum + (errors[kind.index] ?? 0) / kind.mean, 0);
  const ranked = [...trial.episodes].sort((a, b) => badness(b) - badness(a));
  const show = (label) => () => {
    player.select(player.labels.indexOf(label));
    player.element.scrollIntoView({ block: "nearest" });
    player.button.focus();
  };
  const cells = (errors) =>
    kinds.map((kind) => html("td", {}, errorText(errors[kind.index], kind)));
  const row = ({ label, errors }, remark) => [
    [
      player.labels.includes(label)
        ? html("button", { class: "link", click: show(label) }, label)
        : label,
      remark,
    ],
    cells(errors),
  ];
  const rows = ranked.slice(0, 6).map((episode) => row(episode));
  if (ranked.length > 12) rows.push(row(ranked[ranked.length >> 1], ", the median"));
  return (
    ranked.length > 1 &&
    section(
      "Worst trajectories",
      "By the mean error of the predictions above. Choose one to play it.",
      html(
        "div",
        { class: "charts" },
        table(["Trajectory", ...kinds.map(({ name }) => `${name} error`)], rows),
        kinds.map((kind) => rankingFigure(trial.episodes, kind)),
      ),
    )
  );
}

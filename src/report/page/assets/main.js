// Puts the page together. The last line of the page calls this, once the data have been read.

function heading(title, subtitle) {
  document.title = `${title} · visviva`;
  return html("header", {}, html("h1", {}, title), html("p", {}, subtitle));
}

function viewPage(data, player, notes) {
  const names = data.layers.map(({ name, ghost }) =>
    ghost && player.stage ? `${name} (ghost)` : name,
  );
  return [heading(data.scene, names.join("  ·  ")), notes, player.element];
}

function reportPage(data, player, notes) {
  const { verdict } = data;
  const { fit, trial } = verdict;
  const extent = `${count(fit.rows, "row", "rows")} in ${count(fit.trajectories, "trajectory", "trajectories")}`;
  const sample =
    trial.count < trial.total
      ? ` These are ${trial.count} of ${count(trial.total, "run", "runs")}.`
      : "";
  document.body.className = "report";
  return [
    heading(
      `Fit of ${data.scene}`,
      `${extent} of ${verdict.files.join(", ")}, fitted in ${formatNumber(fit.seconds, 2)} s`,
    ),
    summary(verdict),
    parameterSection(verdict),
    horizonSection(verdict),
    section(
      "Prediction over measurement",
      `The fitted scene ${observedText(trial)}.${sample}`,
      notes,
      player.element,
    ),
    worstSection(verdict, player),
    energySection(verdict),
    residualSection(verdict),
    lossSection(verdict),
  ];
}

function main() {
  const data = loadData();
  const notes = data.notes.map((text) => html("p", { class: "note" }, text));
  const content = (data.verdict ? reportPage : viewPage)(data, new Player(data), notes);
  document.body.append(html("main", {}, content));
}

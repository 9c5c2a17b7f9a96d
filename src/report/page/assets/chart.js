// A chart in SVG that is drawn again whenever its width changes.
//
// A series has `x`, `y`, a `colour`, and a `kind`: "line" (the default), "dots", "bars", or "band",
// which lies between `y` and `high`. Its `shift` is added to every x, and one that `isUnder` is
// broad and pale, beneath the others.

function roundTicks(low, high, most) {
  const rough = (high - low) / most;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= rough * (1 - 1e-9));
  const first = Math.ceil(low / step - 1e-6);
  const total = clamp(Math.floor(high / step + 1e-6) - first + 1, 0, 2 * most + 2);
  const decimals = clamp(-Math.floor(Math.log10(step) + 1e-9), 0, 20);
  const largest = Math.max(-low, high);
  const digits = clamp(Math.floor(Math.log10(largest)) - Math.floor(Math.log10(step)), 0, 12);
  return Array.from({ length: total }, (_, k) => {
    const value = (first + k) * step;
    const isPlain = largest >= 1e-3 && (largest < 1e6 || digits > 4);
    const text =
      value === 0 ? "0" : isPlain ? value.toFixed(decimals) : value.toExponential(digits);
    return { value, text: text.replace(/-/g, "−") };
  });
}

function logTicks(low, high, most) {
  const factors = high - low > 2.5 ? [1] : high - low > 0.8 ? [1, 2, 5] : null;
  if (!factors)
    return roundTicks(10 ** low, 10 ** high, most).map(({ value, text }) => ({
      value: Math.log10(value),
      text,
    }));
  const ticks = [];
  for (let decade = Math.floor(low); decade <= high; decade += Math.ceil((high - low) / (most + 2)))
    for (const factor of factors)
      ticks.push({
        value: decade + Math.log10(factor),
        text:
          decade < -4
            ? `${factor}e−${-decade}`
            : (factor * 10 ** decade).toFixed(Math.max(0, -decade)),
      });
  return ticks.filter(({ value }) => value >= low && value <= high);
}

function rangeOf(lists, margin, fixed = []) {
  let [low, high] = [Infinity, -Infinity];
  for (const [values, convert] of lists)
    for (const raw of values) {
      const value = raw === null ? NaN : convert(raw);
      if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  if (low > high) [low, high] = [0, 1];
  [low, high] = [fixed[0] ?? low, fixed[1] ?? high];
  const isLevel = high - low <= (margin ? 1e-6 : 1e-13) * Math.abs(high);
  const room = isLevel ? Math.abs(high) / 20 || 1 : margin * (high - low);
  return [fixed[0] === undefined || isLevel ? low - room : low, high + room];
}

// Of many points in one pixel's width, only the lowest and the highest are kept. Gaps of a few
// rows are bridged, since a recording may measure a column in only some of them.
function linePath(series, toX, toY, breaks = true) {
  const columns = [];
  let missing = Infinity;
  for (let k = 0; k < series.x.length; k++) {
    const x = toX(series.x[k] + (series.shift ?? 0));
    const y = series.y[k] === null ? NaN : toY(series.y[k]);
    if (!Number.isFinite(y)) {
      missing++;
      continue;
    }
    const last = columns.at(-1);
    const opens = !last || series.kind === "dots" || (breaks && missing > 3);
    missing = 0;
    if (opens || x - last.x > 0.5) columns.push({ x, low: y, high: y, opens });
    else if (y < last.low) Object.assign(last, { low: y, falls: true });
    else if (y > last.high) Object.assign(last, { high: y, falls: false });
  }
  return columns.flatMap(({ x, low, high, falls, opens }) => {
    const [first, second] = (falls ? [high, low] : [low, high]).map(
      (y) => `${x.toFixed(1)},${y.toFixed(1)}`,
    );
    return opens
      ? [`M${first}`, `L${second}`]
      : low < high
        ? [`L${first}`, `L${second}`]
        : [`L${first}`];
  });
}

function drawSeries(series, toX, toY) {
  const { colour, kind } = series;
  if (kind === "band") {
    const lower = linePath(series, toX, toY, false);
    const upper = linePath({ ...series, y: series.high }, toX, toY, false).reverse();
    const d = lower.join("") + upper.join("").replace("M", "L");
    return svg("path", { class: "band", d, fill: colour, opacity: 0.18 });
  }
  if (kind === "bars") {
    const width = 0.8 * (toX(series.x[1] ?? series.x[0] + 1) - toX(series.x[0]));
    const bars = series.x.map((x, k) => `M${toX(x)},${toY(0)}V${toY(series.y[k])}`);
    return svg("path", {
      d: bars.join(""),
      stroke: colour,
      "stroke-width": width,
      style: "stroke-linecap: butt",
    });
  }
  return svg("path", {
    class: "series",
    d: linePath(series, toX, toY).join(""),
    fill: "none",
    stroke: colour,
    "stroke-width": series.isUnder ? 4.5 : kind === "dots" ? 2.6 : 1.7,
    opacity: series.isUnder && 0.45,
    "stroke-dasharray": series.dashed && "5 4",
  });
}

class Chart {
  constructor(height) {
    this.height = height;
    this.element = svg("svg", { height, role: "img" });
    this.holder = html("div", {}, this.element);
    new ResizeObserver(() => this.holder.clientWidth !== this.width && this.draw()).observe(
      this.holder,
    );
  }

  // `content` has `series` and a `title`; and may have `xLabel`, `xRange`, `yRange`, `log`,
  // `counts`, when x is a whole number, and `observed`, an x up to which the background is shaded.
  show(content) {
    this.content = content;
    this.element.setAttribute("aria-label", content.title);
    this.draw();
    return this;
  }

  draw() {
    this.width = this.holder.clientWidth;
    if (!this.content || !this.width) return;
    const { series, log, xLabel, observed } = this.content;
    const scale = log ? Math.log10 : (y) => y;
    const xs = rangeOf(
      series.map((own) => [own.x, (x) => x + (own.shift ?? 0)]),
      0,
      this.content.xRange,
    );
    const ys = rangeOf(
      series.flatMap((own) => [
        [own.y, scale],
        [own.high ?? [], scale],
      ]),
      0.06,
      this.content.yRange,
    );
    const [top, bottom] = [4, this.height - (xLabel ? 36 : 20)];
    const yTicks = (log ? logTicks : roundTicks)(...ys, Math.max(5, (bottom - top) / 28));
    const left = Math.max(48, 10 + 7 * Math.max(...yTicks.map(({ text }) => text.length)));
    const right = this.width - 10;
    const toX = (x) => left + ((right - left) * (x - xs[0])) / (xs[1] - xs[0]);
    const level = (y) => bottom - ((bottom - top) * (y - ys[0])) / (ys[1] - ys[0]);
    const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
    this.toX = toX;
    this.fromX = (pixel) => xs[0] + ((xs[1] - xs[0]) * (pixel - left)) / (right - left);
    this.cursor = svg("line", { class: "cursor", y1: top, y2: bottom, visibility: "hidden" });
    this.element.replaceChildren();
    fill(this.element, {}, [
      observed > xs[0] &&
        svg("rect", {
          class: "observed",
          x: left,
          y: top,
          width: toX(observed) - left,
          height: bottom - top,
        }),
      yTicks.map(({ value, text }) => [
        svg("line", { class: "grid", x1: left, x2: right, y1: level(value), y2: level(value) }),
        label(left - 6, level(value) + 4, "end", text),
      ]),
      roundTicks(...xs, Math.max(2, (right - left) / (xs[1] > 1e4 ? 110 : 55)))
        .filter(({ value }) => !this.content.counts || Number.isInteger(value))
        .map(({ value, text }) => label(toX(value), bottom + 15, "middle", text)),
      xLabel && label((left + right) / 2, bottom + 32, "middle", xLabel),
      [...series]
        .sort((a, b) => !!b.isUnder - !!a.isUnder)
        .map((own) => drawSeries(own, toX, (y) => level(scale(y)))),
      this.cursor,
    ]);
    this.moveCursor(this.cursorAt);
  }

  moveCursor(x) {
    this.cursorAt = x;
    if (this.cursor && x !== undefined)
      fill(this.cursor, { x1: this.toX(x), x2: this.toX(x), visibility: "visible" }, []);
  }
}

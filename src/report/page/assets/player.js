// The time cursor and its controls, which the stage and the plots follow.

const SPEEDS = [0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 10];
const SLIDER_STEPS = 1000;
const REST_AT_THE_END = 600; // ms

class Player {
  constructor(data) {
    this.data = data;
    this.labels = [
      ...new Set(data.clips.map((clip) => clip.label).filter((label) => label !== null)),
    ];
    const drawn = (clip) => clip.pieces.some((piece) => piece.role !== "ground");
    this.stage = data.clips.some(drawn) ? new Stage(data) : null;
    this.chooseClips(0);
    this.panel = new PlotPanel(this, data);
    const theatre = html(
      "div",
      { class: "theatre" },
      this.stage?.element,
      this.makeTransport(),
      this.makeSettings(),
      this.makeKeyHelp(),
    );
    this.element = html(
      "div",
      { class: this.stage ? "player" : "player plain" },
      theatre,
      this.panel.element,
    );
    document.addEventListener("keydown", (event) => this.onKey(event));
    new IntersectionObserver(
      (entries) => (this.isOnScreen = entries.at(-1).isIntersecting),
    ).observe(this.element);
    this.select(0);
    if (this.stage && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.play();
  }

  // A short motion starts slowed down, to last two seconds or so.
  makeTransport() {
    const first =
      SPEEDS.findLast((speed) => speed <= Math.min(1, (this.end - this.start) / 2)) ?? SPEEDS[0];
    const scrub = () => {
      this.pause();
      this.seek(this.start + ((this.end - this.start) * this.slider.value) / SLIDER_STEPS);
    };
    this.button = html("button", { class: "primary", click: () => this.toggle() }, "Play");
    this.slider = html("input", {
      type: "range",
      min: 0,
      max: SLIDER_STEPS,
      "aria-label": "Time",
      input: scrub,
    });
    this.clock = html("output", { "aria-live": "off" });
    this.speed = html(
      "select",
      { "aria-label": "Speed" },
      SPEEDS.map((value) => html("option", { value, selected: value === first }, `${value}×`)),
    );
    return html("div", { class: "transport" }, this.button, this.slider, this.clock, this.speed);
  }

  makeSettings() {
    const { stage, data } = this;
    const redraw = (change) => (on) => {
      change(on);
      this.panel.draw();
      stage?.invalidate();
    };
    this.choice = html(
      "select",
      { "aria-label": "Trajectory", change: () => this.select(this.choice.selectedIndex) },
      this.labels.map((label) => html("option", {}, label)),
    );
    return html(
      "div",
      { class: "row" },
      this.labels.length > 1 && html("label", {}, html("span", {}, "Trajectory"), this.choice),
      data.layers.length > 1 &&
        data.layers.map((layer) =>
          checkbox(
            [swatch(layer.colour), layer.name],
            true,
            redraw((on) => (layer.shown = on)),
          ),
        ),
      stage && [
        checkbox(
          "Paths",
          true,
          redraw((on) => (stage.showsPaths = on)),
        ),
        data.clips.some((clip) => clip.contacts) &&
          checkbox(
            "Contacts",
            true,
            redraw((on) => (stage.showsContacts = on)),
          ),
      ],
    );
  }

  makeKeyHelp() {
    const keys = ["Space plays", "← → step"];
    if (this.labels.length > 1) keys.push("[ ] change trajectory");
    if (this.stage) keys.push(`W A S D ${this.data.flat ? "move" : "orbit"}`, "+ − zoom");
    return html("p", { class: "keys" }, keys.join("  ·  "));
  }

  // The solid clip leads.
  chooseClips(index) {
    const isChosen = (clip) => clip.label === null || clip.label === this.labels[index];
    this.clips = this.data.clips.filter(isChosen).sort((a, b) => a.layer.ghost - b.layer.ghost);
    this.start = this.time = Math.min(...this.clips.map((clip) => clip.start));
    this.end = Math.max(...this.clips.map((clip) => clip.end));
  }

  select(index) {
    this.choice.selectedIndex = index;
    this.chooseClips(index);
    this.stage?.show(this.clips);
    this.panel.draw();
    this.seek(this.start);
  }

  seek(time) {
    const span = this.end - this.start;
    this.time = clamp(time, this.start, this.end);
    this.slider.value = span > 0 ? (SLIDER_STEPS * (this.time - this.start)) / span : 0;
    const decimals = span > 0 ? clamp(Math.round(3 - Math.log10(span)), 1, 9) : 3;
    this.clock.value = `${this.time.toFixed(decimals)} s`;
    this.slider.setAttribute("aria-valuetext", this.clock.value);
    this.stage?.seek(this.time);
    this.panel.seek(this.time);
  }

  step(rows) {
    const [clip] = this.clips;
    this.pause();
    this.seek(
      clip.start + clip.time[clamp(clip.instant(this.time).nearest + rows, 0, clip.rows - 1)],
    );
  }

  play() {
    let [last, rested] = [performance.now(), 0];
    const tick = (now) => {
      const passed = this.isOnScreen ? clamp(now - last, 0, 250) : 0;
      last = now;
      rested = this.time < this.end ? 0 : rested + passed;
      if (rested > REST_AT_THE_END) this.seek(this.start);
      else if (passed && !rested) this.seek(this.time + (passed / 1000) * this.speed.value);
      this.request = requestAnimationFrame(tick);
    };
    if (this.time >= this.end) this.seek(this.start);
    this.request ??= requestAnimationFrame(tick);
    this.button.textContent = "Pause";
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.request = undefined;
    this.button.textContent = "Play";
  }

  toggle() {
    if (this.request) this.pause();
    else this.play();
  }

  // A control keeps the keys that it has a use for.
  onKey(event) {
    const { target, key, shiftKey } = event;
    if (
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      !this.isOnScreen ||
      target.matches("select") ||
      (key === " " && target.matches("button, [type=checkbox]"))
    )
      return;
    const turnTo = (by) =>
      this.labels.length &&
      this.select(clamp(this.choice.selectedIndex + by, 0, this.labels.length - 1));
    const nudge =
      (...steps) =>
      () =>
        this.stage?.nudge(...steps);
    const action = {
      " ": () => this.toggle(),
      arrowleft: () => this.step(shiftKey ? -10 : -1),
      arrowright: () => this.step(shiftKey ? 10 : 1),
      "[": () => turnTo(-1),
      "]": () => turnTo(1),
      a: nudge(-1, 0, 0),
      d: nudge(1, 0, 0),
      w: nudge(0, 1, 0),
      s: nudge(0, -1, 0),
      "+": nudge(0, 0, 1),
      "=": nudge(0, 0, 1),
      "-": nudge(0, 0, -1),
    }[key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  }
}

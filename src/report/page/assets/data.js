// What packing.c wrote: the description, and clips that read their arrays when first asked.

const ARRAY_TYPES = {
  Float32: Float32Array,
  Uint32: Uint32Array,
  Uint16: Uint16Array,
  Uint8: Uint8Array,
};
const SOLID_COLOUR = "#2a6bc5";
const GHOST_COLOURS = ["#39414f", "#d9730d", "#1f9468", "#b0479b", "#8a7a14", "#c8414d"];

function loadData() {
  const data = JSON.parse(document.getElementById("description").textContent);
  const text = atob(document.getElementById("arrays").textContent);
  const bytes = new Uint8Array(text.length);
  for (let k = 0; k < text.length; k++) bytes[k] = text.charCodeAt(k);
  data.array = (name) => name && new ARRAY_TYPES[name[0]](bytes.buffer, name[1], name[2]);
  data.units = new Map(Object.entries(data.units));
  data.unitOf = (name) =>
    data.units.get(name) ??
    (name.startsWith("energy.") ? "J" : /\.mean\.[xyz]$/.test(name) ? "m" : "");
  let ghosts = 0;
  for (const layer of data.layers) {
    layer.colour = layer.ghost ? GHOST_COLOURS[ghosts++ % GHOST_COLOURS.length] : SOLID_COLOUR;
    layer.shown = true;
  }
  data.clips = data.clips.map((packed) => new Clip(data, packed));
  return data;
}

class Clip {
  constructor(data, packed) {
    Object.assign(this, packed);
    this.array = data.array;
    this.layer = data.layers[packed.layer];
    this.pieces = data.outfits[packed.outfit];
    this.columns = new Map(packed.columns.filter(([, values]) => values !== null));
    this.start = Number(packed.start);
    this.time = this.expand(packed.time); // from its start
    this.end = this.start + this.time[this.rows - 1];
  }

  expand(values) {
    return typeof values === "number"
      ? new Float32Array(this.rows).fill(values)
      : this.array(values);
  }

  // Undefined when the clip has no value of it.
  column(name) {
    return this.expand(this.columns.get(name));
  }

  // The rows on either side of a time, and the share of the way between them.
  instant(time) {
    const own = time - this.start;
    let [row, next] = [0, this.rows - 1];
    while (next - row > 1) {
      const middle = (row + next) >> 1;
      if (this.time[middle] <= own) row = middle;
      else next = middle;
    }
    const span = this.time[next] - this.time[row];
    const share = span > 0 ? (own - this.time[row]) / span : 0;
    const nearest = share < 0.5 ? row : next;
    return { row, next, nearest, share: clamp(share, 0, 1), inside: share > -0.5 && share < 1.5 };
  }

  // Straight between rows; NaN in a gap, and outside the clip.
  valueAt(values, time) {
    const { row, next, nearest, share, inside } = this.instant(time);
    const between = values[row] + share * (values[next] - values[row]);
    return !inside ? NaN : Number.isNaN(between) ? values[nearest] : between;
  }

  // The time from which it runs open loop; undefined for anything but a prediction.
  predictedFrom() {
    const row = this.column("predicted")?.findIndex((flag) => flag > 0);
    return row > 0 ? this.start + this.time[row - 1] : undefined;
  }
}

// Elements and numbers as text. Strings only ever become text nodes or attributes, never markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child));
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function swatch(colour) {
  return html("span", { class: "swatch", style: `background: ${colour}` });
}

function legend(colour, ...text) {
  return html("span", { class: "legend" }, swatch(colour), text);
}

function checkbox(content, checked, onChange) {
  const input = html("input", { type: "checkbox", checked, change: () => onChange(input.checked) });
  return html("label", {}, input, content);
}

function clamp(value, low, high) {
  return Math.min(high, Math.max(low, value));
}

function formatNumber(value, digits = 3) {
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  const text =
    size === 0
      ? "0"
      : size < 1e-4 || size >= 1e7
        ? value.toExponential(digits - 1)
        : size >= 10 ** (digits - 1)
          ? value.toFixed(0)
          : value.toPrecision(digits);
  return text.replace(/-/g, "−");
}

function withUnit(value, unit, digits) {
  return formatNumber(value, digits) + (unit === "°" || !unit ? unit : ` ${unit}`);
}

function count(number, one, many) {
  return `${String(number).replace(/\B(?=(\d{3})+$)/g, ",")} ${number === 1 ? one : many}`;
}

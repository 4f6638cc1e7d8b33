// What the report's Vega-Lite specifications share. Names from logs go only into data, and into
// the parameter "words": anywhere else Vega would take some of them for code.
/** @import {Child} from "../ui/dom.js" */
import {extent} from "../data/lists.js";
import {h} from "../ui/dom.js";
import {quantity, scaleOf} from "../ui/format.js";
import {calmRange} from "../ui/sparkline.js";

/** Each reads on white and on dark grey. */
export const COLORS = ["#4a7bdc", "#e8912d", "#2fa894", "#a66bd8", "#dd6b9b", "#8f9b2a", "#43aede", "#a9744f", "#7d8794", "#d4b02a"];

/** @param {number} index */
export const colorOf = (index) => COLORS[index % COLORS.length];

/** Draws each row in the color that it names. */
export const OWN_COLOR = {field: "color", type: "nominal", scale: null};

/** Shows each row's own tooltip. */
export const OWN_TOOLTIP = {signal: "datum.tooltip"};

/** @param {number} width @param {number} height @param {Record<string, unknown>} words */
export const frame = (width, height, words) => ({
  width, height,
  autosize: {type: "fit", contains: "padding"},
  background: "transparent",
  params: [{name: "words", value: words}],
  config: {
    aria: false,
    font: "system-ui, sans-serif",
    view: {stroke: null},
    axis: {labelFontSize: 11, titleFontSize: 12, titleFontWeight: 400, titleLimit: width - 60},
    axisX: {labelSeparation: 14},
    axisY: {domain: false, ticks: false, labelPadding: 6, titleLimit: height - 40},
  },
});

/**
 * An axis whose ticks and their labels are given. Its words belong in the parameter, under the name of its field.
 * @param {"x" | "y"} field
 * @param {string} title
 * @param {number[]} ticks
 * @param {(tick: number) => string} labelOf
 * @param {{type?: string, constant?: number}} scale
 */
export const labelledAxis = (field, title, ticks, labelOf, scale) => ({
  words: {title, ticks, labels: ticks.map(labelOf)},
  encoding: {
    field, type: "quantitative", scale: {nice: false, padding: 12, ...scale.type === "log" ? {} : {zero: false}, ...scale},
    axis: {
      title: title ? {expr: `words.${field}.title`} : null, values: ticks, grid: field === "y", labelOverlap: "greedy",
      labelExpr: `words.${field}.labels[indexof(words.${field}.ticks, datum.value)]`,
    },
  },
});

/**
 * The axis of a measured quantity, in a unit that suits it.
 * @param {"x" | "y"} field
 * @param {number[]} values
 * @param {string} unit
 * @param {{name?: string, scale?: string, tickCount?: number}} options the scale is "zero", "log" or neither
 */
export function quantityAxis(field, values, unit, {name = "", scale, tickCount = 5}) {
  const [low, high] = extent(values);
  if (scale === "log" && low > 0 && high > 3 * low) {
    const [first, last] = [Math.floor(Math.log10(low)), Math.log10(high)];
    const ticks = Array.from({length: last - first + 1}, (_, i) => (high > 300 * low ? [1] : [1, 2, 5]).map((digit) => Number(`${digit}e${first + i}`)));
    return labelledAxis(field, name, ticks.flat(), (tick) => quantity(tick, unit), {type: "log"});
  }
  const {factor, suffix} = scaleOf(Math.max(high, -low), unit);
  const title = name && suffix ? `${name} (${suffix.trim()})` : name || suffix.trim();
  const bounds = scale === "zero" ? {zero: true} : {domain: calmRange(values), nice: false, zero: false, padding: 10};
  return {
    words: {title},
    encoding: {
      field, type: "quantitative", scale: bounds,
      axis: {title: title ? {expr: `words.${field}.title`} : null, tickCount, labelExpr: `format(datum.value * ${factor}, ',.7~g')`},
    },
  };
}

/** @param {string} color */
export const swatch = (color) => h("span", {class: "swatch", style: `background: ${color}`});

/** @param {Child[][]} entries in the order of the colors */
export const legend = (entries) => h("ul", {class: "legend"}, entries.map((entry, i) => h("li", {}, swatch(colorOf(i)), h("span", {}, entry))));

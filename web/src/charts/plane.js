// Charts of one number against another: a sweep's curves, and trade-offs with their Pareto front.
import {extent, sortBy} from "../data/lists.js";
import {digits} from "../ui/format.js";
import {frame, labelledAxis, OWN_COLOR, OWN_TOOLTIP, quantityAxis} from "./parts.js";

/** @typedef {{x: number, y: number, line: number, color: string, tooltip: Record<string, string>}} Row */
/** @typedef {{name: string, unit: string, gain: number}} Axis */

export const HEIGHT = 360;

/**
 * The rows that no other beats in one figure without losing in the other.
 * @template {{x: number, y: number}} T
 * @param {T[]} rows
 * @param {Axis} x
 * @param {Axis} y
 */
export function paretoFront(rows, x, y) {
  /** @type {T[]} */
  const front = [];
  for (const row of sortBy(rows, (own) => -x.gain * own.x, (own) => -y.gain * own.y)) {
    const best = front.at(-1);
    if (!best || y.gain * row.y > y.gain * best.y || (row.x === best.x && row.y === best.y)) front.push(row);
  }
  return front;
}

/** @param {number[]} values */
function spansDecades(values) {
  const [low, high] = extent(values);
  return low > 0 && high / low >= 30;
}

/**
 * A setting's axis has a tick at each value that was tried. It is logarithmic if they crowd at its low end.
 * @param {number[]} values
 * @param {string} name
 */
function settingAxis(values, name) {
  const tried = [...new Set(values)].sort((a, b) => a - b);
  const [low, high] = extent(tried);
  const middle = (tried[(tried.length - 1) >> 1] + tried[tried.length >> 1]) / 2;
  const scale = low < 0 || tried.length < 3 || middle - low > (high - low) / 3 ? {} : low > 0 ? {type: "log"} : {type: "symlog", constant: tried[1]};
  const labelOf = (/** @type {number} */ value) => {
    const power = [4, 3, 2, 1].find((each) => high >= 2 ** 20 && value > 0 && value % 1024 ** each === 0);
    return power ? `${value / 1024 ** power}${" KMGT"[power]}i` : digits(value, 6);
  };
  return labelledAxis("x", name, tried, labelOf, scale);
}

/** @param {Row[]} rows @param {number} width @param {string} setting @param {Axis} y */
export function sweepSpec(rows, width, setting, y) {
  const across = settingAxis(rows.map((row) => row.x), setting);
  const values = rows.map((row) => row.y);
  const up = quantityAxis("y", values, y.unit, {name: y.name, scale: y.gain < 0 && spansDecades(values) ? "log" : "zero"});
  return {
    ...frame(width, HEIGHT, {x: across.words, y: up.words}),
    data: {values: rows},
    encoding: {x: across.encoding, y: up.encoding, color: OWN_COLOR},
    layer: [
      {mark: {type: "line", strokeWidth: 2, strokeJoin: "round"}, encoding: {detail: {field: "line"}}},
      {name: "points", mark: {type: "circle", opacity: 1, size: 45, tooltip: OWN_TOOLTIP}},
    ],
  };
}

/** @param {Row[]} rows @param {Row[]} front @param {number} width @param {Axis} x @param {Axis} y */
export function tradeoffSpec(rows, front, width, x, y) {
  const [across, up] = /** @type {const} */ ([["x", x], ["y", y]]).map(([field, {name, unit}]) => {
    const values = rows.map((row) => row[field]);
    return quantityAxis(field, values, unit, {name, scale: spansDecades(values) ? "log" : ""});
  });
  const efficient = new Set(front);
  return {
    ...frame(width, HEIGHT, {x: across.words, y: up.words}),
    encoding: {x: across.encoding, y: up.encoding},
    layer: [
      {name: "front", data: {values: front.map((row) => ({x: row.x, y: row.y}))}, mark: {type: "line", color: "#7d8794", strokeDash: [4, 3], strokeWidth: 1.5}},
      {
        name: "points",
        data: {values: rows.map((row) => ({...row, isEfficient: efficient.has(row)}))},
        mark: {type: "circle", tooltip: OWN_TOOLTIP, size: {expr: "datum.isEfficient ? 120 : 50"}, opacity: {expr: "datum.isEfficient ? 1 : 0.45"}},
        encoding: {color: OWN_COLOR},
      },
    ],
  };
}

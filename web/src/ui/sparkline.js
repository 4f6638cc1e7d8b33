// A series in a thumbnail. There are too many of these to draw with the chart library.
/** @import {Trace} from "../data/model.js" */
import {extent} from "../data/lists.js";
import {svg} from "./dom.js";

const [WIDTH, HEIGHT] = [240, 40];

/**
 * A range that spans at least a tenth of its values, so that noise looks small.
 * @param {number[]} values
 */
export function calmRange(values) {
  const [low, high] = extent(values);
  const middle = low / 2 + high / 2;
  const reach = Math.max(high / 2 - low / 2, Math.abs(middle) / 20) || 1;
  return [middle - reach, middle + reach];
}

/** @param {Trace} trace */
export function sparkline({points, changes}) {
  const [low, high] = calmRange(points.map((point) => point.value));
  const xOf = (/** @type {number} */ i) => (points.length > 1 ? i / (points.length - 1) * WIDTH : WIDTH).toFixed(1);
  const corners = points.map(({value}, i) => `${xOf(i)} ${(HEIGHT * (high / 2 - value / 2) / (high / 2 - low / 2)).toFixed(1)}`);
  const marks = changes.filter((change) => change.status !== "muted").map(({cause, direction}) => {
    const own = points.findIndex(({run}) => run.id === cause.run);
    const index = own >= 0 ? own : points.findIndex(({run}) => run.place >= cause.place);
    return index >= 0 && svg("path", {class: `mark ${direction}`, d: `M${xOf(index)} 0V${HEIGHT}`});
  });
  return svg("svg", {class: "sparkline", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true"},
    marks, svg("path", {class: "values", d: `M${corners.join("L")}`}), svg("path", {class: "end", d: `M${corners.at(-1)}h0`}));
}

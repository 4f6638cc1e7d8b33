// How series and their changes are named, wherever they are listed.
/** @import {Change, Line, Series, Trace} from "../data/model.js" */
/** @import {GivenCause} from "../data/given.js" */
import {h, small} from "./dom.js";
import {counted, joined, plain, relative} from "./format.js";
import {linkTo} from "./route.js";

/** @param {Series} series @param {string} branch @param {number} [run] */
export const chartLink = (series, branch, run) => linkTo("chart", {suite: series.suite.name, id: series.id, branch: branch || null, run});

/**
 * Its testbed, and its branch unless that is the default one.
 * @param {Line} line
 */
export const lineName = (line) => joined(line.testbed, !line.isMain && (line.branch || "(no branch)"));

/** @param {Series} series */
export const metricName = ({metric, better}) => better ? `${metric}, ${better} is better` : metric;

/** @param {Trace} trace */
export const searchText = ({series, line}) => joined(series.suite.name, line.testbed, line.branch, series.benchmark, series.settings, series.metric);

/**
 * A table's cell that names a series, and leads to its chart.
 * @param {Series} series
 * @param {string} href
 * @param {string} [where]
 */
export const seriesCell = (series, href, where) => [
  h("a", {href}, series.benchmark), " ", h("span", {class: "metric"}, series.metric), small(joined(series.briefSettings, where)),
];

/** @param {number | null} size @param {string} tone the name of a direction or verdict */
export const badge = (size, tone) => h("span", {class: `badge ${tone}`}, relative(size));

/** @param {Change} change */
export const changeBadge = (change) => badge(change.size, change.status === "open" ? change.direction : "settled");

/**
 * Every entry is there. Past the third, they are folded.
 * @param {GivenCause} cause
 */
export function alsoChanged({also}) {
  const entries = Object.entries(also ?? {}).sort(([a], [b]) => a < b ? -1 : 1).map(([key, values]) =>
    h("li", {}, h("b", {}, key), " ", values.map((value) => value === null ? "none" : plain(value)).join(" → ")));
  return entries.length > 0 && h("div", {class: "also"}, h("ul", {}, entries.slice(0, 3)),
    entries.length > 3 && h("details", {}, h("summary", {}, `${entries.length - 3} more`), h("ul", {}, entries.slice(3))));
}

/** @param {Line} line */
export const thinning = (line) => line.isThinned
  && `${joined(line.testbed, line.branch) || line.suite.name} is thinned to ${line.keptRuns.toLocaleString("en")} of ${counted(line.totalRuns, "run")}.`;

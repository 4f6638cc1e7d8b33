// A metric's latest values against a parameter, or against another metric.
/** @import {Report, Series, Suite, Trace} from "../data/model.js" */
/** @import {Axis} from "../charts/plane.js" */
import {figure} from "../charts/figure.js";
import {colorOf, COLORS, legend} from "../charts/parts.js";
import {HEIGHT, paretoFront, sweepSpec, tradeoffSpec} from "../charts/plane.js";
import {groupBy, sortBy} from "../data/lists.js";
import {menu, searchable} from "../ui/controls.js";
import {h, note, section} from "../ui/dom.js";
import {counted, digits, joined, quantity} from "../ui/format.js";
import {table} from "../ui/lists.js";
import {chartLink, searchText} from "../ui/names.js";

/** @param {Series} series */
const metricKey = ({metric, unit}) => unit ? `${metric} (${unit})` : metric;

/** @param {Series} series @returns {Axis} */
const axisOf = ({metric, unit, gain}) => ({name: metric, unit, gain});

/** @param {Series} series @param {string} [without] a parameter */
const wordsOf = (series, without) => [series.benchmark, series.testbed, ...[...series.params].filter(([key]) => key !== without).map((pair) => pair.join("="))];

/** @param {Series} series @param {string} [without] */
const experimentOf = (series, without) => JSON.stringify(wordsOf(series, without));

/**
 * Names each list of words by those that not all lists have.
 * @param {string[][]} lists
 */
function namesApart(lists) {
  const counts = groupBy(lists.flatMap((words) => [...new Set(words)]), String);
  return lists.map((words) => joined(...words.filter((word) => counts.get(word)?.length !== lists.length)) || words[0]);
}

/** @param {Series} series @param {string} key */
const settingOf = (series, key) => Number(series.params.get(key)?.trim() || NaN);

/**
 * The traces that differ only in a numeric parameter, in groups of two or more.
 * @param {Trace[]} traces
 * @param {string} key
 */
function curvesAlong(traces, key) {
  const groups = groupBy(traces.filter(({series}) => Number.isFinite(settingOf(series, key))), ({series}) => experimentOf(series, key));
  return [...groups.values()].map((curve) => sortBy(curve, ({series}) => settingOf(series, key)));
}

/**
 * The numeric parameters that vary, with how many values each takes.
 * @param {Trace[]} traces
 */
function variedParams(traces) {
  const numeric = traces.flatMap(({series}) => [...series.params.keys()].map((key) => ({key, value: settingOf(series, key)})))
    .filter(({value}) => Number.isFinite(value));
  return [...groupBy(numeric, ({key}) => key)]
    .map(([key, all]) => ({key, values: new Set(all.map(({value}) => value)).size, traces: all.length}))
    .filter(({values}) => values > 1);
}

/**
 * Those with the longest curves come first.
 * @param {Trace[]} traces
 */
const sweptParams = (traces) =>
  sortBy(variedParams(traces), (param) => curvesAlong(traces, param.key).length / param.traces, ({values}) => -values).map(({key}) => key);

/**
 * Many values of a parameter count for more than many curves.
 * @param {Suite} suite
 */
const sweepSize = ({traces}) => Math.max(0, ...variedParams(traces).map((param) => (param.values - 1) ** 2 * param.traces));

/** @param {Trace[]} traces @param {string} key */
function sweep(traces, key) {
  const all = sortBy(curvesAlong(traces, key), (curve) => -curve.length, ([{series}]) => experimentOf(series, key));
  if (!all.length) return [note("Nothing matches.")];
  const curves = all.slice(0, COLORS.length);
  const names = namesApart(curves.map(([{series}]) => wordsOf(series, key)));
  const y = axisOf(traces[0].series);
  const rows = curves.flatMap((curve, line) => curve.map(({series, latest}) => ({
    x: settingOf(series, key), y: latest.value, line, color: colorOf(line),
    tooltip: {Value: quantity(latest.value, y.unit, 6), At: `${key}=${digits(settingOf(series, key), 6)}`, Of: names[line]},
  })));
  return [h("figure", {class: "card"},
    figure(`${y.name} by ${key}`, (width) => sweepSpec(rows, width, key, y), {height: HEIGHT}), legend(names.map((name) => [name])),
    curves.length < all.length && note(`The ${curves.length} longest of ${counted(all.length, "curve")}. Search to see others.`))];
}

/** @param {Trace[]} traces @param {Trace[]} others those of the metric along the bottom */
function tradeoff(traces, others) {
  const partners = new Map(others.map((trace) => [experimentOf(trace.series), trace]));
  const pairs = traces.flatMap((trace) => {
    const partner = partners.get(experimentOf(trace.series));
    return partner ? {trace, x: partner.latest.value, y: trace.latest.value} : [];
  });
  if (!pairs.length) return [note("Nothing that matches has both metrics.")];
  const [x, y] = [axisOf(others[0].series), axisOf(traces[0].series)];
  const names = namesApart(pairs.map(({trace}) => wordsOf(trace.series)));
  const groupOf = (/** @type {Trace} */ {series}) => joined(series.benchmark, series.testbed);
  const groups = [...new Set(pairs.map(({trace}) => groupOf(trace)))];
  const hasColors = groups.length > 1 && groups.length <= COLORS.length;
  const points = pairs.map(({trace, ...place}, i) => ({
    ...place, line: i, color: colorOf(hasColors ? groups.indexOf(groupOf(trace)) : 0),
    tooltip: {Up: `${y.name} ${quantity(place.y, y.unit, 6)}`, Across: `${x.name} ${quantity(place.x, x.unit, 6)}`, Of: names[i]},
  }));
  const front = paretoFront(points, x, y);
  return [
    h("figure", {class: "card"}, figure(`${y.name} against ${x.name}`, (width) => tradeoffSpec(points, front, width, x, y), {height: HEIGHT}),
      hasColors && legend(groups.map((name) => [name]))),
    section("front", "Pareto front", note(`Nothing beats these ${front.length} of ${counted(points.length, "point")} in both metrics.`), table([
      ["Configuration", ({line}) => h("a", {href: chartLink(pairs[line].trace.series, pairs[line].trace.line.branch)}, names[line]), "name"],
      [x.name, (point) => quantity(point.x, x.unit), "number"],
      [y.name, (point) => quantity(point.y, y.unit), "number"],
    ], front)),
  ];
}

/**
 * A suite's traces by metric, rates first. Of two alike, tools print the more refined one last. One value is no sweep.
 * @param {Trace[]} traces
 */
const metricsOf = (traces) => new Map(sortBy([...groupBy(traces, ({series}) => metricKey(series))].filter(([, own]) => own.length > 1),
  ([, [{series}]]) => -(series.gain > 0), ([, own]) => -own.some(({series}) => series.scored), ([, own]) => -own.length,
  ([, [{series}]]) => -series.id));

/** @param {Report} report */
export function sweepsView(report) {
  const offered = report.suites.filter(({traces}) => traces.length > new Set(traces.map(({series}) => metricKey(series))).size);
  const suite = menu("suite", "Suite", sortBy(offered, (each) => -sweepSize(each)).map(({name}) => name), {x: null, y: null, q: null});
  const metrics = metricsOf(report.suitesByName.get(suite.value)?.traces ?? []);
  const y = menu("y", "Metric", [...metrics.keys()]);
  const traces = metrics.get(y.value) ?? [];
  const rivals = [...metrics].filter(([key, [{series}]]) => key !== y.value && series.better && traces[0].series.better).map(([key]) => key);
  const x = menu("x", "Against", [
    ...sweptParams(traces).map((key) => /** @type {[string, string]} */ ([`${key}=`, `Parameter: ${key}`])),
    ...rivals.map((key) => /** @type {[string, string]} */ ([key, `Metric: ${key}`])),
  ]);
  const others = metrics.get(x.value);
  return [h("h1", {}, "Sweeps and trade-offs"), ...searchable([suite.element, y.element, x.element], traces, searchText, (found) =>
    !x.value ? [note("There is no numeric parameter or second metric to draw this against.")] : others ? tradeoff(found, others) : sweep(found, x.value.slice(0, -1)))];
}

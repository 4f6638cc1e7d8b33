// The latest values on equal work, ranked by testbed, by benchmark or by a parameter.
/** @import {Report, Series, Trace} from "../data/model.js" */
import {distinct, extent, groupBy, sortBy} from "../data/lists.js";
import {menu, searchable, suiteMenu} from "../ui/controls.js";
import {h, note, small} from "../ui/dom.js";
import {counted, day, digits, joined, quantity} from "../ui/format.js";
import {cards, paged} from "../ui/lists.js";
import {chartLink, metricName, searchText} from "../ui/names.js";

/**
 * What sets a series apart, by the names that a ranking can go by.
 * @param {Series} series
 * @returns {[string, string][]}
 */
const traitsOf = (series) => [["benchmark", series.benchmark], ["testbed", series.testbed],
  ...series.workParams.map(([key, value]) => /** @type {[string, string]} */ ([`${key}=`, value]))];

/**
 * Groups that differ only in one trait. Each has two members or more, the best first.
 * @param {Trace[]} traces
 * @param {string} by
 */
export function rank(traces, by) {
  const groups = groupBy(traces.filter(({series}) => series.better), ({series, line}) =>
    JSON.stringify([series.suite.name, line.isMain || line.branch, series.format, series.metric, series.unit, traitsOf(series).filter(([name]) => name !== by)]));
  const rankings = [...groups.values()].filter((group) => group.length > 1)
    .map((group) => sortBy(group, ({series, latest}) => -series.gain * latest.value, ({series}) => series.testbed));
  return sortBy(rankings, ([{series}]) => -series.scored, (ranked) => -ranked.length,
    ([{series}]) => joined(series.suite.name, series.benchmark, series.settings, series.metric));
}

/**
 * The traits that some series of one suite differ in.
 * @param {Trace[]} traces
 */
function varyingTraits(traces) {
  return distinct([...groupBy(traces, ({series}) => series.suite).values()].flatMap((own) =>
    [...groupBy(own.flatMap(({series}) => traitsOf(series)), ([name]) => name)]
      .filter(([, traits]) => traits.some(([, value]) => value !== traits[0][1])).map(([name]) => name)));
}

/** @param {Trace[]} ranked @param {string} by */
export function rankingCard(ranked, by) {
  const {series, line, latest: best} = ranked[0];
  const [low, high] = extent(ranked.map(({latest}) => latest.value));
  const shared = traitsOf(series).filter(([name]) => name !== by);
  const list = h("ol");
  const more = paged(list, ranked, ({series: own, line: {branch}, latest}) => {
    const device = own.params.size > own.workParams.length && own.params.get("device") !== "0" && `GPU ${own.params.get("device")}`;
    const behind = (best.value / latest.value) ** series.gain;
    return h("li", {},
      h("a", {href: chartLink(own, branch), title: `Measured on ${day(latest.run.time)}`},
        joined(new Map(traitsOf(own)).get(by) || "(none)", device)),
      h("span", {class: "value"}, low > 0 && behind > 1 && small(`${digits(behind)}× behind`), " ", h("b", {}, quantity(latest.value, series.unit))),
      low >= 0 && high > 0 && h("span", {class: "bar", style: `width: ${100 * (latest.value / high)}%`}));
  }, {batch: 8});
  return h("article", {class: "card ranking"},
    h("h3", {}, by !== "benchmark" && `${series.benchmark} `, h("span", {class: "metric"}, metricName(series))),
    small(joined(shared.filter(([name]) => name.endsWith("=")).map((pair) => pair.join("")).join(", "), series.suite.name, by !== "testbed" && series.testbed, !line.isMain && line.branch)),
    list, more);
}

/** @param {Report} report */
export function rankingsView(report) {
  const {suites, element} = suiteMenu(report, report.suites.filter((suite) => suite.traces.length));
  const traces = suites.flatMap((suite) => suite.traces);
  const traits = varyingTraits(traces).filter((name) => suites.length === 1 || !name.endsWith("="));
  const by = menu("by", "Rank by", sortBy(traits, (name) => name === "testbed" ? 0 : name === "benchmark" ? 2 : 1).map((name) => [name, name.replace(/=$/, "")]));
  const rankings = rank(traces, by.value);
  return [h("h1", {}, "Rankings"), ...searchable([element, by.element], rankings, (ranked) => ranked.map(searchText).join(" "), (found) => [
    note(`${counted(found.length, "ranking")} of latest values that differ only in ${by.value?.replace(/=$/, "") ?? "one way"}.`,
      suites.length > 1 && " Choose a suite to rank by a parameter."),
    cards("grid wide", found, (ranked) => rankingCard(ranked, by.value), {batch: 18, endless: true}),
  ])];
}

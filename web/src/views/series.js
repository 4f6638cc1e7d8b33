// Every series as a card with a sparkline, by suite.
/** @import {Report, Trace} from "../data/model.js" */
import {distinct, groupBy, sortBy} from "../data/lists.js";
import {magnitude} from "../data/model.js";
import {menu, searchable, suiteMenu} from "../ui/controls.js";
import {h, note, small} from "../ui/dom.js";
import {counted, joined, quantity} from "../ui/format.js";
import {cards} from "../ui/lists.js";
import {changeBadge, chartLink, lineName, searchText} from "../ui/names.js";
import {linkWith} from "../ui/route.js";
import {sparkline} from "../ui/sparkline.js";

/** How many cards a suite shows while it shares the view with others. */
const GLIMPSE = 8;

/** @param {Trace} trace */
function seriesCard(trace) {
  const {series, line, headline} = trace;
  return h("a", {class: "card series", href: chartLink(series, line.branch)},
    h("span", {}, h("b", {}, series.benchmark), " ", h("span", {class: "metric"}, series.metric)),
    small(joined(series.briefSettings, lineName(line))),
    h("span", {class: "figures"}, h("b", {class: "value"}, quantity(trace.latest.value, series.unit)), headline && changeBadge(headline)),
    trace.length > 1 && sparkline(trace));
}

/** @param {Trace[]} traces @param {string} order */
const inOrder = (traces, order) => sortBy(traces,
  ({headline}) => order === "change" && headline ? -1 - Number(headline.isOpenRegression) : 0,
  ({headline}) => order === "change" && headline ? -magnitude(headline.size) : 0,
  ({series}) => series.suite.name, ({series}) => -(series.scored || series.gain > 0), ({series}) => series.benchmark,
  ({series}) => series.settings, ({series}) => -series.scored, ({series}) => series.metric, ({series}) => series.testbed);

/** @param {Report} report */
export function seriesView(report) {
  const {suites, element} = suiteMenu(report, report.suites.filter((suite) => suite.traces.length));
  const all = suites.flatMap((suite) => suite.traces);
  const metrics = suites.length === 1 ? distinct(all.map(({series}) => series.metric).filter(Boolean)) : [];
  const metric = menu("metric", "Metric", [["", "All metrics"], ...metrics.length > 1 ? metrics : []]);
  const order = menu("order", "Order", [["change", "Largest change first"], ["name", "By name"]]);

  /** @param {Trace[]} found */
  function show(found) {
    const groups = [...groupBy(found, (trace) => trace.series.suite)];
    const isAlone = groups.length === 1;
    return [
      note(`${counted(found.length, "series", "series")}.`, found.some((trace) => trace.line.isThinned) && " Long histories are thinned."),
      cards("stack", groups, ([suite, own]) => h("section", {},
        h("h2", {}, h("a", {href: linkWith({suite: suite.name})}, suite.name), small(counted(own.length, "series", "series"))),
        cards("grid", own, seriesCard, isAlone ? {batch: 48, endless: true} : {batch: GLIMPSE})),
      {batch: 8, endless: true}),
    ];
  }
  const traces = inOrder(all.filter(({series}) => !metric.value || series.metric === metric.value), order.value);
  return [h("h1", {}, "Series"), ...searchable([element, metric.element, order.element], traces, searchText, show)];
}

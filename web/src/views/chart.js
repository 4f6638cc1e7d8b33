// One series: its history, beside that of other branches and testbeds.
/** @import {Point, Report, Trace} from "../data/model.js" */
import {figure} from "../charts/figure.js";
import {areBunched, historySpec} from "../charts/history.js";
import {colorOf, swatch} from "../charts/parts.js";
import {sortBy} from "../data/lists.js";
import {commitLink} from "../ui/commits.js";
import {menu} from "../ui/controls.js";
import {h, note, section, small} from "../ui/dom.js";
import {joined, moment, quantity, relative, shortCommit} from "../ui/format.js";
import {cards, table} from "../ui/lists.js";
import {chartLink, metricName, thinning} from "../ui/names.js";
import {chosen, linkTo, linkWith, remember} from "../ui/route.js";
import {changeTable} from "./changes.js";

const HEIGHT = 340;

/** @type {[string, string][]} */
const SPACINGS = [["date", "By date"], ["even", "Even"]];

/** How many lines are overlaid until the reader chooses. */
const FIRST_OVERLAID = 6;

/** @param {Trace} trace */
const keyOf = ({series, line}) => `${series.id}:${line.branch}`;

/**
 * A trace, then the same work on its testbed's other branches, then on other testbeds.
 * @param {Trace} own
 */
function relatives(own) {
  const {suite, benchmark, work} = own.series;
  const traces = [...suite.series.values()].filter((series) => series.benchmark === benchmark && series.work === work).flatMap((series) => series.traces);
  return sortBy(traces, (trace) => -(trace === own), ({series}) => -(series === own.series), ({line}) => -line.isMain, ({line}) => line.testbed);
}

/** @param {Trace} trace @param {Trace} own */
function nameBeside({series, line}, own) {
  const differing = [...series.params].filter(([key, value]) => own.series.params.get(key) !== value);
  return joined(line.testbed, line.branch, ...differing.map((pair) => pair.join("="))) || series.suite.name;
}

/** @param {Trace} trace @param {Point} point */
function origin({series}, point) {
  const file = series.suite.fileOf(point);
  return file === undefined ? "left out, to keep the report small" : file && (point.line ? `${file}:${point.line}` : file);
}

/** @param {Trace} trace @param {Point} point @param {string} name */
function pointFacts(trace, point, name) {
  const {series, points} = trace;
  const before = points[points.indexOf(point) - 1];
  /** @type {[string, import("../ui/dom.js").Child][]} */
  const facts = [
    ["Value", quantity(point.value, series.unit, 6)],
    ["From the point before", before?.value ? relative((point.value - before.value) / Math.abs(before.value)) : ""],
    ["On", name],
    ["Measured", moment(point.run.time)],
    ["Commit", commitLink(series.suite, point.run.commit)],
    ["File", origin(trace, point)],
  ];
  return facts.filter(([, value]) => value).map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value)));
}

/** @param {Trace} own */
function historyCard(own) {
  const all = relatives(own);
  const keys = chosen("with")?.split(" ").map(decodeURIComponent) ?? all.slice(0, FIRST_OVERLAID).map(keyOf);
  const shown = all.filter((trace) => trace === own || keys.includes(keyOf(trace)));
  const range = menu("last", "Runs", [["", "All"], ...[200, 50, 20].filter((count) => count < own.length).map((count) => /** @type {[string, string]} */ ([`${count}`, `Last ${count}`]))]);
  const spacing = menu("x", "Spacing", areBunched(own.points.map(({run}) => run)) ? [...SPACINGS].reverse() : SPACINGS);
  const scale = menu("y", "Scale", [["", "Fitted"], ["zero", "From zero"], ["log", "Logarithmic"]]);

  const since = range.value ? own.points[own.length - Number(range.value)].run.place : -Infinity;
  const drawn = shown.flatMap((trace) => trace.points.filter(({run}) => run.place >= since).map((point) => ({trace, point})));
  const rows = drawn.map(({trace, point}) => ({
    run: point.run, y: point.value, line: all.indexOf(trace), color: colorOf(all.indexOf(trace)),
    tooltip: {
      Value: quantity(point.value, own.series.unit, 6), On: shown.length > 1 ? nameBeside(trace, own) : "",
      Measured: moment(point.run.time), Commit: shortCommit(point.run.commit ?? ""),
    },
  }));

  const facts = h("dl", {class: "facts"});
  let chosenIndex = drawn.findIndex(({point}) => String(point.run.id) === chosen("run"));
  if (chosenIndex < 0) chosenIndex = drawn.findIndex(({point}) => point === own.latest);
  const showFacts = ({trace, point} = drawn[chosenIndex]) => facts.replaceChildren(...pointFacts(trace, point, nameBeside(trace, own)));
  showFacts();
  /** @type {import("../charts/inspector.js").Selection} */
  const selection = {
    isChosen: ({index}) => index === chosenIndex,
    choose({index}) {
      chosenIndex = index;
      showFacts();
      remember({run: drawn[index].point.run.id});
    },
  };

  const toggle = (/** @type {Trace} */ trace, /** @type {number} */ index) => h("button", {
    id: `choose-line-${index}`, class: "chip", "aria-pressed": String(shown.includes(trace)), disabled: trace === own,
    click: () => location.assign(linkWith({
      with: all.filter((other) => other !== own && shown.includes(other) !== (other === trace)).map(keyOf).map(encodeURIComponent).join(" "),
    })),
  }, swatch(colorOf(index)), nameBeside(trace, own));

  return h("figure", {class: "card"},
    h("div", {class: "controls"}, range.element, spacing.element, scale.element),
    figure(`History of ${own.series.benchmark}`, (width) => historySpec(rows, width, {
      height: HEIGHT, unit: own.series.unit, scale: scale.value, isEven: spacing.value === "even",
      changes: own.changes.filter((change) => change.status !== "muted"),
    }), {height: HEIGHT, selection}),
    all.length > 1 && cards("chips", all, toggle, {batch: Math.max(12, all.indexOf(shown[shown.length - 1]) + 1)}),
    small(shown.map(({line}) => thinning(line)).filter(Boolean).join(" ")), facts);
}

/** @param {Trace} own */
function otherMetrics({series, line}) {
  const siblings = [...line.traces.values()].map((trace) => trace.series)
    .filter((other) => other.benchmark === series.benchmark && other.settings === series.settings && other !== series);
  return siblings.length > 0 && section("metrics", "Other metrics", cards("chips", sortBy(siblings, (other) => -other.scored, (other) => other.metric),
    (other) => h("a", {class: "chip", href: chartLink(other, line.branch)}, other.metric)));
}

/** @param {Report} report */
export function chartView(report) {
  const series = report.suitesByName.get(chosen("suite") ?? "")?.series.get(Number(chosen("id")));
  const own = series?.traces.find(({line}) => line.branch === (chosen("branch") ?? "")) ?? series?.traces[0];
  if (!series || !own) return [h("h1", {}, "No such series"), note("This report does not have it. ", h("a", {href: linkTo("series")}, "Search the others."))];

  return [
    h("p", {class: "crumbs"}, h("a", {href: linkTo("series", {suite: series.suite.name})}, series.suite.name), " ", joined(" ", own.line.testbed, own.line.branch).trim()),
    h("h1", {}, series.benchmark),
    h("p", {class: "subtitle"}, h("span", {class: "metric"}, metricName(series)), " ", series.settings),
    historyCard(own),
    own.changes.length > 0 && section("changes", "Changes", changeTable([...own.changes].reverse(), {ofOneSeries: true})),
    otherMetrics(own),
    section("runs", "Runs", table([
      ["Measured", ({run}) => moment(run.time), "brief"],
      ["Value", ({value}) => quantity(value, series.unit, 6), "number"],
      own.points.some(({run}) => run.commit) && ["Commit", ({run}) => commitLink(series.suite, run.commit), "since"],
      own.points.some((point) => origin(own, point)) && ["File", (point) => origin(own, point), "text"],
    ], [...own.points].reverse(), {batch: 10})),
  ];
}

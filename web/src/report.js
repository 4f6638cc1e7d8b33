// The report's header, and moving between its views.
/** @import {Report} from "./data/model.js" */
/** @import {Child} from "./ui/dom.js" */
import {extent, sum} from "./data/lists.js";
import {h, small} from "./ui/dom.js";
import {counted, day, joined} from "./ui/format.js";
import {currentRoute, linkTo} from "./ui/route.js";
import {branchesView, branchView} from "./views/branches.js";
import {changesView} from "./views/changes.js";
import {chartView} from "./views/chart.js";
import {fleetView} from "./views/fleet.js";
import {overview} from "./views/overview.js";
import {problemsView} from "./views/problems.js";
import {rankingsView} from "./views/rankings.js";
import {seriesView} from "./views/series.js";
import {sweepsView} from "./views/sweeps.js";

/** @typedef {{show: (report: Report) => Child[], tab: string, isOffered?: (report: Report) => unknown}} View */

/** @type {Map<string, View>} A view that is not offered belongs to the tab of another. */
const VIEWS = new Map(Object.entries(/** @type {Record<string, View>} */ ({
  overview: {show: overview, tab: "Overview", isOffered: () => true},
  series: {show: seriesView, tab: "Series", isOffered: (report) => report.traces.length},
  chart: {show: chartView, tab: "Series"},
  changes: {show: changesView, tab: "Changes", isOffered: (report) => report.changes.length},
  branches: {show: branchesView, tab: "Branches", isOffered: (report) => report.branches.length || report.suites.some((suite) => suite.otherBranches)},
  branch: {show: branchView, tab: "Branches"},
  rankings: {show: rankingsView, tab: "Rankings", isOffered: (report) => report.traces.length},
  sweeps: {show: sweepsView, tab: "Sweeps", isOffered: (report) => report.traces.length},
  fleet: {show: fleetView, tab: "Fleet", isOffered: (report) => report.suites.some((suite) => suite.outliers.length || suite.heatMap)},
  problems: {show: problemsView, tab: "Problems", isOffered: (report) => report.suites.some((suite) => suite.problems.total || suite.stopped.length)},
})));

const KEPT_VIEWS = 10;

/** @param {Report} report */
function span(report) {
  const runs = sum(report.lines.map((line) => line.totalRuns));
  const days = () => new Set(extent(report.lines.flatMap((line) => line.runs.map((run) => run.time))).map(day));
  return joined(report.labels, runs > 0 && `${counted(runs, "run")}, ${[...days()].join(" to ")}`);
}

/** @param {Report} report */
export function showReport(report) {
  const tabs = [...VIEWS].filter(([, view]) => view.isOffered?.(report)).map(([name, {tab}]) => h("a", {href: linkTo(name)}, tab));
  const main = h("main", {tabindex: -1});
  document.body.append(
    h("header", {}, h("div", {class: "brand"}, h("b", {}, "Benchmark report"), small(span(report))), h("nav", {}, tabs)), main);

  // Back returns to a view as it was left: as long, and scrolled as far.
  /** @type {Map<string, {content: HTMLElement, scrollY: number, focus: Element | null}>} */
  const visited = new Map();
  /** @type {{key: string, view: View, content: HTMLElement} | undefined} */
  let shown;

  function navigate() {
    const view = VIEWS.get(currentRoute().view) ?? /** @type {View} */ (VIEWS.get("overview"));
    const focus = document.activeElement;
    const staysPut = view === shown?.view && focus?.id.startsWith("choose-");
    const top = scrollY;
    if (shown) visited.set(shown.key, {content: shown.content, scrollY, focus});
    if (!history.state) history.replaceState(String(Math.random()), "");

    const before = visited.get(history.state);
    const content = before?.content ?? h("div", {}, view.show(report));
    visited.delete(history.state);
    if (visited.size > KEPT_VIEWS) visited.delete([...visited.keys()][0]);
    main.replaceChildren(content);
    for (const tab of tabs) tab.ariaCurrent = tab.textContent === view.tab ? "page" : null;
    document.title = joined(content.querySelector("h1")?.textContent, "Benchmark report");

    const nextFocus = before?.focus ?? (staysPut ? document.getElementById(focus?.id ?? "") : null) ?? main;
    if (shown && nextFocus instanceof HTMLElement) nextFocus.focus({preventScroll: true});
    scrollTo(0, before?.scrollY ?? (staysPut ? top : 0));
    shown = {key: history.state, view, content};
  }

  history.scrollRestoration = "manual";
  addEventListener("hashchange", navigate);
  navigate();
}

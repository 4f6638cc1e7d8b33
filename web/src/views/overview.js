// What needs attention, then how each suite is doing.
/** @import {Event, Line, Report, Run, Suite} from "../data/model.js" */
import {figure} from "../charts/figure.js";
import {areBunched, historySpec} from "../charts/history.js";
import {colorOf, COLORS, legend} from "../charts/parts.js";
import {extent, last, sortBy, sum} from "../data/lists.js";
import {magnitude} from "../data/model.js";
import {rangeLink} from "../ui/commits.js";
import {h, note, section, small} from "../ui/dom.js";
import {counted, day, digits, joined, moment, quantity, relative, shortCommit} from "../ui/format.js";
import {cards, table} from "../ui/lists.js";
import {alsoChanged, badge, changeBadge, chartLink, lineName, seriesCell, thinning} from "../ui/names.js";
import {linkTo} from "../ui/route.js";
import {sparkline} from "../ui/sparkline.js";
import {branchTable, isWorse} from "./branches.js";
import {outlierTable} from "./fleet.js";
import {rank, rankingCard} from "./rankings.js";

/** @param {number} number @param {string} one @param {string} many @param {string} href */
const tile = (number, one, many, href, isBad = false) =>
  h("a", {href, class: `card tile${isBad ? " bad" : ""}`}, h("b", {}, number.toLocaleString("en")), " ", number === 1 ? one : many);

/** @param {Report} report */
function tiles(report) {
  const open = report.changes.filter((change) => change.isOpenRegression).length;
  const worse = report.branches.filter(isWorse).length;
  const stopped = sum(report.suites.map((suite) => suite.stopped.length));
  const problems = sum(report.suites.map((suite) => suite.problems.total));
  return h("div", {class: "tiles"},
    report.traces.some((trace) => trace.length > 2) && tile(open, "open regression", "open regressions", linkTo("changes"), open > 0),
    report.branches.length > 0 && tile(worse, "branch looks worse", "branches look worse", linkTo("branches"), worse > 0),
    report.outliers.length > 0 && tile(report.outliers.length, "outlier in the fleet", "outliers in the fleet", linkTo("fleet"), true),
    tile(report.traces.length, "series", "series", linkTo("series")),
    stopped > 0 && tile(stopped, "series stopped", "series stopped", linkTo("problems")),
    problems > 0 && tile(problems, "problem", "problems", linkTo("problems")));
}

/** @param {Event} event */
function eventCard({suite, changes, presentSize}) {
  const {cause, trace, size} = changes[0];
  const testbeds = new Set(changes.map((change) => change.trace.line.testbed));
  return h("article", {class: "card event"},
    h("div", {class: "cause"},
      h("h3", {}, badge(presentSize, "regression"), " ", joined(suite.name, testbeds.size > 1 ? counted(testbeds.size, "testbed") : trace.line.testbed, trace.line.branch)),
      h("p", {}, `${counted(changes.length, "series", "series")} since ${day(cause.time)}`,
        Math.abs(magnitude(presentSize) / magnitude(size) - 1) > 0.1 && `, at first ${relative(size)}`),
      h("p", {}, rangeLink(suite, cause)), alsoChanged(cause)),
    table([
      ["Series", ({trace: {series, line}}) => seriesCell(series, chartLink(series, line.branch), testbeds.size > 1 ? line.testbed : ""), "name"],
      ["History", (change) => sparkline(change.trace), "spark"],
      ["Level", ({before, after, trace: {series}}) => `${quantity(before, series.unit)} → ${quantity(after, series.unit)}`, "number"],
      ["Change", (change) => [changeBadge(change), small(change.note)], "number"],
    ], changes, {batch: 3}));
}

/** @typedef {{line: Line, runs: (Run & {score: number})[]}} Scores */

/**
 * A run that is only compared with itself has no score worth showing.
 * @param {Suite} suite
 * @returns {Scores[]}
 */
const scoresOf = (suite) => suite.lines
  .map((line) => ({line, runs: /** @type {Scores["runs"]} */ (line.runs.filter((run) => run.score))}))
  .filter(({runs}) => runs.length > 1 || (runs.length === 1 && runs[0].score !== 1000));

/** @param {Scores[]} all the lines of one suite */
function scoreCard(all) {
  const {suite} = all[0].line;
  const shown = sortBy(all, ({line}) => -line.isMain, ({runs}) => all.length > COLORS.length ? last(runs).score : 0).slice(0, COLORS.length);
  const rows = () => shown.flatMap(({line, runs}, i) => runs.map((run) => ({
    run, y: run.score, line: i, color: colorOf(i),
    tooltip: {Score: digits(run.score, 5), On: lineName(line), Measured: moment(run.time), Commit: shortCommit(run.commit ?? ""), Missing: run.missing ? counted(run.missing, "series", "series") : ""},
  })));
  return h("figure", {class: "card score"},
    h("h3", {}, h("a", {href: linkTo("series", {suite: suite.name})}, suite.name)),
    figure(`Scores of ${suite.name}`, (width) => historySpec(rows(), width, {height: 150, unit: "", isEven: areBunched(shown[0].runs)}), {height: 150}),
    legend(shown.map(({line, runs}) => [lineName(line) || "Latest", " ", h("b", {}, digits(last(runs).score, 4))])),
    small(joined(shown.length < all.length && `The ${shown.length} lowest of ${all.length} lines, default branches first.`, ...shown.map(({line}) => thinning(line)).filter(Boolean).slice(0, 1))));
}

/** @param {Scores[]} scores */
function swing(scores) {
  const [low, high] = extent(scores.map(({runs}) => last(runs).score));
  return Math.max(Math.log(high / 1000), Math.log(1000 / low));
}

/** @param {Suite[]} suites */
const suiteTable = (suites) => table([
  ["Suite", (suite) => h("a", {href: linkTo("series", {suite: suite.name})}, suite.name), "name"],
  ["Series", (suite) => digits(suite.traces.length), "number"],
  ["Testbeds", (suite) => new Set(suite.lines.map((line) => line.testbed)).size, "number"],
  ["Runs", (suite) => digits(sum(suite.lines.map((line) => line.totalRuns))), "number"],
  ["Latest run", (suite) => day(extent(suite.lines.flatMap((line) => line.runs.map((run) => run.time)))[1]), "number"],
], suites, {batch: 100});

/** @param {Report} report */
export function overview(report) {
  const events = sortBy(report.suites.flatMap((suite) => suite.events), (event) => -magnitude(event.presentSize));
  const scores = sortBy(report.suites.map(scoresOf).filter((lines) => lines.length), (lines) => -swing(lines));
  const worse = report.branches.filter(isWorse);
  const measured = report.suites.filter((suite) => suite.traces.length);
  // Without a history, the values themselves are the news.
  const rankings = scores.length ? [] : rank(report.traces, "testbed");
  return [
    tiles(report),
    !measured.length && note(report.labels ? "No stored run has these labels." : "The store has no results. Load logs with benchlog push or benchlog_ingest()."),
    measured.length > 0 && !events.length && !scores.length && note("There are no scores or regressions yet. They need later runs on the same testbed."),
    events.length > 0 && section("events", "Open regressions", cards("stack", events, eventCard, {batch: 4})),
    worse.length > 0 && section("branches", "Branches that look worse than their baseline", branchTable(worse, {batch: 5})),
    scores.length > 0 && section("scores", "Scores", note("The baseline scores 1000, and higher is better."), cards("grid wide", scores, scoreCard, {batch: 12})),
    report.outliers.length > 0 && section("outliers", "Outliers in the fleet", outlierTable(report.outliers, {batch: 5})),
    rankings.length > 0 && section("rankings", "Testbeds on equal work", cards("grid wide", rankings, (ranked) => rankingCard(ranked, "testbed"), {batch: 6})),
    measured.length > 0 && section("suites", "Suites", suiteTable(measured)),
  ];
}

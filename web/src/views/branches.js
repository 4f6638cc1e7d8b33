// Branches against their baselines, as benchlog_compare judges them.
/** @import {Line, Report, Verdict} from "../data/model.js" */
/** @import {Paging} from "../ui/lists.js" */
import {groupBy, last, sortBy, sum} from "../data/lists.js";
import {magnitude} from "../data/model.js";
import {commitLink} from "../ui/commits.js";
import {searchable} from "../ui/controls.js";
import {h, note, small} from "../ui/dom.js";
import {counted, day, joined, quantity, relative} from "../ui/format.js";
import {table} from "../ui/lists.js";
import {badge, chartLink, seriesCell} from "../ui/names.js";
import {chosen, linkTo} from "../ui/route.js";

const VERDICTS = ["regression", "suspect", "missing", "improvement", "too few samples", "new", "unchanged"];

/** @param {Line} line */
export const isWorse = (line) => line.verdicts.some((verdict) => verdict.looksWorse);

/** @param {Line} line */
const inOrder = (line) => sortBy(line.verdicts,
  ({looksWorse, verdict}) => looksWorse ? 0 : VERDICTS.indexOf(verdict), ({change}) => -magnitude(change));

/** @param {Verdict} verdict */
const verdictBadge = ({verdict, change, looksWorse, baseline, contender}) => baseline !== null && contender !== null
  && badge(change, verdict === "regression" || verdict === "improvement" ? verdict : looksWorse ? "suspect" : "settled");

/** @param {Line} line */
const tally = (line) => sortBy(groupBy(line.verdicts, ({verdict}) => verdict), ([verdict]) => VERDICTS.indexOf(verdict))
  .map(([verdict, {length}]) => `${verdict}: ${length.toLocaleString("en")}`).join(", ");

/** @param {Line[]} lines @param {Paging} paging */
export function branchTable(lines, paging) {
  const rows = lines.map((line) => ({line, worst: inOrder(line).find((verdict) => verdict.looksWorse)}));
  return table([
    ["Branch", ({line}) => [
      h("a", {href: linkTo("branch", {suite: line.suite.name, testbed: line.testbed, branch: line.branch})}, line.branch || "(no branch)"),
      small(joined(line.suite.name, line.testbed))], "name"],
    ["Worst", ({worst}) => worst ? [verdictBadge(worst), " ", worst.series.benchmark, small(joined(worst.series.metric, worst.series.settings))] : "", "text"],
    ["Verdicts", ({line}) => tally(line), "text"],
    ["Latest run", ({line}) => [day(last(line.runs).time), small(commitLink(line.suite, last(line.runs).commit))], "since"],
  ], sortBy(rows, ({worst}) => worst ? -magnitude(worst.change) : 0, ({line}) => -last(line.runs).time), paging);
}

/** @param {Report} report */
export function branchesView(report) {
  const others = sum(report.suites.map((suite) => suite.otherBranches));
  return [
    h("h1", {}, "Branches"),
    ...searchable([], report.branches, (line) => joined(line.suite.name, line.testbed, line.branch),
      (found) => [found.length ? branchTable(found, {batch: 40, endless: true}) : note("No branch to compare.")]),
    others > 0 && note(`Left out: ${counted(others, "older branch", "older branches")}. To see one, make a report with its label branch.`),
  ];
}

/** @param {Report} report */
export function branchView(report) {
  const line = report.branches.find(({suite, testbed, branch}) => suite.name === chosen("suite") && testbed === chosen("testbed") && branch === chosen("branch"));
  if (!line) return [h("h1", {}, "No such branch"), note("This report does not have it.")];

  const textOf = (/** @type {Verdict} */ {series, verdict}) => joined(series.benchmark, series.settings, series.metric, verdict);
  return [
    h("p", {class: "crumbs"}, joined(line.suite.name, line.testbed)),
    h("h1", {}, `${line.branch || "(no branch)"} against ${line.baselineBranch || "the default branch"}`),
    h("p", {class: "subtitle"}, tally(line)),
    ...searchable([], inOrder(line), textOf, (found) => [table([
      ["Series", ({series}) => seriesCell(series, chartLink(series, line.branch)), "name"],
      ["Change", (verdict) => [verdictBadge(verdict),
        verdict.low !== null && verdict.high !== null && small(`${relative(verdict.low)} to ${relative(verdict.high)}`)], "number"],
      ["Verdict", ({verdict}) => verdict, "brief"],
      ["Baseline → branch", ({baseline, contender, baselineRuns, contenderRuns, series}) => [
        [baseline, contender].map((value) => quantity(value, series.unit) || "none").join(" → "),
        small(`${baselineRuns} → ${counted(contenderRuns, "run")}`)], "number"],
    ], found, {batch: 40, endless: true})]),
  ];
}

// What failed to load or to run, and the series that have stopped.
/** @import {Report} from "../data/model.js" */
import {groupBy, sortBy, sum} from "../data/lists.js";
import {h, note, section, small} from "../ui/dom.js";
import {counted, day, joined} from "../ui/format.js";
import {table} from "../ui/lists.js";
import {chartLink} from "../ui/names.js";

/** @param {Report} report */
function failures(report) {
  const problems = sortBy(report.suites.flatMap((suite) => suite.problems.newest), (problem) => -problem.time);
  const total = sum(report.suites.map((suite) => suite.problems.total));
  return total > 0 && section("failures", "Logs and runs",
    problems.length < total && note(`The newest ${problems.length} of ${counted(total, "problem")}. The view benchlog_problems has them all.`),
    table([
      ["Log", ({file, line, benchmark}) => [file && line ? `${file}:${line}` : file, small(benchmark)], "name"],
      ["Date", ({time}) => day(time), "brief"],
      ["Status", ({status}) => status, "brief"],
      ["Problem", ({problem}) => problem, "text"],
    ], problems));
}

/** @param {Report} report */
function stopped(report) {
  const benchmarks = report.suites.flatMap((suite) => [...groupBy(suite.stopped,
    ({series, latest}) => JSON.stringify([series.testbed, series.benchmark, series.settings, latest.run.id])).values()]);
  return benchmarks.length > 0 && section("stopped", "Series that stopped", table([
    ["Benchmark", ([{series, line}]) => [
      h("a", {href: chartLink(series, line.branch)}, series.benchmark), small(joined(series.settings, series.suite.name, series.testbed))], "name"],
    ["Metrics", (traces) => traces.map(({series}) => series.metric).sort().join(", "), "text"],
    ["Last seen", ([{latest}]) => day(latest.run.time), "brief"],
  ], sortBy(benchmarks, ([{latest}]) => -latest.run.time)));
}

/** @param {Report} report */
export const problemsView = (report) => [h("h1", {}, "Problems"), failures(report), stopped(report)];

// The hosts, links and GPUs that are worse than their peers, and heat maps of the tests between hosts.
/** @import {Outlier} from "../data/given.js" */
/** @import {Report} from "../data/model.js" */
/** @import {Paging} from "../ui/lists.js" */
import {figure} from "../charts/figure.js";
import {sortBy} from "../data/lists.js";
import {h, note, section, small} from "../ui/dom.js";
import {counted, joined, quantity} from "../ui/format.js";
import {table} from "../ui/lists.js";
import {badge} from "../ui/names.js";

/**
 * The share of a healthy peer's work that gets done. A failed test does none.
 * @param {Outlier} outlier
 */
const health = ({ratio, failures, tests}) => (ratio ?? 1) * (1 - failures / Math.max(tests, 1));

/** @param {Outlier[]} outliers @param {Paging} [paging] */
export const outlierTable = (outliers, paging) => table([
  ["Outlier", ({host, peer, kind, device, suite}) => [
    h("b", {}, [host, peer].filter(Boolean).join(" ↔ ") || "(unnamed host)"), small(joined(device ?? kind, suite))], "name"],
  ["Speed against peers", ({ratio}) => ratio !== null && badge(ratio - 1, ratio < 0.97 ? "regression" : "settled"), "number"],
  ["Failed", ({failures, tests}) => `${failures} of ${counted(tests, "test")}`, "number"],
  ["Example", ({benchmark, metric, value, expected, unit, source_file: file}) => [
    joined(benchmark, value !== null && `${metric} ${quantity(value, unit ?? "")}`, value !== null && expected !== null && `peers ${quantity(expected, unit ?? "")}`),
    small(file)], "text"],
], sortBy(outliers, health), paging);

/** @param {Report} report */
export const fleetView = (report) => [
  h("h1", {}, "Fleet"),
  report.outliers.length ? outlierTable(report.outliers) : note("No host, link or GPU is worse than its peers."),
  ...report.suites.map(({name, heatMap}, i) => heatMap && section(`pairs-${i}`, `Pairs of hosts in ${name}`,
    h("figure", {class: "card map"}, figure(`Pairs of hosts in ${name}`, () => structuredClone(heatMap), {height: 400})))),
];

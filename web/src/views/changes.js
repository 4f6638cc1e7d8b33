// Changes of level, largest ratio first.
/** @import {Change, Report} from "../data/model.js" */
/** @import {Paging} from "../ui/lists.js" */
import {sortBy} from "../data/lists.js";
import {magnitude} from "../data/model.js";
import {rangeLink} from "../ui/commits.js";
import {menu, searchable, suiteMenu} from "../ui/controls.js";
import {h, note, small} from "../ui/dom.js";
import {counted, day, joined, quantity} from "../ui/format.js";
import {table} from "../ui/lists.js";
import {alsoChanged, changeBadge, chartLink, lineName, searchText, seriesCell} from "../ui/names.js";

/** @param {Change[]} changes @param {Paging & {ofOneSeries?: boolean}} options */
export const changeTable = (changes, {ofOneSeries, ...paging}) => table([
  !ofOneSeries && ["Series", ({trace: {series, line}, cause}) =>
    seriesCell(series, chartLink(series, line.branch, cause.run), joined(series.suite.name, lineName(line))), "name"],
  ["Change", (change) => [changeBadge(change), small(joined(change.direction, change.status)), small(change.note)], "brief"],
  ["Level", ({before, after, trace: {series}}) => `${quantity(before, series.unit)} → ${quantity(after, series.unit)}`, "number"],
  ["Since", ({cause, trace}) => [day(cause.time), small(rangeLink(trace.series.suite, cause))], "since"],
  changes.some(({cause}) => cause.also) && ["Also changed", ({cause}) => alsoChanged(cause), "text"],
], changes, paging);

/** @type {Record<string, (change: Change) => boolean>} */
const KINDS = {
  "Open regressions": (change) => change.isOpenRegression,
  "Improvements": (change) => change.direction === "improvement",
  "All changes": () => true,
};

/** @param {Report} report */
export function changesView(report) {
  const {suites, element} = suiteMenu(report, report.suites.filter((suite) => suite.changes.length));
  const kind = menu("kind", "Show", Object.keys(KINDS));
  const order = menu("order", "Order", [["ratio", "Largest first"], ["time", "Newest first"]]);
  const changes = sortBy(suites.flatMap((suite) => suite.changes).filter(KINDS[kind.value]),
    ({cause}) => order.value === "time" ? -cause.time : 0, (change) => -magnitude(change.size));
  const textOf = (/** @type {Change} */ {trace, cause}) => joined(searchText(trace), cause.good, cause.bad);
  return [h("h1", {}, "Changes"), ...searchable([element, kind.element, order.element], changes, textOf, (found) => [
    note(`${counted(found.length, "change")}.`,
      found.some(({trace}) => trace.line.isThinned) && " A thinned series keeps its open regressions and its latest five changes."),
    found.length > 0 && changeTable(found, {batch: 40, endless: true}),
  ])];
}

// Every page has this script. Its data says whether it is a report or a list of charts.
/** @import {GivenCharts, GivenReport} from "./data/given.js" */
import {figure} from "./charts/figure.js";
import {Report} from "./data/model.js";
import {showReport} from "./report.js";
import {h, note} from "./ui/dom.js";

/** @param {GivenCharts} given */
function showCharts({title, charts}) {
  const titleOf = (/** @type {any} */ spec) => spec?.params?.[0]?.value?.title;
  document.title = title ?? titleOf(charts[0]) ?? "benchlog";
  document.body.append(h("main", {}, title && h("h1", {}, title), !charts.length && note("There is nothing to draw."),
    charts.map((spec) => h("figure", {class: "card"}, figure(titleOf(spec) ?? "Chart", () => structuredClone(spec))))));
}

/** @type {GivenCharts | GivenReport} */
const given = JSON.parse(document.getElementById("data")?.textContent ?? "");
if ("charts" in given) showCharts(given);
else showReport(new Report(given));

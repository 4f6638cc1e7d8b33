// Opens the dashboards on each store of grafana_scenes.sh, follows their links, and prints TAP.
import { readdirSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { startBrowser } from "./browser.js";

const FOLDER = `${process.env.ROOT}/grafana/dashboards`;
const DASHBOARDS = new Map(readdirSync(FOLDER).map((file) => JSON.parse(readFileSync(`${FOLDER}/${file}`, "utf8")))
  .map((dashboard) => [dashboard.uid.replace("benchlog-", ""), dashboard]));
const { AWKWARD } = process.env;
const browser = await startBrowser(["empty", "examples", "awkward", "old"]);
let testsRun = 0;

function check(got, wanted, description) {
  const holds = isDeepStrictEqual(got, wanted);
  console.log(`${holds ? "ok" : "not ok"} ${++testsRun} - ${description}`);
  if (!holds) console.log(`#    got: ${JSON.stringify(got)}\n# wanted: ${JSON.stringify(wanted)}`);
}

function visit(name, store, choices = {}, search = "") {
  return browser.open(DASHBOARDS.get(name), `var-datasource=${store}&${search}`, choices);
}

function follow(link) {
  const [, name, search] = link.match(/^\/d\/benchlog-(\w+)\?(.*)$/);
  return browser.open(DASHBOARDS.get(name), search, {});
}

function fields({ panels }, title) {
  return panels.findLast((panel) => panel.title === title).fields;
}

function column(shown, title, name) {
  return fields(shown, title).find((field) => field.name === name);
}

function menu({ variables }, name) {
  return variables.find((variable) => variable.name === name);
}

// Grafana keeps a value from a URL even if the menu lacks it.
function faults({ variables, panels }) {
  const isOffered = ({ value, options }) => !options ||
    [value].flat().every((chosen) => chosen === "$__all" || options.some((option) => option.value === chosen));
  return [
    ...variables.filter(({ error }) => error).map(({ name, error }) => `${name}: ${error}`),
    ...variables.filter((variable) => !isOffered(variable)).map(({ name }) => `${name} is not in its menu`),
    ...panels.flatMap(({ title, errors }) => errors.map((error) => `${title}: ${error}`)),
  ];
}

// Annotations have no type, and may well be absent.
function emptyPanels({ panels }) {
  return panels.filter(({ type, fields }) => type && fields.length === 0).map(({ title }) => title);
}

async function checkOpening() {
  for (const name of DASHBOARDS.keys()) {
    check(faults(await visit(name, "empty")), [], `empty: ${name} opens without an error`);
    for (const store of ["examples", "awkward"]) {
      const shown = await visit(name, store);
      check([faults(shown), emptyPanels(shown)], [[], []], `${store}: every panel of ${name} has data`);
    }
  }
}

// Some suites have a single run, and so nothing to compare it with.
async function checkEverySuite(name) {
  const found = [];
  for (const { label } of menu(await visit(name, "examples"), "suite").options) {
    found.push(...faults(await visit(name, "examples", {}, `var-suite=${label}`)));
  }
  check(found, [], `${name} opens on every suite without an error`);
}

async function checkLinks(store, name, title, choices) {
  const shown = await visit(name, store, choices);
  const { links } = column(shown, title, "link");
  const benchmarks = column(shown, title, "benchmark").values;
  for (const row of new Set([0, links.length - 1])) {
    const chart = await follow(links[row]);
    const { options, value } = menu(chart, "benchmark");
    check([faults(chart), menu(chart, "datasource").value, options.find((option) => option.value === value)?.label,
      fields(chart, "History").filter((field) => !["time", "unit"].includes(field.name)).length],
    [[], store, benchmarks[row], 1], `${store}: link ${row + 1} of ${name}'s "${title}" draws its series`);
    if (title === "Open regressions") {
      check(column(chart, "Regressions", "time")?.values.length, 1, `${store}: that chart marks the regression`);
    }
  }
}

async function checkMenus() {
  const suite = `gpu_perf${AWKWARD}`;
  const testbed = `Cirrus-80GB${AWKWARD}`;
  const all = await visit("series", "awkward", { suite });
  const one = await visit("series", "awkward", { suite, testbed });
  check([faults(all), menu(all, "testbed").options.map(({ label }) => label)],
    [[], ["Aurora-24GB", "Borealis-48GB", "Cirrus-80GB"].map((gpu) => gpu + AWKWARD)],
    "choosing a suite fills the menus below it, with names as they are");
  check([all, one].map((shown) => column(shown, "Latest run", "name").values.length), [6, 2],
    "All draws every testbed, and a choice only its own");
}

async function checkOldStore() {
  const overview = await visit("overview", "old");
  check(["branch", "series", "times worse", "change"].map((name) => column(overview, "Open regressions", name).texts),
    [["slower", "main", "main"], ["2", "1", "2"], ["2.50", "2.50", "1.80"], ["-60.0%", "-60.0%", "80.0%"]],
    "regressions have a row for each cause, and rank by ratio");

  const compared = await visit("compare", "old");
  check(["verdict", "benchmark"].map((name) => column(compared, "Series", name).values),
    [["regression", "regression", "missing"], ["rate", "time", "other time"]], "comparisons rank by ratio");
  check(column(compared, "Speedup", "speedup").texts, [Math.sqrt(0.4 / 1.8).toFixed(3)], "the speedup is the mean of what paired");

  const chart = await follow(column(overview, "Open regressions", "link").links[1]);
  const [times, line] = fields(chart, "History");
  const commitDay = (number) => Date.UTC(2020, 0, 1 + number);
  check([times.values[0], times.values.at(-1), line.values[0] > line.values.at(-1), column(chart, "Regressions", "time").values],
    [commitDay(1), commitDay(60), true, [commitDay(20)]],
    "commits that were measured backwards are drawn and marked in their own order");
}

async function checkFleet() {
  const shown = await visit("fleet", "awkward", { suite: `pairs${AWKWARD}` });
  const host = (number) => `n${number}${AWKWARD.split(",")[0]}`;
  check(column(shown, "Outliers", "host").values, [host(3)], "the slow host is the only outlier");
  check([column(shown, "Host by host", "host\\peer").values.slice(0, 4), column(shown, "Host by host", host(1)).texts.slice(0, 4)],
    [[1, 2, 3, 4].map(host), ["", "100%", "50%", "100%"]], "the matrix has a row and a column for each host");
}

async function checkServing() {
  const best = async (choices, search = "") => {
    const shown = await visit("serving", "examples", choices, `var-suite=sweep&${search}`);
    return ["rate", "latency", "settings"].map((name) => column(shown, "Best under the bound", name).texts[0]);
  };
  check(await best({}), ["800", "1.60 s", "max_concurrency=16 tp=1"], "serving opens on the most tokens per GPU within 2 s");
  check(await best({}, "var-bound=0.5"), ["400", "400 ms", "max_concurrency=4 tp=1"], "the bound can be typed");
  check(await best({ rate: "tokens/s" }, "var-bound="), ["2400", "4.80 s", "max_concurrency=64 tp=2"],
    "the rate can be chosen, and an empty bound is none");
}

await checkOpening();
for (const store of ["examples", "awkward", "old"]) {
  await checkLinks(store, "overview", "Open regressions");
  await checkLinks(store, "overview", "Stopped series");
  await checkLinks(store, "compare", "Series");
}
await checkEverySuite("compare");
await checkEverySuite("series");
await checkMenus();
await checkOldStore();
await checkFleet();
await checkServing();
await browser.stop();
console.log(`1..${testsRun}`);

// Checks what the pages show and do in a browser, and prints TAP.
import {execFileSync} from "node:child_process";
import {createHash} from "node:crypto";
import {writeFileSync} from "node:fs";
import {isDeepStrictEqual} from "node:util";
import {LIBRARIES, startBrowser} from "./browser.js";

const AWKWARD_NAMES = [
  "</script><script>document.title = 'ran'</script>",
  "<!-- <script> ]]> <img src=x>",
  `it's "quoted" \\ &amp; %s \\u0041`,
  "datum.value + 1",
  "a.b[0]['c']",
  '{"signal": "width"}',
  "__proto__",
  "constructor",
  "café µ",
];

const browser = await startBrowser();
let testsRun = 0;

function is(got, wanted, description) {
  const passed = isDeepStrictEqual(got, wanted);
  console.log(`${passed ? "ok" : "not ok"} ${++testsRun} - ${description}`);
  if (!passed) console.log(`#    got: ${JSON.stringify(got)}\n# wanted: ${JSON.stringify(wanted)}`);
}

// A script may use :'url' and the given variables.
function psql(script, variables = {}, env = {}) {
  const options = Object.entries({ON_ERROR_STOP: 1, url: browser.baseUrl, ...variables}).map(([name, value]) => `-v${name}=${value}`);
  return execFileSync("psql", ["-XqAt", ...options], {input: script, env: {...process.env, ...env}, maxBuffer: Infinity});
}

// Saves a page as a user would, and opens the file.
async function open(...query) {
  writeFileSync("page.html", psql(...query));
  return browser.open("page.html");
}

const texts = (within, selector) => within.locator(selector).allTextContents();
const count = (within, selector) => within.locator(selector).count();
const visibleLines = (page) => count(page, ".mark-line path[d]");

async function tooltip(page, point) {
  await page.mouse.move(0, 0);
  await point.hover({force: true});
  await page.waitForSelector("#vg-tooltip-element.visible");
  return texts(page, "#vg-tooltip-element td");
}

// Vega redraws in the frames that follow.
async function click(page, target) {
  await target.click({force: true});
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

async function testReport() {
  const {page, complaints} = await open("SELECT benchlog_report(base_url => :'url')");
  is(await count(page, "figure svg"), 9, "the report draws three regressions and six suites");
  is(await count(page, ".changes_marks line"), 3, "each regression is marked");
  const figure = page.locator("figure", {hasText: "resnet50"});
  const stored = psql(`
    SELECT to_char(time, 'YYYY-MM-DD HH24:MI') || ' UTC', round(value::numeric * 1000, 4)::float8 || ' ms', commit
    FROM benchlog_regressions AS r, LATERAL (SELECT value, commit FROM benchlog_timeseries AS t
        WHERE (t.series_id, t.run_id) = (r.series_id, r.first_bad_run_id)) AS bad
    WHERE benchmark = 'resnet50'`).toString().trim().split("|");
  is(await tooltip(page, figure.locator(".points_marks path").nth(39)),
    ["Date", stored[0], "Value", stored[1], "Note", stored[2]], "hovering shows a stored run's time, value and commit");
  is(await page.$$eval("script[src]", (scripts) => scripts.map((script) => [script.src, script.integrity])),
    LIBRARIES.map(({path, content}) => [browser.baseUrl + path, `sha384-${createHash("sha384").update(content).digest("base64")}`]),
    "the pinned versions and hashes are those of the npm packages");

  await page.setViewportSize({width: 400, height: 800});
  await page.waitForFunction(() => document.querySelector("figure svg").clientWidth < 340);
  is(await page.evaluate(() => document.documentElement.scrollWidth), 400, "the report fits a phone");
  is(complaints, [], "with nothing on the console");
}

async function testMissingLibraries(folder, complaint) {
  const {page, complaints} = await open("SELECT benchlog_report(base_url => :'url' || :'folder')", {folder});
  is(complaints.some((text) => text.includes(complaint)), true, `libraries under ${folder} do not load`);
  is(await texts(page, "[data-chart]"), Array(9).fill("This chart cannot be drawn: the Vega libraries did not load."),
    "each chart says so");
  is(await page.getByRole("cell", {name: "cuda_version: 12.4 to 12.6"}).first().isVisible(), true, "and tables stay readable");
}

async function testSweep() {
  const files = {dir: process.env.TEST_DIR};
  psql(`\\i store.sql
    SELECT write_file(format('%s/sweep/%s/%s.json', :'dir', folder, day), result('2.0.dev2024030' || day, seconds / day))
    FROM (VALUES ('new', 0.8), ('old', 1)) AS folders (folder, seconds), generate_series(1, 3) AS day`, files);
  const plot = (subscores) => open(
    `SELECT torchbench_plot(:'dir' || '/sweep', :'dir' || '/sweep/old/1.json', ${subscores}, base_url => :'url')`, files);

  const {page, complaints} = await plot(false);
  const legend = page.locator(".role-legend-label text");
  const points = page.locator(".points_marks path");
  is([await legend.allTextContents(), await visibleLines(page), await points.count()], [["new", "old"], 2, 6],
    "a sweep has a line with points per folder");
  is(await texts(page, ".role-axis-label text").then((labels) => labels.slice(0, 4)), ["Mar 1, 2024", "Mar 2", "Mar 3", "0"],
    "dates along the bottom, and scores from 0");
  is(await tooltip(page, points.nth(1)), ["Series", "new", "Date", "2024-03-02", "Score", "2,500", "Note", "2.json"],
    "hovering shows date and score");

  await click(page, legend.first());
  is([await visibleLines(page), await points.count()], [1, 3], "a click on the legend hides a line");
  is((await tooltip(page, points.first()))[1], "old", "and leaves the other");
  await click(page, points.first());
  await click(page, page.locator(".role-title text"));
  is(await visibleLines(page), 1, "clicks elsewhere change nothing");
  await click(page, page.locator(".role-legend-symbol path").first());
  is(await visibleLines(page), 2, "a second click brings it back");
  is(complaints, [], "with nothing on the console");
  is(await visibleLines((await plot(true)).page), 10, "subscores on request");
}

async function testOddValues() {
  const {page, complaints} = await open(`
    SELECT benchlog_page(jsonb_agg((
        SELECT benchlog_chart(jsonb_agg(jsonb_build_object('time', to_timestamp(i), 'value', value)), unit => 's')
        FROM unnest(list::float8[]) WITH ORDINALITY AS points (value, i))), base_url => :'url')
    FROM unnest('{"{1,NaN,Infinity,-Infinity,NULL,2}", "{NaN}", "{}", "{0}", "{-1,-1}", "{1e300,-1e300}"}'::text[]) AS list`);
  is([await count(page, "figure svg"), await count(page, ".points_marks path")], [6, 7], "the finite values are drawn");
  is(complaints, [], "with nothing on the console");
}

// The extension is in a schema of its own, and the page is saved in the database's encoding.
async function testNames(encoding, names) {
  const database = `charts_${encoding}`;
  execFileSync("createdb", ["--template=template0", `--encoding=${encoding}`, database]);
  const env = {PGDATABASE: database, PGOPTIONS: ""};
  psql(`CREATE SCHEMA "Bench log"; CREATE EXTENSION benchlog SCHEMA "Bench log"; SET search_path = "Bench log";
    \\i store.sql
    SELECT nights(name, name, name, name, name, name, jsonb_build_object(name, name)) FROM jsonb_array_elements_text(:'names') AS name`,
  {names: JSON.stringify(names)}, env);
  const {page, complaints} = await open(`SELECT "Bench log".benchlog_report(base_url => :'url')`, {}, {...env, PGCLIENTENCODING: encoding});
  execFileSync("dropdb", [database]);

  // Wide charts cut names short only on their axes.
  await page.addStyleTag({content: ".charts { display: block }"});
  await page.evaluate(() => window.dispatchEvent(new Event("resize")));
  await page.waitForFunction(() => [...document.querySelectorAll("figure svg")].every((svg) => svg.clientWidth > 1000));

  const sorted = async (selector) => (await texts(page, selector)).sort();
  const each = (make) => names.map(make).sort();
  is(await sorted("#regressions + .table td:first-child"), each((name) => `${name}${name}=${name}`), `${encoding}: names in tables`);
  is(await sorted("#regressions + * + .charts .role-title-text text"), each((name) => `${name}: ${name} (lower is better)`),
    `${encoding}: in titles`);
  const start = (text) => text.slice(0, 12);
  is((await sorted("#regressions + * + .charts .role-axis-title text")).map(start), each(start), `${encoding}: on axes`);
  is(await sorted(".role-legend-label text"), each(String), `${encoding}: in legends`);
  const hovered = [];
  for (const figure of await page.locator("#scores + .charts figure").all()) {
    hovered.push((await tooltip(page, figure.locator(".points_marks path").first()))[1]);
  }
  is(hovered.sort(), each(String), `${encoding}: in tooltips`);
  is([await page.title(), await count(page, "script"), await count(page, "img"), complaints], ["Benchmark report", 4, 0, []],
    `${encoding}: and nowhere as markup`);
}

try {
  await testReport();
  await testMissingLibraries("/absent", "404");
  await testMissingLibraries("/altered", "integrity");
  await testSweep();
  await testOddValues();
  await testNames("UTF8", [...AWKWARD_NAMES, "吞吐量 😀"]);
  await testNames("SQL_ASCII", [...AWKWARD_NAMES, "吞吐量 😀"]);
  await testNames("LATIN1", AWKWARD_NAMES);
  console.log(`1..${testsRun}`);
} finally {
  await browser.stop();
}

// Works through the report by mouse, touch and keyboard, and compares what it shows with the database.
import {drawn, HANDS, nextFrames, open} from "./browser.js";
import {column, count, is, psql, rows, save, texts, ungrouped} from "./checks.js";

const PERCENT = (size) => `replace(to_char(100 * ${size}, 'FMSG990.0%'), '-', '−')`;
const DLRM = `benchmark = 'dlrm' AND params @> '{"test": "train", "device": "cuda"}'`;

function ask() {
  return {
    regressions: column("SELECT benchmark FROM benchlog_regressions ORDER BY abs(ln(1 + size)) DESC"),
    events: column("SELECT benchmark FROM benchlog_events ORDER BY abs(ln(1 + present_size)) DESC"),
    series: column("SELECT count(DISTINCT series_id) FROM benchlog_latest")[0],
    range: rows("SELECT last_good_commit, first_bad_commit FROM benchlog_events ORDER BY present_size LIMIT 1")[0],
    score: column("SELECT round(score::numeric, 1) FROM benchlog_scores WHERE (suite, testbed) = ('torchbench', 'rack-a') ORDER BY place DESC LIMIT 1")[0],
    latest: column(`SELECT benchlog_pretty(value, unit) FROM benchlog_latest WHERE ${DLRM} AND branch = 'main' ORDER BY testbed`),
    points: column(`SELECT count(*) FROM benchlog_timeseries WHERE ${DLRM} GROUP BY testbed, branch ORDER BY testbed, branch DESC`).map(Number),
    point: rows(`
      SELECT trim_scale(round(value::numeric * 1000, 4)) || ' ms', to_char(run_time AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI') || ' UTC',
          commit, source_file || ':' || line
      FROM benchlog_timeseries WHERE ${DLRM} AND testbed = 'rack-a' ORDER BY place OFFSET 39 LIMIT 1`)[0],
    verdicts: rows(`
      SELECT benchmark, ${PERCENT("change")}, verdict
      FROM benchlog_compare('{"branch": "main"}', '{"branch": "fused-attention"}') WHERE verdict <> 'unchanged'
      ORDER BY verdict DESC, abs(ln(1 + change)) DESC`),
    ranking: rows(`
      SELECT testbed, benchlog_pretty(value, unit) FROM benchlog_latest
      WHERE suite = 'serve' AND metric = 'rate' AND params ->> 'clients' = '64' ORDER BY value DESC`),
    front: column(`
      SELECT name FROM (
          SELECT testbed || ' · clients=' || (params ->> 'clients') AS name, (metrics ->> 'latency')::float8 AS latency,
              benchlog_is_efficient((metrics ->> 'rate')::float8, (metrics ->> 'latency')::float8) OVER () AS is_efficient
          FROM benchlog_experiments WHERE suite = 'serve') AS points
      WHERE is_efficient ORDER BY latency`),
    outlier: rows(`SELECT host, ${PERCENT("(ratio - 1)")} FROM benchlog_outliers('{"suite": "links"}')`),
    pair: column(`SELECT trim_scale(round(100 * ratio::numeric, 1)) FROM benchlog_host_pairs('{"suite": "links"}') WHERE (host, peer) = ('n1', 'n3')`)[0],
    problems: column("SELECT problem FROM benchlog_problems ORDER BY problem"),
  };
}

// One reader's visit, at one width and with one hand.
class Visit {
  constructor(page, hand, name, stored) {
    Object.assign(this, {page, hand, name, stored});
  }

  is(got, wanted, description) {
    is(got, wanted, `${this.name}: ${description}`);
  }

  async press(target) {
    await this.hand.press(target);
    await nextFrames(this.page);
  }

  async choose(name, label) {
    await this.hand.choose(this.page.locator(`#choose-${name}`), label);
    await nextFrames(this.page);
  }

  goTo(tab) {
    return this.press(this.page.locator("nav a", {hasText: tab}));
  }

  search(words) {
    return this.hand.type(this.page.locator("#search"), words);
  }

  async tooltip(chart, marks, index) {
    await this.hand.pick(await drawn(chart), chart.locator(marks), index);
    return texts(chart, ".tooltip:visible dd");
  }

  // Sideways scrolling, of the page or within it, would hide figures.
  async fits(view) {
    const hidden = await this.page.evaluate((width) => [...document.querySelectorAll("main :is(td, a, b, dd, dl, svg, select), nav a")]
      .filter((element) => element.getBoundingClientRect().right > width).map((element) => element.outerHTML.slice(0, 80)), this.page.viewportSize().width);
    this.is(hidden, [], `all of ${view} is in view`);
  }

  async overview() {
    const {page, stored} = this;
    const tiles = (await texts(page, ".tile")).map(ungrouped);
    this.is([`${stored.regressions.length} open regressions`, "1 branch looks worse", `${stored.series} series`].filter((tile) => !tiles.includes(tile)),
      [], "the overview counts regressions, slower branches and series");
    this.is(await texts(page, ".event tbody tr:first-child .name a"), stored.events.slice(0, 4), "events are ranked by their ratio");
    const event = page.locator(".event").first();
    const range = event.locator("code a");
    this.is([await range.textContent(), await range.getAttribute("href")],
      [stored.range.join(".."), `https://example.org/us/api/compare/${stored.range.map((commit) => commit.slice(-9)).join("...")}`],
      "commits are whole, and link to the repository");
    await this.press(event.locator("summary"));
    this.is(await count(event, ".also li:visible"), 6, "all that also changed can be seen");
    const score = page.locator(".score", {has: page.getByRole("link", {name: "torchbench"})});
    this.is([(await texts(score, ".legend b"))[0], (await this.tooltip(score.locator(".chart"), ".points_marks path", 0))[0]],
      [stored.score, "1,000"], "scores are listed and drawn");
    await this.fits("the overview");

    await this.press(page.locator(".tile").first());
    this.is(await texts(page, ".name a"), stored.regressions, "regressions are ranked by their ratio");
    await this.fits("the changes");
  }

  async series() {
    const {page, stored} = this;
    await this.goTo("Series");
    await this.search("DLRM train cuda");
    this.is([await texts(page, ".series .value"), await count(page, ".sparkline")], [stored.latest, 2], "a search finds series that changed and that did not");
    await this.press(page.locator(".series").first());

    const chart = await drawn(page.locator(".chart"));
    const [own, otherTestbed, otherBranch] = stored.points;
    this.is([await count(chart, ".points_marks path"), await count(chart, ".changes_marks line")], [own + otherTestbed + otherBranch, 1],
      "a series' page overlays testbeds and branches, and marks its change");
    await this.press(page.getByRole("button", {name: "rack-b · main"}));
    this.is(await count(await drawn(chart), ".points_marks path"), own + otherBranch, "a line can be hidden");

    const [value, time, commit] = stored.point;
    const facts = async () => (await texts(page, ".facts dd")).filter((text) => stored.point.includes(text));
    this.is(await this.tooltip(chart, ".points_marks path", 39), [value, "rack-a · main", time, commit], "a point has a tooltip");
    this.is(await facts(), stored.point, "and shows its file and line");
    await this.fits("a series");

    await page.reload();
    this.is([await count(await drawn(chart), ".points_marks path"), await facts()], [own + otherBranch, stored.point], "the lines and the point survive a reload");
    await page.goBack();
    await page.goBack();
    this.is([await page.locator("#search").inputValue(), await count(page, ".series")], ["DLRM train cuda", 2], "Back returns to the search");
  }

  async branch() {
    const {page, stored} = this;
    await this.goTo("Branches");
    await this.press(page.getByRole("link", {name: "fused-attention"}));
    const columns = await Promise.all([".name a", ".badge", "td.brief"].map((selector) => texts(page, selector)));
    this.is(stored.verdicts.map((_, row) => columns.map((cells) => cells[row])), stored.verdicts, "a branch is compared with its baseline");
    await this.fits("a branch");
  }

  async rankings() {
    const {page, stored} = this;
    await this.goTo("Rankings");
    await this.choose("suite", "serve");
    await this.search("clients=64 rate");
    const first = await texts(page, ".ranking a");
    await this.press(page.locator(".ranking .more"));
    const values = (await texts(page, ".ranking .value b")).map(ungrouped);
    this.is([first[0], (await texts(page, ".ranking a")).map((name, i) => [name, values[i]])], ["box-12", stored.ranking], "a ranking is cut only after it is ranked");
    await this.fits("the rankings");
  }

  async sweeps() {
    const {page, stored} = this;
    await this.goTo("Sweeps");
    await this.choose("suite", "serve");
    const chart = page.locator(".chart");
    this.is(await this.tooltip(chart, ".points_marks path", 3), ["880 tokens/s", "clients=64", "box-1"], "a sweep is drawn along its parameter");
    await this.choose("x", "Metric: latency (s)");
    this.is([await count(await drawn(chart), ".points_marks path"), await texts(page, "#front .name a")], [48, stored.front], "a trade-off lists its Pareto front");
    await this.fits("a trade-off");
  }

  async fleet() {
    const {page, stored} = this;
    await this.goTo("Fleet");
    const found = page.locator("tbody tr", {hasText: "links"});
    this.is([[...await texts(found, "b"), ...await texts(found, ".badge")]], stored.outlier, "the slow host is named");
    const cell = await this.tooltip(page.locator("section", {hasText: "hosts in links"}).locator(".chart"), ".mark-rect.role-mark path", 1);
    this.is([cell[0], cell[1], parseFloat(cell[2])], ["n1", "n3", Number(stored.pair)], "and its pairs are in a heat map");
    await this.fits("the fleet");
  }

  async problems() {
    await this.goTo("Problems");
    this.is((await texts(this.page, "#failures td.text")).sort(), this.stored.problems.slice().sort(), "problems are listed");
    await this.fits("the problems");
  }
}

async function testDetails(file, stored) {
  const {page} = await open(file, {hash: "#series?suite=api&q=login"});
  is(await page.evaluate(() => performance.getEntriesByType("resource").length), 0, "the page loads nothing");
  await page.locator(".series").click();
  const chart = await drawn(page.locator(".chart"));
  await page.setViewportSize({width: 390, height: 800});
  await page.waitForFunction(() => document.querySelector(".canvas svg")?.clientWidth < 390);
  is([await count(chart, ".changes_marks line"), (await texts(chart, ".labels_marks text")).filter(Boolean).length], [2, 1],
    "of two close changes, the larger keeps its label");

  await page.goto(page.url().replace(/#.*/, "#series?suite=aio"));
  await page.locator(".series").nth(40).scrollIntoViewIfNeeded();
  const top = await page.evaluate(() => scrollY);
  await page.locator(".series").nth(40).click();
  await page.locator(".chart").waitFor();
  await page.goBack();
  is(await page.evaluate(() => scrollY), top, "Back returns to the same place in a long list");

  await page.goto(page.url().replace(/#.*/, "#chart?suite=gone&id=1"));
  is(await texts(page, "h1"), ["No such series"], "a stale link says so");
  await page.goto(page.url().replace(/#.*/, "#constructor?%"));
  is(await texts(page, ".event tbody tr:first-child .name a"), stored.events.slice(0, 4), "a broken link opens the overview");
}

// The same rules hold in the page as in SQL.
async function testQuantities() {
  psql(`INSERT INTO benchlog_import (suite, benchmark, metric, unit, value)
    SELECT 'units', 'b' || row_number() OVER (), 'm', unit, value
    FROM unnest('{s,B/s,W,tokens/s,""}'::text[]) AS unit, unnest('{0,0.00042,-7.5,999.7,1234567,3.3e12}'::float8[]) AS value`);
  const {page} = await open(save("units.html", `SELECT benchlog_report('{"suite": "units"}')`), {hash: "#series"});
  is((await texts(page, ".series .value")).map(ungrouped),
    column("SELECT benchlog_pretty(value, unit) FROM benchlog_latest WHERE suite = 'units' ORDER BY substr(benchmark, 2)::integer"),
    "values read as benchlog_pretty writes them");
}

async function testFirstPushes() {
  psql(`INSERT INTO benchlog_import (suite, branch, benchmark, metric, better, "time", value)
    SELECT 'first', 'main', 'b' || day, 'time', 'lower', current_date - 9 + day, 1 FROM generate_series(1, 5) AS day
    UNION ALL SELECT 'first', 'topic', 'b5', 'time', 'lower', current_date, 1.12`);
  const {page} = await open(save("first.html", `SELECT benchlog_report('{"suite": "first"}', repository => 'javascript:alert(1)')`));
  is(await texts(page, ".tile"), ["1 branch looks worse", "5 series"], "one-off logs have not stopped, and one slower run of a branch is shown");
  const empty = await open(save("empty.html", `SELECT benchlog_report('{"suite": "none"}')`));
  is([await texts(empty.page, ".note"), empty.complaints], [["No stored run has these labels."], []], "labels that match nothing say so");
}

// Every view of every suite is opened, and its charts are drawn.
async function testOddStores() {
  psql(`INSERT INTO benchlog_import (suite, branch, benchmark, params, metric, better, "time", value, status)
    SELECT 'odd', branch, name, jsonb_build_object('n', n), metric, 'lower', current_date - 30 + day, value,
        CASE branch WHEN 'broken' THEN 'failed' ELSE 'ok' END
    FROM generate_series(1, 24) AS day, generate_series(-1, 1) AS n, unnest('{a,b}'::text[]) AS metric, unnest('{main,topic,broken}'::text[]) AS branch,
        LATERAL (VALUES ('huge', 1e300 * (day % 3 - 1)), ('zero', 0), ('from zero', (day > 12)::integer), ('negative', -1 - day / 13), ('void', 'NaN'::float8))
            AS benchmarks (name, value)`);
  const {page, complaints} = await open(save("odd.html", `SELECT benchlog_report('{"suite": "odd"}')`));
  const charts = column("SELECT 'chart?suite=odd&y=log&id=' || series_id FROM benchlog_series WHERE (suite, metric, params) = ('odd', 'a', '{\"n\": 0}')");
  const faults = [];
  for (const view of ["series", "changes", "branches", "branch?suite=odd&testbed=&branch=topic", "rankings", "sweeps", "sweeps?y=a&x=b", "problems", ...charts, "overview"]) {
    await page.evaluate((hash) => location.assign(`#${hash}`), view);
    await nextFrames(page);
    for (const chart of await page.locator(".chart").all()) await drawn(chart);
    faults.push(...(await page.locator("main").innerHTML()).match(/.{0,40}(NaN|Infinity|undefined|cannot be drawn)/g) ?? []);
  }
  is([faults, complaints], [[], []], "zeros, negative and huge values, and a branch that only fails, break no view");
}

async function testThinning() {
  psql(`INSERT INTO benchlog_import (suite, benchmark, metric, "time", value)
    SELECT 'long', 'b', 'm', current_date - day, day FROM generate_series(1, 1200) AS day`);
  const {page} = await open(save("long.html", `SELECT benchlog_report('{"suite": "long"}')`), {hash: "#series"});
  await page.locator(".series").click();
  is([await count(await drawn(page.locator(".chart")), ".points_marks path"), await texts(page, "figure > small")],
    [1000, ["long is thinned to 1,000 of 1,200 runs."]], "a thinned series says so");
}

export async function testReport() {
  psql("\\i report.sql");
  const file = save("report.html", "SELECT benchlog_report()");
  const stored = ask();
  for (const width of [390, 1280]) {
    for (const [name, hand] of Object.entries(HANDS)) {
      const {page, complaints} = await open(file, {width, ...hand.options});
      const visit = new Visit(page, hand, `${name}, ${width} px`, stored);
      for (const step of ["overview", "series", "branch", "rankings", "sweeps", "fleet", "problems"]) await visit[step]();
      visit.is(complaints, [], "nothing is requested, and nothing is on the console");
    }
  }
  await testDetails(file, stored);
  await testQuantities();
  await testFirstPushes();
  await testOddStores();
  await testThinning();
}

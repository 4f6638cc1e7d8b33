// The pages that draw Vega-Lite specifications.
import {drawn, HANDS, nextFrames, open} from "./browser.js";
import {count, is, psql, save, texts} from "./checks.js";

const visibleLines = (page) => count(page, ".mark-line path[d]");

async function openDrawn(file, options) {
  const opened = await open(file, options);
  for (const chart of await opened.page.locator(".chart").all()) await drawn(chart);
  return opened;
}

async function testSweep() {
  const files = {dir: process.env.TEST_DIR};
  psql(`\\i store.sql
    SELECT write_file(format('%s/sweep/%s/%s.json', :'dir', folder, day), result('2.0.dev2024030' || day, seconds / day))
    FROM (VALUES ('new', 0.8), ('old', 1)) AS folders (folder, seconds), generate_series(1, 3) AS day`, files);
  const file = save("sweep.html",
    "SELECT torchbench_plot(ARRAY[:'dir' || '/sweep/new', :'dir' || '/sweep/old'], :'dir' || '/sweep/old/1.json', base_url => '/unused')", files);

  for (const [name, hand] of Object.entries(HANDS)) {
    const {page, complaints} = await openDrawn(file, {width: 390, ...hand.options});
    await hand.pick(page.locator(".chart"), page.locator(".points_marks path"), 1);
    is([await texts(page, ".tooltip:visible dd"), complaints], [["new", "2024-03-02", "2,500", "new/2.json"], []], `${name}: a sweep shows a point's date and score`);
  }

  const {page} = await openDrawn(file);
  const legend = page.locator(".role-legend-label text");
  const points = page.locator(".points_marks path");
  is([await legend.allTextContents(), await visibleLines(page), await points.count()], [["new", "old"], 2, 6], "a sweep has a line with points per path");
  await points.last().hover({force: true});
  is((await texts(page, ".tooltip:visible dd"))[2], "3,000", "pointing is enough for a tooltip");
  for (const [lines, description] of [[1, "a click on the legend hides a line"], [2, "a second click brings it back"]]) {
    await legend.first().click({force: true});
    await nextFrames(page);
    is(await visibleLines(page), lines, description);
  }
}

async function testOddValues() {
  const {page, complaints} = await openDrawn(save("odd.html", `
    SELECT benchlog_page(jsonb_agg((
        SELECT benchlog_chart(jsonb_agg(jsonb_build_object('time', to_timestamp(i), 'value', value)), unit => 's')
        FROM unnest(list::float8[]) WITH ORDINALITY AS points (value, i))), '<b>Odd</b>')
    FROM unnest('{"{1,NaN,Infinity,-Infinity,NULL,2}", "{NaN}", "{}", "{0}", "{-1,-1}", "{1e300,-1e300}"}'::text[]) AS list`));
  is([await page.title(), await count(page, "figure svg"), await count(page, ".points_marks path"), complaints], ["<b>Odd</b>", 6, 7, []],
    "the finite values are drawn");
}

async function testPlanes() {
  const {page, complaints} = await openDrawn(save("planes.html", `
    SELECT benchlog_page(jsonb_build_array(benchlog_xy_chart(jsonb_agg(t)), benchlog_pareto_chart(jsonb_agg(t))))
    FROM (VALUES (1, 10), (8, 70), (64, 50)) AS t (x, value)`), {width: 390});
  const tooltips = [];
  for (const chart of await page.locator(".chart").all()) {
    await chart.press("End");
    tooltips.push((await texts(chart, ".tooltip dd")).slice(0, 2));
  }
  is([tooltips, complaints], [[["64", "50"], ["64", "50"]], []], "charts of one figure against another are drawn, with tooltips");
}

async function testOwnSpecifications() {
  const {page} = await openDrawn(save("own.html", `SELECT benchlog_page('[
    {"mark": "nonsense"},
    {"data": {"values": [{"a": 1}, {"a": 2}]}, "mark": "bar", "encoding": {"x": {"field": "a"}}}]')`));
  is([(await texts(page, ".note")).map((text) => text.split(":")[0]), await count(page, ".mark-rect path")], [["This chart cannot be drawn"], 2],
    "a bad specification says so, and the next is drawn");
  const refusal = page.evaluate(() => new Promise((resolve) => {
    addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
    fetch("data:,1").catch(() => {});
  }));
  is(await refusal, "connect-src", "the page's policy lets it fetch nothing");
}

export async function testPages() {
  await testSweep();
  await testOddValues();
  await testPlanes();
  await testOwnSpecifications();
}

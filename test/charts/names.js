// Text from logs stays text, in every view and in every encoding.
import {execFileSync} from "node:child_process";
import {drawn, HANDS, nextFrames, open} from "./browser.js";
import {count, is, psql, save, texts} from "./checks.js";

const AWKWARD_NAMES = [
  "</script><script>document.title = 'ran'</script>",
  "<!-- <script> ]]> <img src=x>",
  `it's "quoted" \\ &amp; %s \\u0041`,
  "datum.value + 1 {{data}} #a?b=c&d",
  '{"signal": "width"}',
  "__proto__",
  "constructor",
  "café µ",
];

// The extension is in a schema of its own, and the page is saved in the database's encoding.
function reportOf(encoding, names) {
  const database = `charts_${encoding}`;
  execFileSync("createdb", ["--template=template0", `--encoding=${encoding}`, database]);
  const env = {PGDATABASE: database, PGOPTIONS: ""};
  psql(`CREATE SCHEMA "Bench log"; CREATE EXTENSION benchlog SCHEMA "Bench log"; SET search_path = "Bench log";
    \\i store.sql
    SELECT nights(name, name, name, name, name, name, jsonb_build_object(name, size))
    FROM jsonb_array_elements_text(:'names') AS name, generate_series(1, 2) AS size`, {names: JSON.stringify(names)}, env);
  const file = save("names.html", `SELECT "Bench log".benchlog_report(repository => 'javascript:alert(1)')`, {}, {...env, PGCLIENTENCODING: encoding});
  execFileSync("dropdb", [database]);
  return file;
}

async function chartsOf(page, name) {
  await page.locator("nav a", {hasText: "Series"}).click();
  await page.locator("#choose-suite").selectOption({label: name});
  await nextFrames(page);
  await page.locator(".series").first().click();
  const chart = await drawn(page.locator(".chart"));
  await HANDS.mouse.pick(chart, chart.locator(".points_marks path"), 0);
  const seen = [...await texts(page, "h1"), (await texts(chart, ".tooltip dd"))[0], (await texts(chart, ".role-axis-title text"))[0].slice(0, 6)];
  await page.evaluate((suite) => location.assign(`#sweeps?${new URLSearchParams({suite})}`), name);
  await page.getByRole("heading", {name: "Sweeps"}).waitFor();
  return [...seen, (await texts(await drawn(chart), ".role-axis-title text"))[0]];
}

async function testEncoding(encoding, names, charted) {
  const {page, complaints} = await open(reportOf(encoding, names), {hash: "#changes"});
  is((await texts(page, ".name a")).sort(), [...names, ...names].sort(), `${encoding}: names are shown as they are`);
  is(await count(page, "code a"), 0, `${encoding}: a repository that is no web address is not linked to`);
  for (const name of charted) {
    is(await chartsOf(page, name), [name, `0.1996 ${name}`, name.slice(0, 6), name], `${encoding}: in links, tooltips and axes: ${JSON.stringify(name).replaceAll("#", "")}`);
  }
  is([await count(page, "script"), await count(page, "img"), complaints], [2, 0, []], `${encoding}: and nowhere as markup`);
}

export async function testNames() {
  const beyondLatin = "吞吐量 😀";
  await testEncoding("UTF8", [...AWKWARD_NAMES, beyondLatin], [...AWKWARD_NAMES, beyondLatin]);
  await testEncoding("SQL_ASCII", [beyondLatin, "café µ"], []);
  await testEncoding("LATIN1", ["café µ"], []);
}

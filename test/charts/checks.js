// TAP, and asking the database.
import {execFileSync} from "node:child_process";
import {writeFileSync} from "node:fs";
import {isDeepStrictEqual} from "node:util";

let testsRun = 0;

export function is(got, wanted, description) {
  const passed = isDeepStrictEqual(got, wanted);
  console.log(`${passed ? "ok" : "not ok"} ${++testsRun} - ${description}`);
  if (!passed) console.log(`#    got: ${JSON.stringify(got)}\n# wanted: ${JSON.stringify(wanted)}`);
}

export const doneTesting = () => console.log(`1..${testsRun}`);

export function psql(script, variables = {}, env = {}) {
  const options = Object.entries({ON_ERROR_STOP: 1, ...variables}).map(([name, value]) => `-v${name}=${value}`);
  return execFileSync("psql", ["-XqAt", ...options], {input: script, env: {...process.env, ...env}, maxBuffer: Infinity});
}

// An answer with no rows would let a check pass on an empty page.
export function rows(query) {
  const lines = psql(query).toString().split("\n").slice(0, -1);
  if (!lines.length) throw new Error(`no rows from: ${query}`);
  return lines.map((line) => line.split("|"));
}

export const column = (query) => rows(query).map(([value]) => value);

// Saves a page as a user would.
export function save(file, ...query) {
  writeFileSync(file, psql(...query));
  return file;
}

export const texts = (within, selector) => within.locator(selector).allTextContents();
export const count = (within, selector) => within.locator(selector).count();

// The page groups digits, and SQL does not.
export const ungrouped = (text) => text.replace(/(?<=\d),(?=\d{3})/g, "");

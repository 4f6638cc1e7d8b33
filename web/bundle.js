// Prints page.html with all but its data filled in.
import {createHash} from "node:crypto";
import {readdirSync, readFileSync} from "node:fs";
import {buildSync} from "esbuild";

/** @param {string} entry */
function bundle(entry) {
  const {outputFiles, metafile} = buildSync({
    entryPoints: [entry], bundle: true, minify: true, write: false, metafile: true, legalComments: "none", target: "es2022",
  });
  return {text: outputFiles[0].text, sources: Object.keys(metafile.inputs)};
}

/**
 * The licences of the packages that these files belong to, each text once.
 * @param {string[]} sources
 */
function licences(sources) {
  /** @type {Map<string, string[]>} */
  const owners = new Map();
  for (const folder of new Set(sources.flatMap((file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []).sort())) {
    const {name, version} = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} has no licence file`);
    const text = readFileSync(`${folder}/${file}`, "utf8").replace(/[^ -~\n]|-->/g, "").trim();
    owners.set(text, [...owners.get(text) ?? [], `${name} ${version}`]);
  }
  return [...owners].map(([text, names]) => `== ${names.join(", ")} ==\n\n${text}`).join("\n\n");
}

const script = bundle("src/main.js");
/** @type {Record<string, string>} */
const parts = {
  styles: bundle("styles/all.css").text,
  script: script.text,
  hash: createHash("sha256").update(script.text).digest("base64"),
  licences: licences(script.sources),
};
const page = readFileSync("page.html", "utf8").replace(/\{\{(\w+)\}\}/g, (place, name) => parts[name] ?? place);

// The page must read the same in any encoding, and the script must not end or escape its element.
const fault = page.match(/[^\t\n -~]/) ?? script.text.match(/<!--|<\/script/i);
if (fault) throw new Error(`the page must not contain ${JSON.stringify(fault[0])}`);
process.stdout.write(page);

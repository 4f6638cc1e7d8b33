// Headless Chromium, and a server on loopback that lays the Vega libraries out as a CDN does.
import {execFileSync} from "node:child_process";
import {once} from "node:events";
import {readFileSync} from "node:fs";
import {createServer} from "node:http";
import {pathToFileURL} from "node:url";
import {chromium} from "playwright-core";

export const LIBRARIES = ["vega", "vega-lite", "vega-embed"].map((name) => {
  const read = (path) => readFileSync(new URL(`node_modules/${name}/${path}`, import.meta.url));
  const file = `build/${name}.min.js`;
  return {path: `/${name}@${JSON.parse(read("package.json")).version}/${file}`, content: read(file)};
});

// Under /altered the libraries have one more byte.
function serveLibrary(request, response) {
  const library = LIBRARIES.find(({path}) => [path, `/altered${path}`].includes(request.url));
  response.writeHead(library ? 200 : 404, {"Content-Type": "text/javascript", "Access-Control-Allow-Origin": "*"});
  response.write(library?.content ?? "");
  response.end(request.url.startsWith("/altered") ? " " : "");
}

export async function startBrowser() {
  const server = createServer(serveLibrary).listen(0, "127.0.0.1");
  await once(server, "listening");
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });

  return {
    baseUrl,

    // Closes the page before. Waits until each chart is drawn or has given up.
    // West of UTC, a date taken for local time is a day early.
    async open(file, options = {}) {
      await Promise.all(browser.contexts().map((context) => context.close()));
      const page = await browser.newPage({viewport: {width: 1280, height: 900}, timezoneId: "America/Los_Angeles", ...options});
      page.setDefaultTimeout(120_000);
      const complaints = [];
      page.on("console", (message) => complaints.push(message.text()));
      page.on("pageerror", (error) => complaints.push(error.message));
      await page.goto(pathToFileURL(file).href);
      await page.waitForFunction(() => [...document.querySelectorAll("[data-chart]")].every((chart) => chart.textContent));
      return {page, complaints};
    },

    async stop() {
      await browser.close();
      server.close();
    },
  };
}

// Bundles front.js, and runs it in headless Chromium with no network.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { askBackend } from "./backend.js";

const PAGE = "http://127.0.0.1/";

export async function startBrowser(databases) {
  const { outputFiles: [script] } = await build({
    entryPoints: [fileURLToPath(new URL("front.js", import.meta.url))],
    bundle: true, write: false, logLevel: "error", loader: { ".css": "empty" },
    // The editor is large, and only ever loaded on demand.
    external: ["monaco-editor"],
    define: { global: "window", "process.env.NODE_ENV": '"production"' },
    banner: { js: `window.process = { env: {} }; window.dataSources = ${JSON.stringify(databases)};` },
  });
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
  });
  const page = await browser.newPage({ locale: "en-US" });
  page.on("pageerror", (error) => {
    throw error;
  });
  // Grafana's libraries need a page with an origin. Playwright answers every request itself.
  await page.route("**", (route) => route.fulfill({ contentType: "text/html", body: "<meta charset=utf-8>" }));
  await page.goto(PAGE);
  await page.exposeFunction("askBackend", askBackend);
  await page.evaluate(script.text);

  return {
    open: (...given) => page.evaluate((given) => window.openDashboard(...given), given),
    stop: () => browser.close(),
  };
}

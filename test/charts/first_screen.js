// For bench/report.py: prints the seconds from opening a report until all of its first screen is drawn, for three views.
import {browser, nextFrames, open} from "./browser.js";

async function secondsToDraw(hash) {
  const {page} = await open(process.argv[2], {hash});
  await page.waitForFunction(() => [...document.querySelectorAll("[aria-busy]")].every((chart) => chart.getBoundingClientRect().top > innerHeight));
  await nextFrames(page);
  return await page.evaluate(() => performance.now()) / 1000;
}

try {
  for (const hash of ["#overview", "#series", "#chart?suite=suite0&id=1"]) {
    console.log(Math.min(await secondsToDraw(hash), await secondsToDraw(hash)));
  }
} finally {
  await browser.close();
}

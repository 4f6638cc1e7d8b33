// Headless Chromium with its network off, and the ways in which people work a page.
import {execFileSync} from "node:child_process";
import {pathToFileURL} from "node:url";
import {chromium} from "playwright-core";

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
  args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
});

// Closes the page before. West of UTC, a date taken for local time is a day early.
export async function open(file, {width = 1280, hash = "", ...options} = {}) {
  await Promise.all(browser.contexts().map((context) => context.close()));
  const page = await browser.newPage({viewport: {width, height: 800}, offline: true, timezoneId: "America/Los_Angeles", ...options});
  page.setDefaultTimeout(30_000);
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url().startsWith("file:") || complaints.push(request.url()));
  await page.goto(pathToFileURL(file).href + hash);
  return {page, complaints};
}

export const nextFrames = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

// Charts wait until they come near the screen.
export async function drawn(chart) {
  await chart.evaluate((element) => element.scrollIntoView({block: "center"}));
  await chart.locator(".canvas > :first-child").waitFor();
  await chart.page().waitForFunction((element) => !element.ariaBusy, await chart.elementHandle());
  return chart;
}

async function middleOf(mark) {
  const {x, y, width, height} = await mark.boundingBox();
  return [x + width / 2, y + height / 2];
}

// A native menu's list is outside the page, where only the keyboard can reach it.
const pointer = (press, pressAt) => ({
  press,
  async type(box, text) {
    await press(box);
    await box.page().keyboard.type(text);
  },
  choose: (menu, label) => menu.selectOption({label}),
  pick: async (chart, marks, index) => pressAt(chart.page(), await middleOf(marks.nth(index))),
});

async function tabTo(target) {
  const element = await target.elementHandle();
  for (let presses = 0; presses < 300; presses++) {
    const key = await element.evaluate((wanted) => wanted !== document.activeElement
      && (document.activeElement.compareDocumentPosition(wanted) & Node.DOCUMENT_POSITION_FOLLOWING ? "Tab" : "Shift+Tab"));
    if (!key) return;
    await target.page().keyboard.press(key);
  }
  throw new Error(`the Tab key does not reach ${target}`);
}

export const HANDS = {
  mouse: pointer((target) => target.click(), (page, place) => page.mouse.click(...place)),
  touch: {...pointer((target) => target.tap(), (page, place) => page.touchscreen.tap(...place)), options: {hasTouch: true, isMobile: true}},
  keyboard: {
    async press(target) {
      await tabTo(target);
      await target.page().keyboard.press("Enter");
    },
    async type(box, text) {
      await tabTo(box);
      await box.page().keyboard.type(text);
    },
    async choose(menu, label) {
      await tabTo(menu);
      const steps = await menu.evaluate((select, text) => [...select.options].findIndex((option) => option.label === text) - select.selectedIndex, label);
      for (let step = 0; step < Math.abs(steps); step++) {
        await menu.page().keyboard.press(steps > 0 ? "ArrowDown" : "ArrowUp");
        await nextFrames(menu.page());
      }
    },
    async pick(chart, marks, index) {
      await tabTo(chart);
      for (const key of ["Home", ...Array(index).fill("ArrowRight")]) await chart.page().keyboard.press(key);
    },
  },
};

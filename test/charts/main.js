// Checks what the pages show and do in a browser, and prints TAP.
import {browser} from "./browser.js";
import {doneTesting} from "./checks.js";
import {testNames} from "./names.js";
import {testPages} from "./pages.js";
import {testReport} from "./report.js";

try {
  await testReport();
  await testPages();
  await testNames();
  doneTesting();
} finally {
  await browser.close();
}

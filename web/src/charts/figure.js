// A chart that is drawn once it comes near the screen, and again when its width changes.
import {h, note, whenNear} from "../ui/dom.js";
import {Inspector} from "./inspector.js";

let queue = Promise.resolve();

/**
 * Runs one job at a time, and lets the browser paint before each.
 * @param {() => Promise<void>} job
 */
function enqueue(job) {
  queue = queue.then(() => new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)))).then(job);
}

/**
 * @param {string} label says what the chart shows, to those who cannot see it
 * @param {(width: number) => object} specOf
 * @param {{height?: number, selection?: import("./inspector.js").Selection}} options the height is kept free until it is drawn
 */
export function figure(label, specOf, {height = 200, selection} = {}) {
  const canvas = h("div", {class: "canvas"});
  const frame = h("div", {
    class: "chart", tabindex: 0, role: "group", "aria-label": `${label}. Arrow keys step through the points.`,
    "aria-busy": "true", style: `min-height: ${height}px`,
  }, canvas);
  const inspector = new Inspector(frame, selection);
  let drawnWidth = 0;

  async function redraw() {
    if (!frame.clientWidth || frame.clientWidth === drawnWidth) return;
    drawnWidth = frame.clientWidth;
    inspector.hide();
    inspector.view?.finalize();
    try {
      inspector.view = await (await import("./vega.js")).draw(canvas, specOf(drawnWidth));
      inspector.markChosen();
    } catch (error) {
      canvas.replaceChildren(note(`This chart cannot be drawn: ${/** @type {Error} */ (error).message}`));
    }
    frame.style.minHeight = "";
    frame.removeAttribute("aria-busy");
  }

  whenNear(frame, (observer) => {
    observer.disconnect();
    new ResizeObserver(() => enqueue(redraw)).observe(frame);
  });
  return frame;
}

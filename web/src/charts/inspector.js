// Shows the tooltip of a chart's nearest mark: by pointing, by a tap, or by the arrow keys.
/** @import {View} from "vega" */
import {h} from "../ui/dom.js";
import {plain} from "../ui/format.js";

/** @typedef {{x: number, y: number, tooltip: unknown, datum: any}} Spot a mark, in pixels from the chart's corner */
/** @typedef {{choose: (datum: any) => void, isChosen: (datum: any) => boolean}} Selection follows a click, a tap, or a step by key */

/**
 * The marks within a part of Vega's scene graph that have a tooltip.
 * @param {any} mark
 * @param {number} left
 * @param {number} top
 * @returns {Spot[]}
 */
function spotsIn(mark, left, top) {
  return mark.items.flatMap((/** @type {any} */ item) => {
    if (mark.marktype === "group") return item.items.flatMap((/** @type {any} */ inner) => spotsIn(inner, left + (item.x ?? 0), top + (item.y ?? 0)));
    if (item.tooltip == null || item.isVoronoi) return [];
    const {x1, x2, y1, y2} = item.bounds;
    const [x, y] = ["line", "area", "trail"].includes(mark.marktype) ? [item.x, item.y] : [(x1 + x2) / 2, (y1 + y2) / 2];
    return {x: left + x, y: top + y, tooltip: item.tooltip, datum: item.datum};
  });
}

/** @param {unknown} tooltip */
function describe(tooltip) {
  if (typeof tooltip !== "object" || tooltip === null) return [String(tooltip)];
  return Object.entries(tooltip).filter(([, value]) => value !== "" && value != null)
    .flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, plain(value))]);
}

export class Inspector {
  /** @type {View | undefined} */
  view;
  #ring = h("div", {class: "ring", hidden: true});
  #chosenRing = h("div", {class: "ring chosen", hidden: true});
  #tooltip = h("dl", {class: "tooltip", role: "status", hidden: true});
  #index = -1;
  #frame;
  #selection;

  /**
   * @param {HTMLElement} frame holds the chart in its top left corner
   * @param {Selection} [selection]
   */
  constructor(frame, selection) {
    this.#selection = selection;
    this.#frame = frame;
    frame.append(this.#chosenRing, this.#ring, this.#tooltip);
    const pick = (/** @type {Spot | undefined} */ spot) => {
      if (spot) selection?.choose(spot.datum);
      this.markChosen();
    };
    frame.addEventListener("pointermove", (event) => event.pointerType === "mouse" && this.#showNearest(event));
    frame.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && this.hide());
    frame.addEventListener("click", (event) => pick(this.#showNearest(event)));
    frame.addEventListener("keydown", (event) => pick(this.#step(event)));
    frame.addEventListener("blur", () => this.hide());
  }

  hide() {
    this.#ring.hidden = this.#tooltip.hidden = true;
  }

  /** The arrow keys go on from the chosen point. */
  markChosen() {
    if (!this.#selection) return;
    const spots = this.#spots();
    this.#index = spots.findIndex(({datum}) => this.#selection?.isChosen(datum));
    this.#chosenRing.hidden = this.#index < 0;
    if (this.#index >= 0) this.#chosenRing.style.translate = `${spots[this.#index].x}px ${spots[this.#index].y}px`;
  }

  #spots() {
    if (!this.view) return [];
    const [x, y] = this.view.origin();
    const {left = 0, top = 0} = /** @type {{left?: number, top?: number}} */ (this.view.padding());
    return spotsIn(/** @type {any} */ (this.view.scenegraph()).root, x + left, y + top);
  }

  /** @param {MouseEvent} event */
  #showNearest(event) {
    const corner = this.#frame.getBoundingClientRect();
    const spots = /** @type {Element} */ (event.target).closest(".role-legend, .role-title") ? [] : this.#spots();
    const distances = spots.map(({x, y}) => Math.hypot(corner.x + x - event.clientX, corner.y + y - event.clientY));
    return this.#show(spots, distances.reduce((best, distance, i) => distance < distances[best] ? i : best, 0));
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    if (event.key === "Escape") this.hide();
    const spots = this.#spots();
    const index = new Map([
      ["ArrowRight", this.#index + 1], ["ArrowLeft", (this.#index < 0 ? spots.length : this.#index) - 1], ["Home", 0], ["End", spots.length - 1],
    ]).get(event.key);
    if (index === undefined || event.altKey || event.metaKey) return undefined;
    event.preventDefault();
    return this.#show(spots, Math.max(0, Math.min(index, spots.length - 1)));
  }

  /** @param {Spot[]} spots @param {number} index */
  #show(spots, index) {
    const spot = spots.at(index);
    this.#ring.hidden = this.#tooltip.hidden = !spot;
    if (!spot) return undefined;
    this.#index = index;
    this.#ring.style.translate = `${spot.x}px ${spot.y}px`;
    this.#tooltip.replaceChildren(...describe(spot.tooltip));

    const {offsetWidth: width, offsetHeight: height} = this.#tooltip;
    const left = Math.max(0, Math.min(spot.x - width / 2, this.#frame.clientWidth - width));
    const fitsAbove = this.#frame.getBoundingClientRect().y + spot.y - height > 70;
    this.#tooltip.style.translate = `${Math.round(left)}px ${Math.round(fitsAbove ? spot.y - height - 14 : spot.y + 14)}px`;
    return spot;
  }
}

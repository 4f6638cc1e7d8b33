// Tables and grids, which make their elements a batch at a time.
/** @import {Child} from "./dom.js" */
import {h, whenNear} from "./dom.js";

/** @typedef {{batch?: number, endless?: boolean}} Paging an endless list grows as it is scrolled */

/**
 * Fills a container with the first items, and returns the button that adds more.
 * @template T
 * @param {HTMLElement} container
 * @param {T[]} items
 * @param {(item: T, index: number) => HTMLElement | HTMLElement[]} show
 * @param {Paging} paging
 */
export function paged(container, items, show, {batch = 20, endless = false} = {}) {
  let shown = 0;
  const add = (/** @type {number} */ count) => {
    const added = items.slice(shown, shown + count).flatMap((item, i) => show(item, shown + i));
    container.append(...added);
    shown += count;
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
    return added;
  };
  const more = h("button", {class: "more", click() {
    // The keyboard goes on from the first new item.
    const [first] = add(Math.max(batch, shown, 20));
    if (!first.matches("a")) first.tabIndex = -1;
    first.focus({preventScroll: true});
  }});
  add(batch);
  if (endless) whenNear(more, () => document.activeElement === more || add(batch));
  return more;
}

/**
 * @template T
 * @typedef {[heading: string, cell: (row: T, index: number) => Child | Child[], className?: string]} Column
 */

/**
 * On a narrow screen each row becomes a block, in which a cell shows its own heading.
 * @template T
 * @param {(Column<T> | false)[]} wanted
 * @param {T[]} rows
 * @param {Paging} [paging]
 */
export function table(wanted, rows, paging) {
  const columns = wanted.filter((column) => column !== false);
  const body = h("tbody");
  const more = paged(body, rows, (row, index) => h("tr", {},
    columns.map(([heading, cell, className]) => h("td", {class: className, "data-heading": heading}, cell(row, index)))), paging);
  const head = h("tr", {}, columns.map(([heading, , className]) => h("th", {class: className, scope: "col"}, heading)));
  return h("div", {class: "table"}, h("table", {}, h("thead", {}, head), body), more);
}

/**
 * @template T
 * @param {string} className
 * @param {T[]} items
 * @param {(item: T, index: number) => HTMLElement | HTMLElement[]} show
 * @param {Paging} [paging]
 */
export function cards(className, items, show, paging) {
  const container = h("div", {class: className});
  return h("div", {}, container, paged(container, items, show, paging));
}

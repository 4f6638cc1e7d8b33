// Inputs whose state is in the URL.
/** @import {Child} from "./dom.js" */
/** @import {Choices} from "./route.js" */
/** @import {Report} from "../data/model.js" */
import {h} from "./dom.js";
import {chosen, linkWith, remember} from "./route.js";

/**
 * A menu, and the option that the URL chooses: by default, the first.
 * @param {string} name
 * @param {string} label
 * @param {(string | [value: string, text: string])[]} options
 * @param {Choices} resets other choices that depend on this one
 */
export function menu(name, label, options, resets = {}) {
  const pairs = options.map((option) => typeof option === "string" ? [option, option || "(none)"] : option);
  const wanted = chosen(name);
  const value = (pairs.find(([option]) => option === wanted) ?? pairs[0])?.[0];
  const change = () => {
    location.assign(linkWith({...resets, [name]: select.value}));
    select.value = value; // Back brings this very menu again.
  };
  const select = h("select", {id: `choose-${name}`, change},
    pairs.map(([option, text]) => h("option", {value: option, selected: option === value}, text)));
  return {value, element: pairs.length > 1 && h("label", {}, h("span", {}, label), select)};
}

/**
 * A menu of suites, and those that it chooses.
 * @param {Report} report
 * @param {Report["suites"]} suites
 */
export function suiteMenu(report, suites) {
  const {value, element} = menu("suite", "Suite", [["", "All suites"], ...suites.map((suite) => suite.name)], {by: null, metric: null});
  const suite = report.suitesByName.get(value);
  return {suites: suite ? [suite] : suites, element: suites.length > 1 && element};
}

/**
 * A row of controls with a search box, and below it the items that have all the words typed.
 * @template T
 * @param {Child[]} controls
 * @param {T[]} items
 * @param {(item: T) => string} textOf
 * @param {(found: T[]) => Child[]} show
 */
export function searchable(controls, items, textOf, show) {
  const results = h("div");
  /** @type {string[] | undefined} */
  let texts;
  const search = () => {
    const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) texts ??= items.map((item) => textOf(item).toLowerCase());
    results.replaceChildren(h("div", {}, show(items.filter((_, i) => words.every((word) => texts?.[i].includes(word))))));
  };
  const box = h("input", {
    id: "search", type: "search", value: chosen("q") ?? "", placeholder: "Words of a name, parameter or testbed", autocomplete: "off",
    input() {
      search();
      remember({q: box.value || null});
    },
  });
  search();
  return [h("div", {class: "controls"}, h("label", {class: "search"}, h("span", {}, "Search"), box), controls), results];
}

// A chart of values along their history, with changes marked.
/** @import {Change, Run} from "../data/model.js" */
import {extent, sortBy} from "../data/lists.js";
import {magnitude} from "../data/model.js";
import {day, relative} from "../ui/format.js";
import {frame, labelledAxis, OWN_COLOR, OWN_TOOLTIP, quantityAxis} from "./parts.js";

/** @typedef {{run: Run, y: number, line: number, color: string, tooltip: Record<string, string>}} Row */

const LABEL_WIDTH = 72;
const AXIS_WIDTH = 90;
const SECOND = 1e6;
const DAY = 86400 * SECOND;

/** @type {Record<string, string>} */
const TONES = {regression: "#e0485a", improvement: "#25a060"};

/**
 * Where labels would overprint, the largest change keeps its own.
 * @param {Change[]} changes
 * @param {(place: number) => number} xOf
 * @param {number} gap the least distance between labels, in units of x
 */
function changeMarks(changes, xOf, gap) {
  /** @type {number[]} */
  const taken = [];
  return sortBy(changes, (change) => -magnitude(change.size)).map(({cause, size, direction}) => {
    const x = xOf(cause.place);
    const isClear = taken.every((other) => Math.abs(other - x) > gap);
    if (isClear) taken.push(x);
    return {x, label: isClear ? relative(size) : "", color: TONES[direction] ?? "#7d8794"};
  });
}

/** @param {number[]} places @param {number} width */
function dateAxis(places, width) {
  const [first, last] = extent(places);
  const [format, step] = last - first > 400 * DAY ? ["%b %Y", 30 * DAY] : last - first > 3 * DAY ? ["%b %-d", DAY] : ["%b %-d, %H:%M", 60 * SECOND];
  const tickCount = Math.max(1, Math.min(Math.floor(width / 60), Math.floor((last - first) / step)));
  return {
    xOf: (/** @type {number} */ place) => place / 1000,
    words: {},
    encoding: {field: "x", type: "temporal", scale: {type: "utc", padding: 10}, axis: {title: null, grid: false, format, tickCount}},
  };
}

/** @param {number[]} places @param {number} width */
function evenAxis(places, width) {
  const inOrder = [...new Set(places)].sort((a, b) => a - b);
  const numbers = new Map(inOrder.map((place, i) => [place, i]));
  const every = Math.ceil(inOrder.length / Math.max(1, Math.floor(width / 110)));
  return {
    xOf: (/** @type {number} */ place) => numbers.get(place) ?? inOrder.filter((other) => other < place).length,
    ...labelledAxis("x", "", [...inOrder.keys()].filter((i) => i % every === 0), (i) => day(inOrder[i] / SECOND), {}),
  };
}

/**
 * Whether most runs would lie on top of another along a date axis, as the commits of one rebase do.
 * @param {Run[]} runs
 */
export function areBunched(runs) {
  const places = runs.map((run) => run.place);
  const [first, last] = extent(places);
  return new Set(places.map((place) => Math.round(1000 * (place - first) / (last - first)))).size < Math.min(runs.length, 100) / 2;
}

/**
 * @param {Row[]} rows
 * @param {number} width
 * @param {{height: number, unit: string, changes?: Change[], scale?: string, isEven?: boolean}} options
 */
export function historySpec(rows, width, {height, unit, changes = [], scale, isEven}) {
  const places = rows.map(({run}) => run.place);
  const x = (isEven ? evenAxis : dateAxis)(places, width);
  const y = quantityAxis("y", rows.map((row) => row.y), unit, {scale, tickCount: Math.round(height / 55)});
  const [first, last] = extent(places);
  const marks = changeMarks(changes.filter(({cause}) => cause.place >= first && cause.place <= last), x.xOf,
    (x.xOf(last) - x.xOf(first)) * LABEL_WIDTH / (width - AXIS_WIDTH));
  const size = Math.max(5, Math.min(3 * width / new Set(places).size, 44));

  return {
    ...frame(width, height, {x: x.words, y: y.words}),
    encoding: {x: x.encoding, color: OWN_COLOR},
    layer: [
      ...marks.length ? [
        {name: "changes", data: {values: marks}, mark: {type: "rule", strokeDash: [4, 3], strokeWidth: 1.5}},
        {name: "labels", data: {values: marks}, mark: {type: "text", y: -8, fontWeight: 600, fontSize: 12}, encoding: {text: {field: "label"}}},
      ] : [],
      {
        data: {values: rows.map(({run, ...row}, index) => ({...row, x: x.xOf(run.place), index}))},
        encoding: {y: y.encoding},
        layer: [
          {mark: {type: "line", strokeWidth: 1.5, strokeJoin: "round"}, encoding: {detail: {field: "line"}, order: {field: "index"}}},
          {name: "points", mark: {type: "circle", opacity: 1, size, tooltip: OWN_TOOLTIP}},
        ],
      },
    ],
  };
}

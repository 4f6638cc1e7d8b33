// The report's data as linked objects. Ids mean something only within their suite.
/** @import {GivenCause, GivenLine, GivenReport, GivenSeries, GivenSuite, GivenTrace, GivenVerdict} from "./given.js" */
import {plain} from "../ui/format.js";
import {groupBy, last, sortBy} from "./lists.js";
import {unpack, unpackFiles} from "./unpack.js";

/** @typedef {{id: number, order: number, time: number, place: number, commit: string | null, score: number | null, missing: number}} Run */
/** @typedef {{run: Run, value: number, source: number, line: number}} Point */
/** @typedef {{suite: Suite, changes: Change[], presentSize: number | null}} Event */

/**
 * How large a relative change is as a ratio, so that a half and a double are alike.
 * @param {number | null} size null if the change is from zero
 */
export const magnitude = (size) => size === null || size <= -1 ? Number.MAX_VALUE : Math.abs(Math.log1p(size));

export class Series {
  /** @type {Trace[]} */
  traces = [];

  /** @param {Suite} suite @param {GivenSeries} given */
  constructor(suite, [id, testbed, format, benchmark, params, metric, unit, better, scored]) {
    this.suite = suite;
    this.id = id;
    this.testbed = testbed;
    this.format = format;
    this.benchmark = benchmark;
    this.params = new Map(Object.keys(params).sort().map((key) => [key, plain(params[key])]));
    this.settings = [...this.params].map(([key, value]) => `${key}=${value}`).join(", ");
    this.metric = metric;
    this.unit = unit;
    this.better = better;
    this.scored = scored;
  }

  /** Of many parameters, only those in which the benchmark's series differ. */
  get briefSettings() {
    const shared = this.params.size > 3 ? this.suite.sharedParams(this.benchmark) : new Set();
    return [...this.params].filter(([key]) => !shared.has(key)).map((pair) => pair.join("=")).join(", ");
  }

  /** The sign of a change for the better, or 0 if neither way is. */
  get gain() {
    return this.better === null ? 0 : this.better === "higher" ? 1 : -1;
  }

  /** The parameters that say what ran. A GPU's number says only where. */
  get workParams() {
    return [...this.params].filter(([key]) => this.format !== "gpu_perf" || key !== "device");
  }

  /** Is the same for the same measurement on another testbed. */
  get work() {
    return JSON.stringify([this.format, this.benchmark, this.workParams, this.metric, this.unit]);
  }
}

/** One series on one branch. */
export class Trace {
  /** @type {Change[]} */
  changes = [];
  /** @type {Point[] | undefined} */
  #points;
  #given;

  /** @param {Series} series @param {Line} line @param {GivenTrace} given */
  constructor(series, line, given) {
    this.series = series;
    this.line = line;
    this.length = given[2].length;
    this.#given = given;
  }

  /** In the order of the branch's history. */
  get points() {
    if (!this.#points) {
      const [, runs, values, packedSources, packedLines] = this.#given;
      const [sources, lines] = [unpack(packedSources), unpack(packedLines)];
      this.#points = unpack(runs)
        .map((id, i) => ({run: /** @type {Run} */ (this.line.runsById.get(id)), value: values[i], source: sources[i], line: lines[i]}))
        .sort((a, b) => a.run.order - b.run.order);
    }
    return this.#points;
  }

  get latest() {
    return last(this.points);
  }

  /** The change that a summary names: the largest open regression, or else the last change that stands. */
  get headline() {
    return sortBy(this.changes.filter((change) => change.isOpenRegression), (change) => -magnitude(change.size))[0]
      ?? this.changes.filter((change) => ["open", "accepted"].includes(change.status)).at(-1);
  }
}

export class Change {
  /** @param {Trace} trace @param {GivenCause} cause @param {GivenCause["changes"][number]} given */
  constructor(trace, cause, [id, , [before, after, size], direction, status, note]) {
    this.trace = trace;
    this.cause = cause;
    this.id = id;
    this.before = before;
    this.after = after;
    this.size = size;
    this.direction = direction;
    this.status = status;
    this.note = note;
    this.isOpenRegression = direction === "regression" && status === "open";
  }
}

/** How one series on a branch compares with its baseline. */
export class Verdict {
  /** @param {Series} series @param {GivenVerdict} given */
  constructor(series, [, verdict, baselineRuns, contenderRuns, [baseline, contender, change, low, high, minSize]]) {
    this.series = series;
    this.verdict = verdict;
    this.baselineRuns = baselineRuns;
    this.contenderRuns = contenderRuns;
    this.baseline = baseline;
    this.contender = contender;
    this.change = change;
    this.low = low;
    this.high = high;
    /** Includes what is worse by enough to matter, while too few runs can neither confirm nor clear it. */
    this.looksWorse = verdict === "regression" || verdict === "suspect"
      || (verdict === "too few samples" && -series.gain * (change ?? 0) > (minSize ?? 0));
  }
}

/** One branch on one testbed. */
export class Line {
  /** @param {Suite} suite @param {GivenLine} given */
  constructor(suite, given) {
    this.suite = suite;
    this.testbed = given.testbed;
    this.branch = given.branch;
    this.isMain = given.is_main;
    this.baselineBranch = given.baseline_branch;
    this.totalRuns = given.total_runs;
    this.keptRuns = given.kept_runs;
    this.isThinned = given.kept_runs < given.total_runs;

    const {runs} = given;
    const [ids, times, places, commits, missing] = [runs.ids, runs.times, runs.places, runs.commits, runs.missing].map(unpack);
    /** @type {Run[]} */
    this.runs = ids.map((id, i) => ({
      id, order: i, time: times[i], place: places[i], commit: suite.commits[commits[i] - 1] ?? null, score: runs.scores[i] || null, missing: missing[i],
    }));
    this.runsById = new Map(this.runs.map((run) => [run.id, run]));

    const seriesOf = (/** @type {number} */ id) => /** @type {Series} */ (suite.series.get(id));
    this.traces = new Map(given.traces.map((trace) => [trace[0], new Trace(seriesOf(trace[0]), this, trace)]));
    for (const trace of this.traces.values()) trace.series.traces.push(trace);
    for (const cause of given.causes) {
      for (const change of cause.changes) {
        const trace = this.traces.get(change[1]);
        trace?.changes.push(new Change(trace, cause, change));
      }
    }
    this.verdicts = (given.comparison ?? []).map((verdict) => new Verdict(seriesOf(verdict[0]), verdict));
  }
}

export class Suite {
  /** @type {Map<number, string> | undefined} */
  #files;
  /** @type {Map<string, Set<string>> | undefined} */
  #sharedParams;
  #given;

  /** @param {GivenSuite} given @param {string} name @param {string | null} repository */
  constructor(given, name, repository) {
    this.#given = given;
    this.name = name;
    this.repository = given.repository ?? repository;
    this.commits = given.commits;
    this.otherBranches = given.other_branches;
    this.outliers = given.fleet?.outliers ?? [];
    this.heatMap = given.fleet?.heat_map;
    this.problems = given.problems ?? {total: 0, newest: []};
    /** @type {Map<number, Series>} */
    this.series = new Map(given.series.map((series) => [series[0], new Series(this, series)]));
    /** @type {Line[]} The default branches come first. */
    this.lines = given.lines.map((line) => new Line(this, line));
    /** @type {Trace[]} Each series once: on its default branch, if it ran there. */
    this.traces = [...this.series.values()].flatMap((series) => series.traces[0] ?? []);
    /** @type {Change[]} */
    this.changes = this.lines.flatMap((line) => [...line.traces.values()].flatMap((trace) => trace.changes));

    const changes = new Map(this.changes.map((change) => [change.id, change]));
    /** @type {Event[]} Each has its worst change first. */
    this.events = given.events.flatMap((event) => {
      const isWorst = (/** @type {Change} */ change) => change.trace.series.id === event.series;
      const known = sortBy(event.changes.flatMap((id) => changes.get(id) ?? []), (change) => -isWorst(change), (change) => -magnitude(change.size));
      return known.length ? {suite: this, changes: known, presentSize: isWorst(known[0]) ? event.present_size : known[0].size} : [];
    });

    // What ran once or twice was never a habit, so it has not stopped.
    /** @type {Trace[]} */
    this.stopped = unpack(given.stopped).flatMap((id) => this.series.get(id)?.traces[0] ?? [])
      .filter((trace) => trace.line.isMain && (trace.length >= 3 || trace.line.isThinned));
  }

  /** @param {string} benchmark */
  sharedParams(benchmark) {
    this.#sharedParams ??= new Map([...groupBy(this.series.values(), (series) => series.benchmark)].map(([name, all]) =>
      [name, new Set([...all[0].params].filter(([key, value]) => all.every(({params}) => params.get(key) === value)).map(([key]) => key))]));
    return this.#sharedParams.get(benchmark) ?? new Set();
  }

  /**
   * Is "" for a value that came from no file, and undefined if the report had no room for the path.
   * @param {Point} point
   */
  fileOf(point) {
    return (this.#files ??= unpackFiles(this.#given.files)).get(point.source);
  }
}

export class Report {
  /** @param {GivenReport} given */
  constructor(given) {
    this.labels = Object.entries(given.labels).map(([key, value]) => `${key}=${plain(value)}`).join(", ");

    // Two servers may each have a suite of one name.
    /** @type {Map<string, Suite>} */
    this.suitesByName = new Map();
    for (const suite of sortBy(given.suites, ({name}) => name)) {
      const ownName = suite.name || "(no suite)";
      let name = ownName;
      for (let copy = 2; this.suitesByName.has(name); copy++) name = `${ownName} (${copy})`;
      this.suitesByName.set(name, new Suite(suite, name, given.repository));
    }
    this.suites = [...this.suitesByName.values()];
    this.lines = this.suites.flatMap((suite) => suite.lines);
    this.traces = this.suites.flatMap((suite) => suite.traces);
    this.changes = this.suites.flatMap((suite) => suite.changes);
    this.outliers = this.suites.flatMap((suite) => suite.outliers);
    this.branches = this.lines.filter((line) => line.verdicts.length);
  }
}

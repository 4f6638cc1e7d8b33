// The JSON that the database puts into a page. Times are in seconds since 1970, and places in history in microseconds.

/** Steps from one whole number to the next. A pair is a step and how often it comes. */
export type Packed = (number | [number, number])[];

export type Better = "higher" | "lower" | null;

export type GivenSeries = [
  id: number, testbed: string, format: string, benchmark: string, params: Record<string, unknown>,
  metric: string, unit: string, better: Better, scored: boolean,
];

export type GivenTrace = [series: number, runs: Packed, values: number[], sources: Packed, lines: Packed];

export interface GivenCause {
  time: number;
  place: number;
  run: number;
  good: string | null;
  bad: string | null;
  also: Record<string, [unknown, unknown]> | null;
  changes: [
    id: number, series: number, figures: [before: number, after: number, size: number | null],
    direction: string, status: string, note: string,
  ][];
}

export type GivenVerdict = [
  series: number, verdict: string, baselineRuns: number, contenderRuns: number,
  baselineContenderChangeLowHighMinSize: (number | null)[],
];

export interface GivenLine {
  testbed: string;
  branch: string;
  is_main: boolean;
  baseline_branch: string | null;
  total_runs: number;
  kept_runs: number;
  runs: {ids: Packed; times: Packed; places: Packed; commits: Packed; scores: (number | null)[]; missing: Packed};
  traces: GivenTrace[];
  causes: GivenCause[];
  comparison: GivenVerdict[] | null;
}

export interface GivenFiles {
  ids: Packed;
  folder_numbers: Packed;
  name_numbers: Packed;
  folders: string[];
  names: string[];
}

export interface Problem {
  time: number;
  status: string;
  file: string | null;
  line: number | null;
  benchmark: string | null;
  problem: string;
}

/** A row of benchlog_outliers. */
export interface Outlier {
  host: string | null;
  peer: string | null;
  kind: string;
  device: string | null;
  ratio: number | null;
  failures: number;
  tests: number;
  suite: string;
  benchmark: string | null;
  metric: string | null;
  value: number | null;
  expected: number | null;
  unit: string | null;
  source_file: string | null;
}

export interface GivenSuite {
  name: string;
  repository: string | null;
  series: GivenSeries[];
  lines: GivenLine[];
  /** A run has the number of its commit, from 1, or else 0. */
  commits: string[];
  other_branches: number;
  files: GivenFiles;
  events: {changes: number[]; series: number; present_size: number | null}[];
  /** The heat map is a Vega-Lite specification. */
  fleet: {outliers: Outlier[]; heat_map: object | null} | null;
  stopped: Packed;
  problems: {total: number; newest: Problem[]} | null;
}

export interface GivenReport {
  labels: Record<string, unknown>;
  repository: string | null;
  suites: GivenSuite[];
}

export interface GivenCharts {
  title: string | null;
  charts: any[];
}

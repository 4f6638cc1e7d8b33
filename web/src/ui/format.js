// Numbers, times and names for people to read.

const PREFIXES = ["p", "n", "µ", "m", "", "k", "M", "G", "T", "P"];
const NO_PREFIX = PREFIXES.indexOf("");

/** @param {unknown} value any JSON */
export const plain = (value) => typeof value === "string" ? value : JSON.stringify(value);

/** @param {number} number @param {string} one */
export const counted = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

/**
 * Those of the names that are known, on one line.
 * @param {(string | null | undefined | false)[]} names
 */
export const joined = (...names) => names.filter(Boolean).join(" · ");

/**
 * The prefix that suits values up to a peak, by the rules of benchlog_pretty.
 * @param {number} peak
 * @param {string} unit
 */
export function scaleOf(peak, unit) {
  const quantity = unit.split("/")[0];
  const hasFractions = ["s", "W", "J"].includes(quantity);
  const takesPrefix = hasFractions || ["B", "FLOP"].includes(quantity);
  const factorOf = (/** @type {number} */ index) => 1000 ** (NO_PREFIX - index);
  let index = NO_PREFIX;
  if (peak !== 0 && (takesPrefix || peak >= 999999.5)) {
    index = hasFractions ? 0 : NO_PREFIX;
    while (index < (quantity === "s" ? NO_PREFIX : PREFIXES.length - 1) && peak * factorOf(index) >= 999.5) index++;
  }
  const suffix = takesPrefix ? ` ${PREFIXES[index]}${unit}` : `${PREFIXES[index]} ${unit}`.trimEnd();
  return {factor: factorOf(index), suffix};
}

/**
 * So many significant digits, but no whole digit is rounded away.
 * @param {number} number
 */
export function digits(number, significant = 3) {
  const size = Math.abs(number);
  if (size >= 1e15 || (size < 1e-4 && size > 0)) return number.toExponential(significant - 1).replace(/\.?0+e/, "e");
  const rounded = size >= 10 ** (significant - 1) ? Math.round(number) : Number(number.toPrecision(significant));
  return String(rounded).replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** @param {number | null} value @param {string} unit */
export function quantity(value, unit, significant = 3) {
  if (value === null) return "";
  const {factor, suffix} = scaleOf(Math.abs(value), unit);
  return digits(value * factor, significant) + suffix;
}

/**
 * As in "+14.9%". From a factor of three on, as in "3.2× up" and "20× down".
 * @param {number | null} size a relative change, or null if it is from zero
 */
export function relative(size) {
  if (size === null) return "from 0";
  if (size >= 2) return `${digits(1 + size)}× up`;
  if (size <= -2 / 3 && size > -1) return `${digits(1 / (1 + size))}× down`;
  return `${size < 0 ? "−" : "+"}${Math.abs(100 * size).toFixed(1)}%`;
}

/** @param {number} seconds */
export const day = (seconds) => new Date(1000 * seconds).toISOString().split("T")[0];

/** @param {number} seconds */
export const moment = (seconds) => new Date(1000 * seconds).toISOString().replace(/T(\d\d:\d\d).*/, " $1 UTC");

/**
 * Only a hash is cut short. Any other name, such as one from git describe, may differ at its end.
 * @param {string} commit
 */
export const shortCommit = (commit) => /^(?=.*[a-f])[0-9a-f]{13,}$/i.test(commit) ? commit.slice(0, 8) : commit;

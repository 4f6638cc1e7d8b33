// Grouping and sorting.

/**
 * @template T, K
 * @param {Iterable<T>} items
 * @param {(item: T) => K} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Puts "batch=8" before "batch=16". */
export const naturally = new Intl.Collator("en", {numeric: true}).compare;

/**
 * A sorted copy. Each key is worked out once, and settles the ties of the one before.
 * @template T
 * @param {Iterable<T>} items
 * @param {((item: T) => number | string)[]} keysOf
 */
export function sortBy(items, ...keysOf) {
  return [...items].map((item) => ({item, keys: keysOf.map((keyOf) => keyOf(item))})).sort((a, b) => {
    for (let i = 0; i < keysOf.length; i++) {
      const [x, y] = [a.keys[i], b.keys[i]];
      if (x !== y) return typeof x === "string" ? naturally(x, String(y)) : x - Number(y);
    }
    return 0;
  }).map(({item}) => item);
}

/** @param {Iterable<string>} names */
export const distinct = (names) => [...new Set(names)].sort(naturally);

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/**
 * The least and the greatest.
 * @param {number[]} numbers
 */
export const extent = (numbers) => [numbers.reduce((a, b) => Math.min(a, b), Infinity), numbers.reduce((a, b) => Math.max(a, b), -Infinity)];

/**
 * The last of a list that is not empty.
 * @template T
 * @param {T[]} items
 */
export const last = (items) => items[items.length - 1];

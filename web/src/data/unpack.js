// Undoes the compact forms of the page's data.
/** @import {GivenFiles, Packed} from "./given.js" */

/** @param {Packed} packed */
export function unpack(packed) {
  const numbers = [];
  let number = 0;
  for (const entry of packed) {
    const [step, count] = typeof entry === "number" ? [entry, 1] : entry;
    for (let i = 0; i < count; i++) numbers.push(number += step);
  }
  return numbers;
}

/**
 * Paths by the id of their source.
 * @param {GivenFiles} files
 */
export function unpackFiles(files) {
  const [folders, names] = [unpack(files.folder_numbers), unpack(files.name_numbers)];
  return new Map(unpack(files.ids).map((id, i) => [id, files.folders[folders[i]] + files.names[names[i]]]));
}

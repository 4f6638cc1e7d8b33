// Commits, as links where the repository is known.
/** @import {Suite} from "../data/model.js" */
import {h} from "./dom.js";
import {shortCommit} from "./format.js";

/**
 * A repository's web address, without credentials. Only HTTP and HTTPS are linked to.
 * @param {string | null} repository
 */
function homeOf(repository) {
  try {
    const {protocol, origin, pathname} = new URL(repository ?? "");
    return ["http:", "https:"].includes(protocol) ? origin + pathname.replace(/(\.git)?\/*$/, "") : null;
  } catch {
    return null;
  }
}

/**
 * A name from git describe ends in the hash.
 * @param {string} commit
 */
const revision = (commit) => encodeURIComponent(commit.match(/-\d+-g([0-9a-f]{7,})(-dirty)?$/)?.[1] ?? commit);

/** @param {Suite} suite @param {string} path @param {string} text */
function linked(suite, path, text) {
  const home = homeOf(suite.repository);
  return h("code", {}, home ? h("a", {href: `${home}/${path}`, rel: "noreferrer"}, text) : text);
}

/** @param {Suite} suite @param {string | null} commit */
export const commitLink = (suite, commit) => commit && linked(suite, `commit/${revision(commit)}`, shortCommit(commit));

/** @param {Suite} suite @param {{good: string | null, bad: string | null}} range */
export function rangeLink(suite, {good, bad}) {
  if (!good || !bad || good === bad) return commitLink(suite, bad);
  return linked(suite, `compare/${revision(good)}...${revision(bad)}`, `${shortCommit(good)}..${shortCommit(bad)}`);
}

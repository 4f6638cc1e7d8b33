// What a page shows is all in the fragment of its URL, as in "#series?suite=nccl&q=all_reduce".

/** @typedef {Record<string, string | number | null | undefined>} Choices */

export function currentRoute() {
  const [view, ...query] = location.hash.slice(1).split("?");
  return {view, choices: new URLSearchParams(query.join("?"))};
}

/** @param {string} name */
export const chosen = (name) => currentRoute().choices.get(name);

/** @param {string} view @param {Choices} choices */
export function linkTo(view, choices = {}) {
  const query = new URLSearchParams(Object.entries(choices).flatMap(([name, value]) => value == null ? [] : [[name, String(value)]]));
  return `#${view}?${query}`.replace(/\?$/, "");
}

/**
 * The present view with some choices changed, or dropped where they are null.
 * @param {Choices} changes
 */
export function linkWith(changes) {
  const {view, choices} = currentRoute();
  return linkTo(view, {...Object.fromEntries(choices), ...changes});
}

/**
 * Notes a choice that the view has already acted on. Back does not stop at it.
 * @param {Choices} changes
 */
export const remember = (changes) => history.replaceState(history.state, "", linkWith(changes));

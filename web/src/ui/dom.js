// Making elements. Strings become text, and never markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * Lets a long name wrap between its words, as in "org.|example.|Flash|Attention".
 * @param {string} text
 */
function wrappable(text) {
  if (text.length > 1000 || !/\S{24}/.test(text)) return [text];
  return text.split(/(?<=[a-z][._/:])(?=\w)|(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=\.\.)/).flatMap((word, i) => i ? [document.createElement("wbr"), word] : word);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes a function listens for the event of its name
 * @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(...wrappable(String(child)));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
export const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {(Child | Child[])[]} children */
export const small = (...children) => children.flat().some(Boolean) && h("small", {}, ...children);

/** @param {(Child | Child[])[]} children */
export const note = (...children) => h("p", {class: "note"}, ...children);

/** @param {string} id @param {string} title @param {(Child | Child[])[]} children */
export const section = (id, title, ...children) => h("section", {id}, h("h2", {}, title), ...children);

/**
 * Calls back each time that an element comes near the screen.
 * @param {Element} element
 * @param {(observer: IntersectionObserver) => void} callback
 */
export function whenNear(element, callback) {
  const observer = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && callback(observer), {rootMargin: "200px"});
  observer.observe(element);
}

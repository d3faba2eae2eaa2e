// Builds elements without parsing markup, so that a name from anywhere stays text.

/**
 * What an element may hold. Strings become text; `null`, `undefined` and `false` are left out, so
 * that `condition && element(...)` can stand in a list of children.
 * @typedef {Node | string | null | undefined | false} Child
 */

/**
 * Attributes by their names in markup. `true` sets an empty one, and `null`, `undefined` and
 * `false` set none, so ARIA states are given as the strings "true" and "false".
 * @typedef {Record<string, string | number | boolean | null | undefined>} Attributes
 */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** Control characters, and the marks that change the direction of the text after them. */
const INVISIBLE = /[\p{Cc}\p{Bidi_Control}]/gu;

/**
 * Makes an HTML element: `element("p", { class: "muted" }, "Nothing yet")`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  fill(made, attributes, children);
  return made;
}

/**
 * Makes an SVG element.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 * @returns {SVGElementTagNameMap[Tag]}
 */
export function svg(tag, attributes = {}, ...children) {
  const made = document.createElementNS(SVG_NAMESPACE, tag);
  fill(made, attributes, children);
  return made;
}

/**
 * Finds an element that the page's markup is known to have: `byId("seats", HTMLDivElement)`.
 * @template {Element} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 * @returns {Kind}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) {
    throw new Error(`the page has no ${kind.name} with the id "${id}"`);
  }
  return found;
}

/**
 * Sets an element's text only if it differs, which spares a screen reader from repeating it.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) {
    target.textContent = text;
  }
}

/**
 * A name that somebody else chose, without the characters that could reorder the words around it.
 * @param {string} name
 * @returns {string}
 */
export function plainName(name) {
  return name.replace(INVISIBLE, "");
}

/**
 * @param {Element} target
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(target, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === true) {
      target.setAttribute(name, "");
    } else if (typeof value === "string" || typeof value === "number") {
      target.setAttribute(name, String(value));
    }
  }
  for (const child of children) {
    if (child) {
      target.append(child);
    }
  }
}

// Describes the page as plain objects, and changes the real one to match.
//
// The page is described afresh several times a second. Elements that are still wanted are kept,
// and with them their focus, caret, selection and scroll position. No markup is ever parsed.

/**
 * `on...` are listeners, `key` tells siblings apart, and the rest are attributes. `true` sets an
 * empty attribute and `false` none, except for ARIA's, which are spelled out.
 * @typedef {(event: Event) => unknown} Listener
 * @typedef {Record<string, string | number | boolean | null | undefined | Listener>} Properties
 */

/**
 * @typedef {object} View
 * @property {string} selector A tag and any classes, as in "p.muted".
 * @property {Properties} properties
 * @property {(View | string)[]} children
 */

/**
 * `null`, `undefined` and `false` are left out, so `condition && h(...)` can be a child.
 * @typedef {View | string | null | undefined | false} Child
 */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** @type {WeakMap<EventTarget, View>} What each element was last made to match. */
const shown = new WeakMap();

/**
 * Describes an element: `h("p.muted", {}, "Nothing yet")`.
 * @param {string} selector
 * @param {Properties} [properties]
 * @param {...(Child | Child[])} children
 * @returns {View}
 */
export function h(selector, properties = {}, ...children) {
  return { selector, properties, children: present(children.flat()) };
}

/**
 * Makes the children of `parent` match `children`.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, children) {
  const unclaimed = [...parent.childNodes];
  const pairs = present(children).map((view) => ({
    view,
    node: claim(unclaimed, view) ?? create(parent, view),
  }));

  // These go first, so that no element that stays has to be moved, which would blur it.
  for (const node of unclaimed) {
    if (node instanceof HTMLDialogElement) {
      // Closing gives the focus back to whatever opened it.
      node.close();
    }
    node.remove();
  }

  let next = parent.firstChild;
  for (const { view, node } of pairs) {
    update(node, view);
    if (node === next) {
      next = node.nextSibling;
    } else {
      parent.insertBefore(node, next);
    }
  }
}

/** @param {Child[]} children */
function present(children) {
  return children.flatMap((child) => (child ? [child] : []));
}

/**
 * Takes out of `nodes` the first that can show `view`.
 * @param {ChildNode[]} nodes
 * @param {View | string} view
 */
function claim(nodes, view) {
  const index = nodes.findIndex((node) => canShow(node, view));
  return index < 0 ? undefined : nodes.splice(index, 1)[0];
}

/**
 * @param {ChildNode} node
 * @param {View | string} view
 */
function canShow(node, view) {
  if (typeof view === "string") {
    return node instanceof Text;
  }
  const before = shown.get(node);
  return before?.selector === view.selector && keyOf(before) === keyOf(view);
}

/** @param {View} view */
function keyOf({ properties }) {
  return properties.id ?? properties.key;
}

/**
 * @param {Element} parent
 * @param {View | string} view
 * @returns {ChildNode}
 */
function create(parent, view) {
  if (typeof view === "string") {
    return document.createTextNode(view);
  }
  const [tag = "", ...classes] = view.selector.split(".");
  const isSvg = tag === "svg" || parent instanceof SVGElement;
  const made = isSvg ? document.createElementNS(SVG_NAMESPACE, tag) : document.createElement(tag);
  made.classList.add(...classes);
  return made;
}

/**
 * @param {ChildNode} node
 * @param {View | string} view
 */
function update(node, view) {
  if (typeof view === "string") {
    if (node.nodeValue !== view) {
      node.nodeValue = view;
    }
  } else if (node instanceof Element) {
    updateElement(node, view);
  }
}

/**
 * @param {Element} element
 * @param {View} view
 */
function updateElement(element, view) {
  const before = shown.get(element) ?? h(view.selector);
  shown.set(element, view);
  for (const name of Object.keys({ ...before.properties, ...view.properties })) {
    if (view.properties[name] !== before.properties[name]) {
      setProperty(element, name, view.properties[name]);
    }
  }
  // An element that is described with no children may be filled by someone else.
  if (view.children.length > 0 || before.children.length > 0) {
    patch(element, view.children);
  }
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {Properties[string]} value
 */
function setProperty(element, name, value) {
  if (name === "key") {
    return;
  }
  if (typeof value === "function") {
    element.addEventListener(name.slice("on".length), callListener);
  } else if (name === "value" && element instanceof HTMLInputElement) {
    element.value = String(value ?? "");
  } else if (typeof value === "boolean" && !name.startsWith("aria-")) {
    element.toggleAttribute(name, value);
  } else if (value === null || value === undefined) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, String(value));
  }
}

/**
 * Calls the listener of the element's latest description.
 * @param {Event} event
 */
function callListener(event) {
  const view = event.currentTarget && shown.get(event.currentTarget);
  const listener = view?.properties[`on${event.type}`];
  if (typeof listener === "function") {
    listener(event);
  }
}

// The tree as it is drawn: through open shadow roots and slots, and what of it is visible.

/** Answers that hold for one look at the page. */
let memo = newMemo();

function newMemo() {
  return {
    /** @type {Map<Element, CSSStyleDeclaration>} */ style: new Map(),
    /** @type {Map<Element, boolean>} */ visible: new Map(),
    /** @type {Map<Element, boolean>} */ collapsed: new Map(),
    /** @type {Map<Element, string>} */ name: new Map(),
    /** @type {Map<Element, string>} */ role: new Map(),
    /** @type {Element[] | null} */ all: null,
    /** @type {Rendering[]} */ renderings: [],
  };
}

/**
 * @template K, V
 * @param {Map<K, V>} cache
 * @param {K} key
 * @param {() => V} compute
 * @returns {V}
 */
function remembered(cache, key, compute) {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key);
}

/** @param {Element} el */
const styleOf = (el) => remembered(memo.style, el, () => getComputedStyle(el));

// A form's controls shadow its properties by name, so these go to the prototype.
const getter = (type, name) => Object.getOwnPropertyDescriptor(type.prototype, name).get;
const childNodesGetter = getter(Node, 'childNodes');
const parentNodeGetter = getter(Node, 'parentNode');

/** @param {Element} el @returns {Iterable<Node>} */
function childrenOf(el) {
  if (el.shadowRoot) {
    observe(el.shadowRoot);
    return el.shadowRoot.childNodes;
  }
  const assigned = el instanceof HTMLSlotElement ? el.assignedNodes() : [];
  return assigned.length > 0 ? assigned : childNodesGetter.call(el);
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = node.assignedSlot ?? parentNodeGetter.call(node);
  if (parent instanceof ShadowRoot) return parent.host;
  return parent?.nodeType === Node.ELEMENT_NODE ? parent : null;
}

/**
 * @param {Element | null} el
 * @param {(el: Element) => boolean} test
 * @returns {Element | null} el or its nearest ancestor that passes.
 */
function closest(el, test) {
  while (el && !test(el)) el = parentOf(el);
  return el;
}

/** @param {Element} outer @param {Element | null} inner */
const encloses = (outer, inner) => closest(inner, (el) => el === outer) !== null;

/** Every element, in the order drawn. @returns {Element[]} */
function allElements() {
  if (memo.all) return memo.all;
  const all = [];
  const visit = (/** @type {Element} */ el) => {
    all.push(el);
    for (const child of childrenOf(el)) if (child.nodeType === Node.ELEMENT_NODE) visit(child);
  };
  if (document.documentElement) visit(document.documentElement);
  return (memo.all = all);
}

/** Drops the elements that enclose another of them. @param {Element[]} elements */
function innermost(elements) {
  const outer = new Set();
  for (const el of elements) {
    for (let up = parentOf(el); up && !outer.has(up); up = parentOf(up)) outer.add(up);
  }
  return elements.filter((el) => !outer.has(el));
}

/**
 * Whether el has a box that is not empty, is not `visibility: hidden`, and is not
 * shut inside a collapsed box. One that states a role, as a dialog round a fixed
 * panel does, needs no box of its own.
 * @param {Element} el
 * @returns {boolean}
 */
function isVisible(el) {
  return remembered(memo.visible, el, () => {
    const style = styleOf(el);
    if (style.display === 'contents') return [...childrenOf(el)].some(showsInPlace);
    if (style.visibility !== 'visible' || el.checkVisibility?.() === false) return false;
    const box = el.getBoundingClientRect();
    if (box.width === 0 || box.height === 0) return el.hasAttribute('role') && holdsVisible(el);
    return !isCollapsed(clipParent(el));
  });
}

/** Whether any element below el is visible. @param {Element} el @returns {boolean} */
function holdsVisible(el) {
  if (styleOf(el).display === 'none') return false;
  return [...childrenOf(el)].some((node) => node.nodeType === Node.ELEMENT_NODE && (isVisible(node) || holdsVisible(node)));
}

/** Whether a child of a boxless element shows. @param {Node} node */
function showsInPlace(node) {
  if (node.nodeType === Node.ELEMENT_NODE) return isVisible(node);
  if (node.nodeType !== Node.TEXT_NODE) return false;
  const range = document.createRange();
  range.selectNode(node);
  const box = range.getBoundingClientRect();
  const parent = parentOf(node);
  return box.width > 0 && box.height > 0 && styleOf(parent).visibility === 'visible' && !isCollapsed(parent);
}

/** The nearest ancestor that can clip el. @param {Element} el */
function clipParent(el) {
  const { position } = styleOf(el);
  if (position === 'fixed') return null;
  const parent = parentOf(el);
  return position === 'absolute' ? closest(parent, (up) => styleOf(up).position !== 'static') : parent;
}

/** Whether el or an ancestor cuts its content down to nothing. @param {Element | null} el @returns {boolean} */
function isCollapsed(el) {
  if (!el || el === document.body || el === document.documentElement) return false;
  return remembered(memo.collapsed, el, () => {
    const { display, overflowX, overflowY } = styleOf(el);
    if (display !== 'inline' && display !== 'contents' && (overflowX !== 'visible' || overflowY !== 'visible')) {
      const box = el.getBoundingClientRect();
      if ((box.width === 0 && overflowX !== 'visible') || (box.height === 0 && overflowY !== 'visible')) return true;
    }
    return isCollapsed(clipParent(el));
  });
}

/** The modal dialog in front, if one is open. @returns {Element | undefined} */
function openModal() {
  const modals = allElements().filter((el) => (el.localName === 'dialog' || el.hasAttribute('aria-modal')) && el.matches(':modal, [aria-modal="true"]') && isVisible(el));
  const inFront = (/** @type {Element} */ el) => {
    const box = el.getBoundingClientRect();
    const [x, y] = box.width > 0 && box.height > 0 ? [box.x + box.width / 2, box.y + box.height / 2] : [innerWidth / 2, innerHeight / 2];
    return encloses(el, elementAt(x, y));
  };
  // A drawer that waits off screen is not open.
  return modals.findLast(inFront) ?? modals.findLast((el) => el.matches(':modal'));
}

/** What a pointer at that point would hit. @param {number} x @param {number} y */
function elementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  while (el?.shadowRoot) {
    const inner = el.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === el) break;
    el = inner;
  }
  return el;
}

/** The element with the keyboard focus, or null when none has it. */
function focusedElement() {
  let el = document.activeElement;
  while (el?.shadowRoot?.activeElement) el = el.shadowRoot.activeElement;
  return el === document.body && !el?.isContentEditable ? null : el;
}

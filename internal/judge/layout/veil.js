// Hides the parties to a fault for a screenshot, so that pixels can show what each one paints. Neither the DOM nor the layout changes.

import { elementAt, pathOf } from './dom.js';
/** @import { Layer } from './dom.js' */
/** @import { Item } from './figures.js' */

const NAME = 'verifyflow-veil';
const UNDO = Symbol.for(NAME);

/**
 * @param {Pick<Item, 'box' | 'run'>} item
 * @returns {Layer}
 */
export function layerOf({ box, run }) {
  // A highlight cannot take the ink from text that is filled or outlined in another way than by its colour.
  const plain = run && box.style.webkitTextFillColor === box.style.color && box.style.textShadow === 'none' && run.node.parentNode === box.el;
  return { path: pathOf(box.el), child: plain ? [...box.el.childNodes].indexOf(run.node) : -1 };
}

/**
 * Hides the given layers, and shows those that the call before hid.
 * @param {?Layer[]} layers
 */
export function veil(layers) {
  for (const undo of window[UNDO] ?? []) undo();
  delete window[UNDO];
  if (layers?.length) window[UNDO] = layers.map(hide);
}

/**
 * @param {Layer} layer
 * @param {number} index
 * @returns {() => void} what shows it again
 */
function hide({ path, child }, index) {
  const el = elementAt(path), text = el?.childNodes[child];
  if (!el) return () => {};
  const view = el.ownerDocument.defaultView;
  if (!text || !view.CSS.highlights) {
    const animation = el.animate({ opacity: [0, 0] }, { fill: 'forwards' });
    return () => animation.cancel();
  }
  const name = NAME + index, range = new view.Range(), sheet = new view.CSSStyleSheet(), root = el.getRootNode();
  range.selectNode(text);
  sheet.replaceSync(`::highlight(${name}) { color: transparent }`);
  root.adoptedStyleSheets.push(sheet);
  view.CSS.highlights.set(name, new view.Highlight(range));
  return () => {
    view.CSS.highlights.delete(name);
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
  };
}

// Says what a drag has ended on. By then a sortable list has moved its items, and
// what is dragged lies under the pointer, so the answer comes from the layout at the start.

import { boxOf, forget, styleOf } from './memo.js';
import { allElements, closest, elementAt, encloses } from './tree.js';
import { isVisible } from './visibility.js';

/** Where each element was in the page when the button went down. @type {Map<Element, DOMRect>} */
let layout = new Map();

export function noteLayout() {
  forget();
  const inPage = (/** @type {DOMRect} */ { x, y, width, height }) => new DOMRect(x + scrollX, y + scrollY, width, height);
  layout = new Map(allElements().filter(isVisible).map((el) => [el, inPage(boxOf(el))]));
  forget();
}

/** @param {Element} carried @param {number} x @param {number} y */
export function droppedOn(carried, x, y) {
  const isThere = (/** @type {DOMRect} */ box) => box.left <= x + scrollX && x + scrollX < box.right && box.top <= y + scrollY && y + scrollY < box.bottom;
  const there = new Map([...layout].filter(([el, box]) => isThere(box) && el.isConnected && (el === carried || styleOf(el).pointerEvents !== 'none')));
  if (there.has(carried)) return carried;
  const hit = elementAt(x, y);
  const holder = closest(hit, (up) => there.has(up)) ?? document.documentElement;
  const bySize = [...there].filter(([el]) => encloses(holder, el)).reverse().sort(([, a], [, b]) => a.width * a.height - b.width * b.height);
  return bySize[0]?.[0] ?? hit;
}

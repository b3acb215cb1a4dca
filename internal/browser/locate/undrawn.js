// Tells whether a page has more than it has drawn, which would come with scrolling, where a target might be.

import { isProgress } from '../settle/progress.js';
import { wrap } from '../settle/work.js';
import { boxOf } from './memo.js';
import { resolve, wantedName } from './resolve.js';
import { setOf } from './roles.js';
import { rawText } from './text.js';
import { allElements, closest, encloses } from './tree.js';
import { keepsRoom, scrolls } from './virtual.js';
/** @import { Target } from './resolve.js' */

/** What each observer waits to see in view. @type {Map<IntersectionObserver, Set<Element>>} */
const observed = new Map();
const mayBePlaceholder = (/** @type {Element} */ el) => !el.matches('a, img, video, iframe, canvas, svg') && (!el.textContent?.trim() || isProgress(el.textContent));

wrap(IntersectionObserver.prototype, 'observe', (call, [el], observer) => {
  const result = call();
  if (mayBePlaceholder(el)) observed.set(observer, (observed.get(observer) ?? new Set()).add(el));
  return result;
});
wrap(IntersectionObserver.prototype, 'unobserve', (call, [el], observer) => (observed.get(observer)?.delete(el), call()));
wrap(IntersectionObserver.prototype, 'disconnect', (call, _, observer) => (observed.delete(observer), call()));

/** The most that an empty marker takes up. A taller box keeps room for a picture. */
const markerPX = 50;

/** The empty markers and "Loading…" lines below the view that the page is watching, and what htmx will fetch there. */
function placeholders() {
  for (const set of observed.values()) for (const el of set) if (!el.isConnected) set.delete(el);
  const watched = [...observed.values()].flatMap((set) => [...set]).filter((el) => mayBePlaceholder(el) && (rawText(el) || boxOf(el).height <= markerPX) && !el.querySelector('img'));
  const isBelow = (/** @type {Element} */ el) => ((box) => !!box && boxOf(el).top > (box === document.scrollingElement ? innerHeight : boxOf(box).bottom))(closest(el, scrolls));
  return [...watched, ...document.querySelectorAll('[hx-trigger*=revealed]:not([data-hx-revealed])')].filter((el) => el.checkVisibility() && isBelow(el));
}

const rowRoles = setOf('row cell gridcell listitem option treeitem article');

/** Whether a box keeps more than its own height free for rows. @param {Element} el */
const isVirtual = (el) => el.scrollHeight > 3 * el.clientHeight && el !== document.scrollingElement && keepsRoom(el, el.scrollHeight / 2) && !el.querySelector('img ~ img, canvas');

/**
 * A target may be in a virtual list if it is a row, is looked for in the list, or reads like a row but for its numbers.
 * @param {Target} target
 * @returns {'virtual' | 'lazy' | ''} As locate.Undrawn.
 */
export function undrawn(target) {
  const scopes = target.within ? resolve(target.within, { scope: true }).elements : null;
  const isInScope = (/** @type {Element} */ el) => !scopes || scopes.some((scope) => encloses(scope, el));
  const shape = (/** @type {string} */ text) => text.toLowerCase().replace(/\d+/g, '0');
  const words = target.has_text ?? wantedName(target);
  const isRow = rowRoles.has(target.role ?? '') || !!scopes;
  const holds = (/** @type {Element} */ list) => isInScope(list) && (isRow || shape(rawText(list)).includes(shape(words)));
  if ((isRow || /\d/.test(words)) && allElements().some((el) => isVirtual(el) && holds(el))) return 'virtual';
  return placeholders().some(isInScope) ? 'lazy' : '';
}

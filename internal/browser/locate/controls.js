// Lists what a user can work on, so that a caller can be told what is new.

import { aria } from './aria.js';
import { styleOf } from './memo.js';
import { labelsOf, nameOf } from './names.js';
import { offeredTarget } from './offer.js';
import { counts } from './resolve.js';
import { controlRoles, isField, roleOf } from './roles.js';
import { textOf } from './text.js';
import { allElements, childrenOf, closest, focusedElement, isElement, outermostBelow, parentOf } from './tree.js';
/** @import { Target } from './resolve.js' */

/** @param {Element} el */
const isControl = (el) => isField(el) || controlRoles.has(roleOf(el));

/** @param {Element | null} el */
const hasHand = (el) => !!el && styleOf(el).cursor === 'pointer';

/** Whether el only holds options that are alike, and lends them its cursor or its handler. @param {Element} el */
function holdsOptions(el) {
  const children = [...childrenOf(el)].filter(isElement);
  const [first] = children;
  const kind = first?.classList[0];
  return children.length > 1 && children.every((child) => child.localName === first.localName && child.classList[0] === kind && !!textOf(child)) &&
    (first.localName === 'li' || !!kind || children.length > 2);
}

/** @param {Element | null} el */
const invitesClicks = (el) => !!el && (el.hasAttribute('onclick') || (hasHand(el) && !hasHand(parentOf(el))));

/** Whether el has no control's role, yet shows by its cursor or a handler that it is there to be clicked. @param {Element} el */
export function isClickable(el) {
  const parent = parentOf(el);
  if (!(invitesClicks(el) ? !holdsOptions(el) : parent && invitesClicks(parent) && holdsOptions(parent))) return false;
  const text = textOf(el);
  return !!text && text.length <= 200 && !closest(el, (up) => isControl(up) || up.localName === 'label') && outermostBelow(el, isControl).length === 0;
}

/** A number for a control's role and name. Unlike those, it tells the next page nothing. @param {Element} el */
function keyOf(el) {
  let key = 0;
  for (const char of `${roleOf(el)} ${nameOf(el) || (isField(el) ? '' : textOf(el))}`) key = (Math.imul(key, 31) + (char.codePointAt(0) ?? 0)) | 0;
  return key;
}

/** @type {WeakSet<Element>} */
const listed = new WeakSet();

/** Whether el is only a nameless part of a widget, whose other parts are the ones to use. @param {Element} el */
function isPart(el) {
  if (!isField(el) || labelsOf(el).length > 0 || nameOf(el)) return false;
  if (['listbox', 'radiogroup'].includes(roleOf(el)) && el.localName !== 'select') return true;
  return !listed.has(el) && !!closest(el, (up) => aria(up, 'hidden') === 'true' || roleOf(up) === 'option');
}

/**
 * @param {{known: number[] | null, limit: number}} request known: the keys of an earlier list. limit: how many targets to give.
 * @returns {{keys: number[], fresh: Target[], more: number, focus: Target | null}}
 */
export function controls({ known, limit }) {
  const all = allElements().filter((el) => (isControl(el) || isClickable(el)) && counts(el, { byLabel: true }) && !el.closest('select option') && !isPart(el));
  /** @type {Map<number, number>} */
  const left = new Map();
  for (const key of known ?? []) left.set(key, (left.get(key) ?? 0) + 1);
  // A page that is drawn anew has new elements for the same controls. Of namesakes, the new one is that which was never listed.
  const isNew = new Set([...all.filter((el) => listed.has(el)), ...all.filter((el) => !listed.has(el))].filter((el) => {
    const count = left.get(keyOf(el)) ?? 0;
    left.set(keyOf(el), count - 1);
    return count <= 0;
  }));
  for (const el of all) listed.add(el);

  // A dialog's controls and a form's come before a site's menus.
  const rank = (/** @type {Element} */ el) => {
    const place = closest(el, (up) => ['dialog', 'alertdialog', 'navigation', 'banner', 'contentinfo'].includes(roleOf(up)));
    return place ? (roleOf(place).endsWith('dialog') ? 0 : 3) : roleOf(el) === 'link' ? 2 : 1;
  };
  const fresh = all.filter((el) => isNew.has(el)).map((el) => ({ el, rank: rank(el) })).sort((a, b) => a.rank - b.rank);
  const focused = focusedElement();
  return {
    keys: all.map(keyOf),
    fresh: fresh.slice(0, limit).map(({ el }) => offeredTarget(el)),
    more: Math.max(fresh.length - limit, 0),
    focus: focused && counts(focused, { byLabel: true }) ? offeredTarget(focused) : null,
  };
}

// Names an element for a caller who cannot see the page, and so learns nothing from "the 11th textbox".

import { hasLetterOrDigit, tidy } from '../../match/textmatch/textmatch.js';
import { aria } from './aria.js';
import { shorten, uniqueTarget } from './describe.js';
import { iconOf } from './icons.js';
import { iconGlyphs, plainestTarget, selectorsOf } from './plainest.js';
import { counts, resolve } from './resolve.js';
import { isField, roleOf } from './roles.js';
import { piecesOf } from './text.js';
import { closest, outermostBelow, parentOf } from './tree.js';
/** @import { Target } from './resolve.js' */

/** The text that stands before a field as its label would, and the box that holds the two and no other field.
 * @param {Element} el @returns {{box: Element, text: string} | null} */
export function captionOf(el) {
  let box = parentOf(el);
  for (let depth = 0; box && depth < 5; depth++, box = parentOf(box)) {
    if (outermostBelow(box, (field) => isField(field) && aria(field, 'hidden') !== 'true' && counts(field, {})).length > 1) break;
    const first = piecesOf(box).find(({ node }) => hasLetterOrDigit(node.nodeValue ?? ''))?.node;
    const precedes = first && el.compareDocumentPosition(first) === Node.DOCUMENT_POSITION_PRECEDING;
    if (precedes) return { box, text: shorten(tidy(first.nodeValue ?? '').trim(), 40) };
  }
  return null;
}

/** @param {Target} target */
const hasWords = (target) => !!(target.name || target.label || target.text || target.has_text || target.test_id || target.within?.has_text);

/** A target that matches el alone, and says what it is wherever the page gives a way. @param {Element} el @returns {Target} */
export function offeredTarget(el) {
  const unique = uniqueTarget(el);
  if (hasWords(unique) && !unique.position && !iconGlyphs.test(JSON.stringify(unique))) return unique;
  const plainest = plainestTarget(el);
  if (hasWords(plainest)) return plainest;

  const caption = isField(el) && roleOf(el) ? captionOf(el) : null;
  const stable = (/** @type {Element} */ of) => selectorsOf(of).slice(0, -1);
  const captioned = caption ? stable(closest(caption.box, (up) => stable(up).length > 0) ?? el).map((css) => ({ role: roleOf(el), within: { css, has_text: caption.text } })) : [];
  const isUnique = (/** @type {Target} */ target) => ((found) => found.length === 1 && found[0] === el)(resolve(target, { single: true, byLabel: true }).elements);
  return [...captioned, ...stable(el).map((css) => ({ css }))].find(isUnique) ?? byIcon(el) ?? plainest;
}

/** @param {Element} el @returns {Target | null} */
function byIcon(el) {
  const icon = iconOf(el);
  if (!icon) return null;
  const css = `${CSS.escape(el.localName)}:has(.${icon})`;
  const { elements } = resolve({ css }, { byLabel: true });
  if (!elements.includes(el)) return null;
  return elements.length === 1 ? { css } : { css, position: elements.indexOf(el) + 1 };
}

// Readies an element for the keyboard.

import { ariaFlag } from '../locate/aria.js';
import { segmentsOf } from '../locate/editors.js';
import { isEditable, isEditingHost, roleOf, setOf } from '../locate/roles.js';
import { checkedOf } from '../locate/states.js';
import { encloses, focusedElement } from '../locate/tree.js';
/** @import { Readiness } from './actionability.js' */

const plainTextTypes = setOf('text email password search tel url');
const pickedTypes = setOf('number date time datetime-local month week color range');

/** @param {Element} el @returns {Readiness} */
export function readyText(el) {
  // These are set by other keys than text.
  if (segmentsOf(el).length > 0 || (roleOf(el) === 'slider' && !(el instanceof HTMLInputElement))) return {};
  const plain = el instanceof HTMLTextAreaElement || (el instanceof HTMLInputElement && plainTextTypes.has(el.type));
  if (!plain && !isEditable(el) && !(el instanceof HTMLInputElement && pickedTypes.has(el.type))) {
    const remedy = el instanceof HTMLSelectElement ? '; use "I select"' : checkedOf(el) !== null ? '; use "I check"' : '';
    return { obstacle: `is a ${roleOf(el) || el.localName}, which takes no text${remedy}` };
  }
  if (el.matches(':is(input, textarea)[readonly]') || ariaFlag(el, 'readonly')) return { obstacle: 'is read-only' };
  const ready = readyFocus(el);
  if (ready.obstacle) return ready;
  addEventListener('beforeinput', announceKey, { capture: true, once: true });
  if (!plain) return ready;
  el.select();
  return { typeable: true };
}

/**
 * Puts a keydown before the text of a fill, as an on-screen keyboard does. It names no key,
 * so no shortcut fires, and a mask that writes each key itself has nothing to write twice.
 * @param {InputEvent} event
 */
function announceKey(event) {
  if (!event.isTrusted || event.inputType !== 'insertText') return;
  const key = { key: 'Unidentified', keyCode: 229, which: 229, bubbles: true, composed: true };
  event.composedPath()[0].dispatchEvent(new KeyboardEvent('keydown', key));
}

/** @param {Element} el @returns {Readiness} */
export function readyFocus(el) {
  removeEventListener('beforeinput', announceKey, true);
  const hasFocus = () => {
    const focused = focusedElement();
    return encloses(el, focused) || el === document.body || (isEditable(el) && !!focused && encloses(focused, el));
  };
  if (hasFocus()) return {};
  let took = false;
  const note = () => (took = true);
  el.addEventListener('focus', note, true);
  /** @type {HTMLElement} */ (el).focus();
  // A slider may leave the keys to its track or its thumb.
  if (!took && roleOf(el) === 'slider') /** @type {HTMLElement | null} */ (el.querySelector('[tabindex="0"]'))?.focus();
  el.removeEventListener('focus', note, true);
  if (!hasFocus()) return { obstacle: took ? 'hands the focus on to another element' : 'cannot take the keyboard focus' };
  // As after a click behind its text, so that typing adds to it.
  const field = /** @type {HTMLInputElement} */ (el);
  if (typeof field.selectionStart === 'number') field.setSelectionRange(field.value.length, field.value.length);
  if (!isEditable(el)) return {};
  getSelection()?.selectAllChildren(el);
  getSelection()?.collapseToEnd();
  return { editor: isEditingHost(el) };
}

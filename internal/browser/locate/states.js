// The states and values of controls.

import { fold, hasLetterOrDigit } from '../../match/textmatch/textmatch.js';
import { aria, ariaFlag } from './aria.js';
import { choicesOf } from './choices.js';
import { inputOf, isCombobox, shownChoices } from './combobox.js';
import { editorValues, segmentsOf, segmentsValue } from './editors.js';
import { styleOf } from './memo.js';
import { asksForChoice, showsPrompt } from './prompts.js';
import { checkableRoles, controlRoles, isEditable, isField, roleOf } from './roles.js';
import { drawnOptions, standInFor } from './standins.js';
import { rawText, textOf } from './text.js';
import { activeDescendant, closest, focusedElement, outermostBelow } from './tree.js';
import { isVisible } from './visibility.js';

/** @param {Element} el */
export function isDisabled(el) {
  const stating = closest(el, (up) => aria(up, 'disabled') !== null);
  return el.matches(':disabled') || (!!stating && aria(stating, 'disabled') === 'true');
}

/**
 * Whether a style sheet alone turns el off: it is faded and takes no clicks, or it shows the cursor that forbids.
 * A field shows that cursor for being read-only too.
 * @param {Element} el
 * @returns {'' | 'drawn' | 'unusable'} As locate.Dimming.
 */
export function dimmingOf(el) {
  const { cursor, pointerEvents, opacity } = styleOf(el);
  const isOff = cursor === 'not-allowed' || (pointerEvents === 'none' && Number(opacity) > 0.1 && Number(opacity) < 0.8);
  if (!isOff || el.matches('input, textarea, [aria-readonly=true]')) return '';
  return closest(el, (up) => up instanceof HTMLElement && up.tabIndex >= 0 && (up === el || controlRoles.has(roleOf(up)))) ? 'drawn' : 'unusable';
}

/** Whether el is only a wrapper round controls, all of them disabled. @param {Element} el */
export function wrapsDisabled(el) {
  const isControl = (/** @type {Element} */ inner) => isField(inner) || controlRoles.has(roleOf(inner));
  if (isControl(el) || !(el.shadowRoot || el.querySelector(':disabled, [aria-disabled="true"]'))) return false;
  const controls = outermostBelow(el, isControl).filter(isVisible);
  if (controls.length === 0 || !controls.every(isDisabled)) return false;
  // With text of its own, such as a card's, it may be there to be clicked.
  const parts = outermostBelow(el, (inner) => isControl(inner) || inner.matches('label, legend'));
  return !hasLetterOrDigit(parts.reduce((text, part) => text.replace(rawText(part), ''), rawText(el)));
}

/** @param {Element} el */
export const isPassword = (el) =>
  // A drop-down's or a search's input says "new-password" only to keep the browser's own suggestions away.
  el.matches('input[type=password], input[autocomplete$="-password"]:not([role=combobox], [type=search], [aria-autocomplete=list])');

/** Whether el is partly checked. @param {Element} el */
export const isMixed = (el) => el.matches('input[type=checkbox]:indeterminate') || aria(el, 'checked') === 'mixed' || aria(el, 'pressed') === 'mixed';

/** @param {Element} el @returns {boolean | null} Null when el cannot be checked. */
export function checkedOf(el) {
  if (el.matches('input[type=checkbox], input[type=radio]')) return /** @type {HTMLInputElement} */ (el).checked;
  return ariaFlag(el, 'checked') ?? ariaFlag(el, 'pressed') ?? (checkableRoles.has(roleOf(el)) ? false : null);
}

/** @param {Element} el @returns {boolean | null} */
export function selectedOf(el) {
  if (el instanceof HTMLOptionElement) return el.selected;
  const standIn = drawnOptions().get(el);
  const field = standIn && document.querySelector(`[aria-controls="${CSS.escape(standIn.id)}"]`);
  if (field) return ariaFlag(standInFor(el) ?? el, 'selected') ?? !!choicesOf(field)?.some((choice) => fold(choice) === fold(textOf(el)));
  return ariaFlag(el, 'selected') ?? (['option', 'tab', 'treeitem', 'row', 'gridcell'].includes(roleOf(el)) ? false : null);
}

/** @param {Element} el @returns {boolean | null} */
export function expandedOf(el) {
  const details = el.localName === 'summary' ? el.parentElement : el;
  return ariaFlag(el, 'expanded') ?? (details instanceof HTMLDetailsElement ? details.open : null);
}

/** @param {Element} el @returns {string[]} A field's value, then any other way to say it. Empty when el has none. A prompt is also "". */
export function valuesOf(el) {
  if (el instanceof HTMLSelectElement) {
    const chosen = [...el.selectedOptions];
    return [chosen.map((option) => option.label).join(', '), ...(showsPrompt(el) ? [''] : []), chosen.map((option) => option.value).join(', ')];
  }
  const choices = el.hasAttribute('aria-valuetext') ? null : choicesOf(el);
  if (choices?.length === 1 && isCombobox(el) && !inputOf(el)?.value && asksForChoice(choices[0], el)) return [choices[0], ''];
  if (choices) return [...new Set([choices.join(', '), ...(isCombobox(el) && choices.length > 0 ? [shownChoices(el).choices.join(', '), textOf(el)].filter(Boolean) : [])])];
  if (el.localName !== 'input' && segmentsOf(el).length > 0) return [segmentsValue(segmentsOf(el))];
  if (el.matches('input[type=range][aria-valuetext]')) return [/** @type {HTMLInputElement} */ (el).value, aria(el, 'valuetext') ?? ''];
  if (el.matches('input, textarea, output, progress, meter')) return [String(/** @type {HTMLInputElement} */ (el).value)];
  const stated = [aria(el, 'valuetext'), aria(el, 'valuenow')].filter((value) => value !== null);
  if (stated.length > 0) return stated;
  if (isEditable(el)) return editorValues(el);
  return ['textbox', 'searchbox'].includes(roleOf(el)) ? [textOf(el)] : [];
}

/** Whether el has the keyboard focus, or is the active item of what has. @param {Element} el */
export function isFocused(el) {
  const focused = focusedElement();
  if (el === focused || (!!el.shadowRoot && el.matches(':focus'))) return true;
  return (standInFor(el) ?? el) === activeDescendant(focused) || (!!focused && segmentsOf(el).includes(focused));
}

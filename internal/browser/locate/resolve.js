// Finds the elements that a target names.

import { fold, noMatch, occurrences, searchable, splitSymbols, wholeMatcher } from '../../match/textmatch/textmatch.js';
import { native } from '../script/native.js';
import { captionedFields } from './captions.js';
import { comboboxRound, isCombobox, serves } from './combobox.js';
import { fallbackTiers } from './fallbacks.js';
import { plainNameOf } from './hints.js';
import { styleOf } from './memo.js';
import { openModal } from './modal.js';
import { labelElements, labelsOf, nameOf, placeholderOf } from './names.js';
import { withoutScrolling } from './reveal.js';
import { checkableRoles, controlRoles, isField, namedByContent, roleOf } from './roles.js';
import { isSeen, isSurelyUnseen, liveRoles } from './seen.js';
import { once, seenText, showingSeen, squeezedText } from './seentext.js';
import { partsOf, tableRoles, wholeTables } from './tableparts.js';
import { piecesOf, rawText, showing, textOf } from './text.js';
import { allElements, closest, encloses, focusedElement, innermost, isElement, parentOf } from './tree.js';
import { clipParent, holdsVisible, invisibleRoot, isCollapsed, isVisible } from './visibility.js';
import { testIdOf } from './testid.js';

/**
 * @typedef {object} Target As flows.Target, less the frame.
 * @property {string} [role]
 * @property {string} [name]
 * @property {string} [label]
 * @property {string} [text]
 * @property {string} [placeholder]
 * @property {string} [test_id]
 * @property {string} [css]
 * @property {string} [xpath]
 * @property {boolean} [focused]
 * @property {string} [has_text]
 * @property {number} [position]
 * @property {Target} [within]
 */

/**
 * @typedef {object} Search
 * @property {boolean} [partial] Text matches a part of what an element shows.
 * @property {boolean} [seen] Only what a person could see counts.
 * @property {boolean} [all] The number of matches matters, and not only whether there is one.
 * @property {boolean} [single] One element is needed, so the best of the matches win.
 * @property {boolean} [byLabel] A control that is hidden behind its visible label counts as visible.
 * @property {boolean} [options] An option of a closed drop-down counts as visible.
 * @property {boolean} [boxless] An element that is drawn counts, though it has no size.
 * @property {boolean} [withHidden] Hidden elements count too, to explain a failure.
 * @property {string} [part] A key of parts, which is found in the target's place.
 * @property {boolean} [scope] The target is another's `within`.
 */

/** The parts of the widget that an action is working on, which no target could name. @type {Record<string, () => Element[]>} */
export const parts = {};

/** A target that cannot work on any page. */
export class BadTarget extends Error {}

/** @param {Element} el @param {Search} search */
export function counts(el, search) {
  if (search.boxless && el.checkVisibility({ visibilityProperty: true })) return true;
  if (search.withHidden || isVisible(el)) return true;
  if (search.scope && (holdsVisible(el) || isEmptyCollection(el))) return true;
  const select = search.options && el instanceof HTMLOptionElement && el.closest('select');
  if (select) return !el.hasAttribute('hidden') && styleOf(el).display !== 'none' && isVisible(select);
  return !!search.byLabel && el.matches('input:is([type=checkbox], [type=radio], [type=file])') && labelElements(el).some(isVisible);
}

/** Whether el is a list that is drawn, and has no box only for want of items. @param {Element} el */
function isEmptyCollection(el) {
  const drawn = styleOf(el).visibility === 'visible' && el.checkVisibility?.() && !isCollapsed(clipParent(el));
  return ['list', 'table', 'rowgroup'].includes(roleOf(el)) && !!drawn && !rawText(el, true);
}

/**
 * Where to look for a target.
 * @param {Target} target
 * @param {Search} search
 * @returns {{pool: Element[], roots: Element[], missingScope?: Target}} roots: what it is `within`. pool: the elements in those.
 */
export function scopeOf(target, { withHidden, seen }) {
  if (!target.within) return { pool: allElements(), roots: [] };
  const outer = resolve(target.within, { scope: true, withHidden, seen });
  if (outer.elements.length === 0) return { pool: [], roots: [], missingScope: outer.missingScope ?? target.within };
  /** @type {Set<Element | null>} */
  const inside = new Set(outer.elements.flatMap(partsOf));
  return { pool: allElements().filter((el) => inside.has(parentOf(el)) && inside.add(el)), roots: outer.elements };
}

/**
 * @param {Target} target
 * @param {Search} search
 * @returns {{elements: Element[], missingScope?: Target, beforePosition?: number}}
 */
export function resolve(target, search) {
  if (search.part) return { elements: parts[search.part]().filter((_, i) => !target.position || i === target.position - 1) };
  const { pool, roots, missingScope } = scopeOf(target, search);
  if (missingScope) return { elements: [], missingScope };

  // A scope need only exist, and a text is judged by itself, not by its element.
  const seen = search.seen && !search.scope;
  const narrow = (/** @type {Element[]} */ elements) => {
    if (search.seen) doubtInvisible(elements, target);
    elements = elements.filter((el) => counts(el, search));
    if (target.has_text) elements = innermost(elements.filter(seen ? showingSeen(target.has_text, true) : showing(target.has_text, search.withHidden)));
    return seen && !target.text ? elements.filter(isSeen) : elements;
  };
  const modal = search.withHidden ? undefined : openModal();
  /** @type {Element[]} */
  let found = [];
  for (const tier of [...tiers(target, search, pool, roots), ...fallbackTiers(target, search, pool)]) {
    const elements = narrow(tier());
    const inModal = modal ? elements.filter((el) => encloses(modal, el)) : elements;
    if (inModal.length > 0) {
      found = inModal;
      break;
    }
    if (found.length === 0) found = elements;
  }
  if (tableRoles.has(target.role ?? '') || (!target.role && target.name)) found = wholeTables(found);

  if (target.position) {
    const picked = found.at(target.position > 0 ? target.position - 1 : target.position);
    return { elements: picked ? [picked] : [], beforePosition: found.length };
  }
  return { elements: search.single || search.scope ? best(found, target, search) : found };
}

/** Has the look scroll to the matches that may be `visibility: hidden` until then. @param {Element[]} elements @param {Target} target */
function doubtInvisible(elements, { has_text = '' }) {
  const wanted = fold(has_text).replaceAll(' ', '');
  for (const el of elements) if (invisibleRoot(el) && squeezedText(el).includes(wanted)) isSeen(el);
}

/**
 * The ways to read a target, in order: the first that finds anything holds.
 * @param {Target} target
 * @param {Search} search
 * @param {Element[]} pool The elements in scope.
 * @param {Element[]} roots The scopes themselves, which may show the text directly.
 * @returns {Array<() => Element[]>}
 */
function tiers(target, search, pool, roots) {
  const matches = wholeMatcher(wantedName(target));
  const isNamed = (/** @type {Element} */ el) => matches(nameOf(el)) || matches(plainNameOf(el));
  const fields = () => pool.filter(isField);
  const byLabel = () => fields().filter((el) => labelsOf(el).some(matches) || (checkableRoles.has(roleOf(el)) && isNamed(el)));
  const byPlaceholder = () => fields().filter((el) => matches(placeholderOf(el)));
  const byCaption = () => captionedFields(pool, (label) => !!matches(rawText(label)));
  const byText = () => {
    const test = search.partial ? partialTextTest(target, search) : wholeTextTest(matches, search.withHidden);
    return innermost([...new Set([...roots, ...pool])].filter((el) => test(el) && counts(el, search)));
  };

  const { role, css, xpath } = target;
  if (role) {
    const ofRole = () => pool.filter((el) => hasRole(el, role));
    if (!target.name) return [ofRole];
    // What an element shows counts even if a label renames it, lest a negative hold for what is in plain sight.
    const showsName = shownNameTest(target.name, search);
    const byContent = (/** @type {Element} */ el) => (!isField(el) || namedByContent.has(roleOf(el))) && showsName(el);
    return [() => ofRole().filter((el) => isNamed(el) || (isField(el) && labelsOf(el).some(matches)) || byContent(el)), () => (search.single ? byCaption().filter((el) => hasRole(el, role)) : [])];
  }
  if (target.label) return [byLabel, byPlaceholder, byCaption];
  if (target.placeholder) return [byPlaceholder];
  // What is typed into a field is no part of the page's text, but is seen by whoever looks in that field.
  const byValue = () => roots.filter((el) => occurrences(searchable(typedText(el)), wantedName(target)).length > 0);
  if (target.text) return [byText, byValue];
  if (target.test_id) return [() => pool.filter((el) => testIdOf(el) === target.test_id)];
  if (css) return [() => byCSS(css, pool, roots)];
  if (xpath) return [() => byXPath(xpath, pool, roots)];
  if (target.focused) return [() => pool.filter(((focused) => (el) => el === focused)(focusedElement()))];

  const byControl = () => pool.filter((el) => (controlRoles.has(roleOf(el)) || checkableRoles.has(roleOf(el))) && isNamed(el));
  const byContainer = () => pool.filter((el) => !namedByContent.has(roleOf(el)) && roleOf(el) && matches(nameOf(el)));
  return search.scope ? [byContainer, byControl, byText] : [byLabel, byPlaceholder, byControl, ...(search.byLabel ? [byCaption] : []), byText, byContainer];
}

/** The text that a field shows as its value. @param {Element} el */
function typedText(el) {
  const isTyped = el.matches('textarea, input:not([type=password], [type=checkbox], [type=radio], [type=file], [type=hidden], [type=range], [type=color])');
  return isTyped ? /** @type {HTMLInputElement} */ (el).value : '';
}

/** @param {Target} target */
export const wantedName = (target) => target.name ?? target.label ?? target.text ?? target.placeholder ?? '';

/** Whether el has a role, or a special kind of it. @param {Element} el @param {string} role */
export function hasRole(el, role) {
  const actual = roleOf(el);
  return actual === role || (role === 'dialog' && actual === 'alertdialog') || (role === 'cell' && actual === 'gridcell');
}

/** What a live region announces counts if the target says to look in one. @param {Target} target @param {Search} search */
function partialTextTest(target, search) {
  return search.seen ? showingSeen(wantedName(target), liveRoles.has(target.within?.role ?? '')) : showing(wantedName(target), search.withHidden);
}

/** A test of whether name is an element's whole text, with or without the parts that are not seen. @param {string} name @param {Search} search */
function shownNameTest(name, search) {
  const matches = wholeMatcher(name);
  const hasName = once(() => showing(name));
  return (/** @type {Element} */ el) => {
    if (matches(rawText(el, search.withHidden))) return !search.seen || !!search.scope || !!matches(seenText(el, true));
    return !search.withHidden && piecesOf(el).length > 1 && hasName()(el) && !!matches(withoutScrolling(() => seenText(el, false)));
  };
}

/** @param {(name: string) => number} matches @param {boolean} [withHidden] */
function wholeTextTest(matches, withHidden) {
  return (/** @type {Element} */ el) => matches(rawText(el, withHidden)) !== noMatch;
}

/** Prefers what the page offers to users, and names that match to the symbol. @param {Element[]} elements @param {Target} target @param {Search} search */
function best(elements, target, search) {
  const prefer = (/** @type {(el: Element) => boolean} */ test) => {
    const kept = elements.length > 1 ? elements.filter(test) : [];
    if (kept.length > 0) elements = kept;
  };
  const comboboxes = elements.flatMap((el) => comboboxRound(el) ?? []);
  prefer((el) => !!comboboxRound(el) || !comboboxes.some((box) => encloses(box, el)));
  const fields = search.single ? elements.filter(isCombobox) : [];
  prefer((el) => !fields.some((field) => serves(el, field)));
  prefer((el) => !closest(el, (up) => up.matches('[inert], [aria-hidden="true"]')));
  if (search.single) prefer((el) => !isSurelyUnseen(el));
  if (target.name && (!target.role || namedByContent.has(target.role))) {
    const matches = wholeMatcher(target.name);
    prefer((el) => !!matches(nameOf(el)));
  }
  if (wantedName(target)) {
    // "C" is not "C++", but a required "Name *" is as much "Name" as an optional one.
    const wanted = fold(wantedName(target));
    const hasSign = (/** @type {string[]} */ [before, , after]) => /[+\-−#@$€£]$/.test(before) || /^[+#]/.test(after);
    const shown = (/** @type {Element} */ el) => fold(nameOf(el) || textOf(el));
    prefer((el) => shown(el) === wanted || !hasSign(splitSymbols(shown(el))));
    if (elements.length > 1 && splitSymbols(wanted)[1] !== wanted) prefer((el) => shown(el) === wanted);
  }
  return elements;
}

/** @param {string} selector @param {Element[]} pool @param {Element[]} roots */
function byCSS(selector, pool, roots) {
  try {
    document.createDocumentFragment().querySelector(selector);
  } catch {
    throw new BadTarget(`${native.stringify(selector)} is not a valid CSS selector`);
  }
  if (!selector.includes(':scope')) return pool.filter((el) => el.matches(selector));
  const found = new Set((roots.length > 0 ? roots : [document]).flatMap((root) => [...root.querySelectorAll(selector)]));
  return pool.filter((el) => found.has(el));
}

/** @param {string} expression @param {Element[]} pool @param {Element[]} roots */
function byXPath(expression, pool, roots) {
  const found = new Set();
  for (const root of roots.length > 0 ? roots : [document]) {
    let result;
    try {
      result = document.evaluate(expression, root, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    } catch {
      throw new BadTarget(`${native.stringify(expression)} is not an XPath expression that selects elements`);
    }
    for (let i = 0; i < result.snapshotLength; i++) {
      const node = /** @type {Node} */ (result.snapshotItem(i));
      found.add(isElement(node) ? node : (/** @type {Attr} */ (node).ownerElement ?? node.parentElement));
    }
  }
  return pool.filter((el) => found.has(el));
}

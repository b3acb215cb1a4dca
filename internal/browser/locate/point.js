// Says what a person is pointing at or typing into, where a target's matches are, and what the page says.

import { hasLetterOrDigit, tidy } from '../../match/textmatch/textmatch.js';
import { hoversFor, loadsBefore, wasSought, watchApproach } from './approach.js';
import { isCombobox, outlineOf } from './combobox.js';
import { droppedOn, noteLayout } from './drop.js';
import { describeFrame } from './frames.js';
import { hold, labelledControl } from './look.js';
import { boxOf, styleOf } from './memo.js';
import { authorName, labelElements, nameOf } from './names.js';
import { itemsOf, plainestTarget, selectorsOf, wordingOf } from './plainest.js';
import { counts, resolve } from './resolve.js';
import { withoutScrolling } from './reveal.js';
import { checkableRoles, controlRoles, isEditable, isEditingHost, isField, roleOf } from './roles.js';
import { isSurelyUnseen, liveRoles } from './seen.js';
import { checkedOf, expandedOf, isDisabled, isPassword, selectedOf, valuesOf } from './states.js';
import { testIdOf } from './testid.js';
import { isDropDown, textOf } from './text.js';
import { allElements, childrenOf, closest, elementAt, encloses, focusedElement, isElement, isText, outermostBelow, parentOf } from './tree.js';
import { isVisible } from './visibility.js';
/** @import { Search, Target } from './resolve.js' */

/** @type {WeakMap<Element, string>} */
const ids = new WeakMap();
/** Fields that were seen to take a password, which a page may then show as text. @type {WeakSet<Element>} */
const passwords = new WeakSet();
/** The element that was last described. @type {Element | null} */
let pointed = null;

/** @param {Element} el */
function idOf(el) {
  if (!ids.has(el)) ids.set(el, crypto.getRandomValues(new Uint32Array(2)).join('-'));
  return ids.get(el);
}

/** An element with no box of its own, such as a slot, is where its content is. @param {Node} node @returns {DOMRect[]} */
function boxesOf(node) {
  if (isElement(node)) return styleOf(node).display === 'contents' ? [...childrenOf(node)].flatMap(boxesOf) : [boxOf(node)];
  const range = document.createRange();
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

/** @param {Element} el */
function placeOf(el) {
  const drawn = boxesOf(el).filter((box) => box.width > 0);
  const boxes = drawn.length > 0 ? drawn : [boxOf(el)];
  const [x, y] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
  return { x, y, width: Math.max(...boxes.map((box) => box.right)) - x, height: Math.max(...boxes.map((box) => box.bottom)) - y };
}

const isControl = (/** @type {Element} */ el) => (isField(el) && !['listbox', 'radiogroup'].includes(roleOf(el))) || controlRoles.has(roleOf(el)) || checkableRoles.has(roleOf(el));
const hasOwnText = (/** @type {Element} */ el) => [...childrenOf(el)].some((node) => isText(node) && node.data.trim());

/** A combobox may show its choice in a text box that takes no text, or be a nameless box round the one that has the label. @param {Element} control */
function wholeOf(control) {
  if (roleOf(control) === 'textbox' && !useOf(control)) return closest(control, isCombobox) ?? control;
  const inner = isCombobox(control) && !nameOf(control) ? outermostBelow(control, isCombobox) : [];
  return inner.length === 1 && nameOf(inner[0]) && counts(inner[0], { byLabel: true }) ? inner[0] : control;
}

/** Whether hit is a part of how box draws the one control in it. @param {Element} control @param {Element} box @param {Element} hit */
function isDrawnBy(control, box, hit) {
  if (isCombobox(control)) return placeOf(box).width < 800 && (styleOf(box).borderBottomStyle !== 'none' || outlineOf(control) === box);
  if (checkableRoles.has(roleOf(control))) return !isVisible(control) && parentOf(control) === box && !textOf(hit) && styleOf(hit).cursor === 'pointer';
  return roleOf(control) === 'slider' && !hasOwnText(hit);
}

/** The control that a click on hit is meant for, or else the nearest element that can be named. @param {Element} hit */
function meantBy(hit) {
  const labelled = labelledControl(hit);
  const control = closest(hit, (up) => isControl(up) || up instanceof HTMLLabelElement);
  const drawn = hit instanceof SVGElement ? (closest(hit, (up) => up.localName === 'svg') ?? hit) : hit;
  // The arrow that unfolds an item does not do what a click on its name does.
  if (control && control !== hit && roleOf(control) === 'treeitem' && !textOf(drawn)) return closest(drawn, (up) => up !== control && encloses(control, up) && !!authorName(up)) ?? drawn;
  if (control && isControl(control)) return wholeOf(control);
  if (labelled !== hit && counts(labelled, { byLabel: true })) return labelled;
  // A click on slotted text hits the host, and not the control in its shadow that shows the text.
  const shadowed = hit.shadowRoot && [...hit.childNodes].some(isText) ? outermostBelow(hit, isControl) : [];
  if (shadowed.length === 1 && counts(shadowed[0], { byLabel: true })) return shadowed[0];
  // A widget draws itself round its one field.
  for (let up = /** @type {Element | null} */ (hit), depth = 0; up && depth < 4 && placeOf(up).height < 72; up = parentOf(up), depth++) {
    const inner = outermostBelow(up, isControl).filter((el) => counts(el, { byLabel: true }));
    if (inner.length > 1) break;
    if (inner.length === 1 && isDrawnBy(inner[0], up, hit)) return inner[0];
  }
  const canBeNamed = (/** @type {Element} */ el) => !!testIdOf(el) || !!textOf(el) || (!!roleOf(el) && !!nameOf(el));
  const looksClickable = (/** @type {Element} */ el) => styleOf(el).cursor === 'pointer';
  const found = closest(drawn, (up) => canBeNamed(up) || !looksClickable(up));
  return found && looksClickable(found) ? found : drawn;
}

/** As locate.Use. @param {Element} el */
function useOf(el) {
  const role = roleOf(el);
  if (el.matches('iframe, frame')) return 'frame';
  if (el.matches('html, body, main') && !isEditable(el)) return 'blank';
  if (isDropDown(el)) return 'drop-down';
  if (role === 'option') return 'option';
  if (role === 'slider') return 'slider';
  if (checkableRoles.has(role) && !controlRoles.has(role)) return role === 'radio' ? 'radio' : 'check';
  const takesText = el.matches('textarea, input:not([type=file])') && isField(el) && !el.hasAttribute('readonly');
  return takesText || isEditingHost(el) ? 'text' : '';
}

/**
 * Whether a click on el is one beside everything, as locate.Ground. A step would click its middle, where something else is.
 * @param {Element} el
 */
function groundOf(el) {
  if (el instanceof SVGElement || el.matches('canvas, img, video') || closest(el, isControl)) return '';
  const share = (Math.min(boxOf(el).width, innerWidth) * Math.min(boxOf(el).height, innerHeight)) / (innerWidth * innerHeight);
  const isDialog = (/** @type {Element} */ other) => ['dialog', 'alertdialog'].includes(roleOf(other));
  const isOverPage = share > 0.9 && !!closest(el, (up) => styleOf(up).position === 'fixed');
  if (isOverPage && (!textOf(el) || closest(el, isDialog) || outermostBelow(el, isDialog).some(isVisible))) return 'backdrop';
  if (!['auto', 'default'].includes(styleOf(el).cursor) || el.hasAttribute('onclick')) return '';
  return (hasOwnText(el) ? el.localName === 'p' && textOf(el).length > 80 : share > 1 / 8 && textOf(el)) ? 'background' : '';
}

/** The type of a field whose picker, which the browser draws outside the page, a click there opens. @param {Element} el @param {number} x */
function pickerAt(el, x) {
  if (!(el instanceof HTMLInputElement) || el.readOnly) return '';
  const fromEnd = boxOf(el).right - parseFloat(styleOf(el).paddingRight) - x;
  return el.type === 'color' || (/date|time|month|week/.test(el.type) && fromEnd < 2 * parseFloat(styleOf(el).fontSize)) ? el.type : '';
}

/** A part of a date tells screen readers more than was typed. @param {Element} el */
const typedIn = (el) => (roleOf(el) === 'spinbutton' && isEditable(el) ? textOf(el) : (valuesOf(el)[0] ?? null));

/** A name that finds this frame and no other. @param {Element} el */
function frameName(el) {
  const frames = allElements().filter((other) => other.matches('iframe, frame') && isVisible(other));
  /** @type {(from: Element) => string} */
  const path = (from) => {
    const parent = from.parentElement;
    return parent ? `${path(parent)} > :nth-child(${[...parent.children].indexOf(from) + 1})` : from.localName;
  };
  const names = [describeFrame(el, '').name, ...selectorsOf(el)];
  return names.find((name) => name && !name.includes('>>') && frames.every((frame) => describeFrame(frame, name).matches === (frame === el))) ?? path(el);
}

/**
 * Describes the element at a point, or else the focused one, as locate.Subject. A frame's element is held.
 * @param {{at: {X: number, Y: number} | null, known: string, ends: boolean}} request
 *   known: the id of an element that needs no target again. ends: the element that was last described is being dropped there.
 */
export function pointAt({ at, known, ends }) {
  const carried = ends ? pointed : null;
  const hit = !at ? focusedElement() : carried ? droppedOn(carried, at.X, at.Y) : elementAt(at.X, at.Y);
  if (!hit) return null;
  const el = hit.matches('iframe, frame') ? hit : isEditable(hit) ? (closest(hit, isEditingHost) ?? hit) : at ? meantBy(hit) : hit;
  const [use, box] = [useOf(el), placeOf(isVisible(el) ? el : (labelElements(el)[0] ?? hit))];
  if (use === 'frame') {
    hold(el);
    const { paddingLeft, paddingTop } = styleOf(el);
    return { use, name: frameName(el), box: { ...box, x: box.x + el.clientLeft + parseFloat(paddingLeft), y: box.y + el.clientTop + parseFloat(paddingTop) } };
  }
  pointed = el;
  if (isPassword(el)) passwords.add(el);
  const facts = {
    id: idOf(el), use, box, password: passwords.has(el), value: typedIn(el), multiline: el.localName === 'textarea' || isEditable(el), editor: isEditable(el),
    checked: checkedOf(el), selected: selectedOf(el), expanded: expandedOf(el), disabled: isDisabled(el), control: isControl(el),
  };
  if (facts.id === known) return facts;
  const list = use === 'option' ? closest(el, (up) => roleOf(up) === 'listbox') : null;
  // A list may show what is dragged over it, and had no such text when the drag began.
  const showsCarried = !!carried && !!textOf(carried) && textOf(el).includes(textOf(carried));
  const text = isField(el) ? '' : textOf(el).slice(0, 400);
  return {
    ...facts, text, name: wordingOf(el), target: plainestTarget(el, showsCarried),
    holder: text && !facts.control ? plainestTarget(el, true) : null,
    item: text && !facts.control ? (itemsOf(el)[0] ?? null) : null,
    ground: use === 'blank' ? 'background' : groundOf(el),
    hovers: at ? hoversFor(el).map((hovered) => plainestTarget(hovered.matches('li, tr') ? hovered : meantBy(hovered))) : null,
    sought: wasSought(el), loads: loadsBefore(el), picker: at ? pickerAt(el, at.X) : '',
    opensList: roleOf(el) === 'combobox' || (el.getAttribute('aria-haspopup') === 'listbox' && facts.expanded !== null),
    oneOfMany: !!list && list.getAttribute('aria-multiselectable') === 'true',
    list: list instanceof HTMLSelectElement ? plainestTarget(list) : null,
    options: el instanceof HTMLSelectElement ? [...el.options].filter((option) => !option.hidden && !option.matches(':disabled')).map((option) => tidy(option.label).trim()) : null,
    draggable: !!closest(hit, (up) => up.getAttribute('draggable') === 'true' || /grab|move/.test(styleOf(up).cursor)),
  };
}

/** The present value of the element that was last described. */
export const pointedValue = () => (pointed?.isConnected ? typedIn(pointed) : null);

/** Has the page note what a recorder will ask about the next click or drag. */
export function watchHand() {
  watchApproach();
  addEventListener('pointerdown', noteLayout, { capture: true, passive: true });
}

/** Whether the user has selected some text. */
export const hasSelection = () => !!getSelection()?.toString();

/** Where a target's matches are. It never scrolls. @param {{target: Target, search: Search}} query */
export const placesOf = ({ target, search }) =>
  withoutScrolling(() => resolve(target, search).elements.slice(0, 200).map((el) => placeOf(isVisible(el) ? el : (labelElements(el)[0] ?? el))));

/** The short texts that a person can see, announcements and headings first. */
export function shortTexts() {
  const rank = (/** @type {Element} */ el) => (closest(el, (up) => liveRoles.has(roleOf(up))) ? 0 : closest(el, (up) => roleOf(up) === 'heading') ? 1 : closest(el, isControl) ? 3 : 2);
  const shown = withoutScrolling(() =>
    allElements()
      .filter((el) => hasOwnText(el) && !el.matches('option') && !isEditable(el) && isVisible(el))
      .slice(0, 1500)
      .map((el) => ({ el, text: textOf(el) }))
      .filter(({ el, text }) => text.length > 1 && text.length <= 80 && hasLetterOrDigit(text) && !isSurelyUnseen(el)),
  );
  const lines = shown.map(({ el, text }) => ({ text, rank: rank(el) })).sort((a, b) => a.rank - b.rank);
  return [...new Set(lines.map(({ text }) => text))];
}

/** All the text that the page draws, seen or not. */
export const wholeText = () => (document.documentElement ? textOf(document.documentElement) : '');

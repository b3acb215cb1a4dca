// Follows a person's pointer, to tell what brought an element within reach: a hover, or the wheel.
// It listens only in a page that is being recorded.

import { native } from '../script/native.js';
import { latest } from '../settle/cause.js';
import { listeners, mutations } from '../settle/mutations.js';
import { boxOf, forget, styleOf } from './memo.js';
import { placeholderOf } from './names.js';
import { textOf } from './text.js';
import { allElements, closest, encloses, focusedElement, isElement, outermostBelow, parentOf } from './tree.js';
import { keepsRoom } from './virtual.js';
import { isVisible } from './visibility.js';

/** What shows this soon after a click or a key is put down to that. */
const reactionMS = 250;
/** How far above the hovered element the widget that it belongs to may begin. */
const widgetDepth = 4;

/** The element that the pointer has come onto since the last input. @type {{el: Element, since: number, reacted: boolean} | null} */
let rest = null;
let inputAt = -Infinity;
/** What was visible at the last count of mutations. @type {Set<Element>} */
let shown = new Set();
let counted = -1;
/** @type {WeakMap<Element, Element>} */
let revealers = new WeakMap();
/** Each height that the page has had under the wheel since the last input. @type {number[]} */
let heights = [];
/** Each field's placeholder before the pointer or the focus came to it. @type {WeakMap<Element, string>} */
const placeholders = new WeakMap();

/** @param {Element} el */
function widgetOf(el) {
  const parts = [];
  for (let up = /** @type {Element | null} */ (el); up && parts.length < widgetDepth && boxOf(up).height < innerHeight / 2 && up !== document.body; up = parentOf(up)) parts.push(up);
  return parts;
}

/** Puts what has come up down to the hovered element, if that has reacted or is next to it. */
function takeStock() {
  if (counted === mutations) return;
  const before = shown;
  [counted, shown] = [mutations, new Set(allElements().filter(isVisible))];
  if (!rest?.el.isConnected || rest.since < inputAt + reactionMS || (!rest.reacted && latest.answeredAt > rest.since)) return;
  const widget = widgetOf(rest.el);
  const opens = rest.reacted || widget.some((part) => part.matches('[aria-haspopup], [aria-expanded=true]'));
  for (const el of shown) {
    if (!before.has(el) && !encloses(el, rest.el) && (opens || widget.some((part) => encloses(part, el)))) revealers.set(el, rest.el);
  }
}

function noteInput() {
  [rest, inputAt, revealers, heights] = [null, native.now(), new WeakMap(), []];
}

/** @param {PointerEvent} event */
function noteArrival(event) {
  const [el] = event.composedPath();
  forget();
  takeStock();
  rest = el instanceof Element && event.buttons === 0 ? { el, since: native.now(), reacted: false } : null;
  if (el instanceof HTMLInputElement && el !== focusedElement()) placeholders.set(el, placeholderOf(el));
  forget();
}

/** @param {FocusEvent} event */
function noteFocus(event) {
  const [el] = event.composedPath();
  if (el instanceof HTMLInputElement && !el.matches(':hover')) placeholders.set(el, placeholderOf(el));
}

function noteWheel() {
  const height = document.documentElement.scrollHeight;
  if (height > (heights.at(-1) ?? 0)) heights.push(height);
  rest = null;
}

/** @param {MutationRecord[]} records */
function noteReaction(records) {
  if (!rest || rest.reacted) return;
  const widget = widgetOf(rest.el);
  rest.reacted = records.some(({ type, target }) => type === 'attributes' && isElement(target) && widget.includes(target));
  forget();
}

/** Begins to follow the pointer, unless it does already. */
export function watchApproach() {
  if (listeners.includes(noteReaction)) return;
  listeners.push(noteReaction);
  const early = { capture: true, passive: true };
  addEventListener('pointerover', noteArrival, early);
  addEventListener('focus', noteFocus, early);
  addEventListener('wheel', noteWheel, early);
  for (const type of ['pointerdown', 'keydown']) addEventListener(type, noteInput, early);
  takeStock();
}

/** The ancestor that a style sheet wants hovered before it shows el. @param {Element} el */
function styleGate(el) {
  /** @param {CSSRuleList} rules @returns {Element | undefined} */
  const search = (rules) => {
    for (const rule of rules) {
      if (!(rule instanceof CSSStyleRule)) {
        const found = rule instanceof CSSGroupingRule ? search(rule.cssRules) : undefined;
        if (found) return found;
      } else if (rule.selectorText.includes(':hover') && (!['', 'none'].includes(rule.style.display) || rule.style.visibility === 'visible')) {
        for (const selector of rule.selectorText.split(',')) {
          const hovered = /^([^()]*:hover)[\s>][^()]+$/.exec(selector.trim())?.[1];
          const gate = hovered && parentOf(el.closest(selector) ?? document.documentElement)?.closest(hovered);
          if (gate) return gate;
        }
      }
    }
    return undefined;
  };
  for (const sheet of document.styleSheets) {
    try {
      const gate = search(sheet.cssRules);
      if (gate) return gate;
    } catch {
      // The sheet is another origin's.
    }
  }
  return undefined;
}

/** What was hovered over to bring el up, in that order. @param {Element} el */
export function hoversFor(el) {
  takeStock();
  /** @type {Element[]} */
  const hovers = [];
  for (let from = el; ; ) {
    const hovered = styleGate(from) ?? revealers.get(from);
    if (!hovered?.isConnected || !isVisible(hovered) || hovers.includes(hovered)) return hovers;
    hovers.unshift((from = hovered));
  }
}

/** The placeholder that a step will find, which is not the mask that shows under the pointer. @param {Element} el */
export const restingPlaceholder = (el) => placeholders.get(el) ?? placeholderOf(el);

/** The parts of el that have text, and show only because of a hover. @param {Element} el */
export function hoverPartsOf(el) {
  const isPart = (/** @type {Element} */ inner) => revealers.has(inner) || (styleOf(inner).position === 'absolute' && !!textOf(inner) && !!styleGate(inner));
  return outermostBelow(el, isPart).filter((part) => textOf(part));
}

/** Whether the wheel has brought el into a list that draws only the rows in view. @param {Element} el */
export const wasSought = (el) => heights.length > 0 && !!closest(parentOf(el), (up) => up.scrollTop > 0 && keepsRoom(up));

/** How often the page grew at its end, under the wheel, before it had el. @param {Element} el */
export const loadsBefore = (el) => heights.filter((height) => boxOf(el).bottom + scrollY > height).length;

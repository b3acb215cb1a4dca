// Traces a fault to the element that has outgrown its room, so that its symptoms make one finding.

import { heightOf, pathOf, selectorOf, widthOf } from './dom.js';
import { branchOf } from './intent.js';
import { floats } from './scene.js';
/** @import { Rect } from './dom.js' */
/** @import { Box } from './scene.js' */

/** @typedef {'left'|'right'|'top'|'bottom'} Side */
/**
 * @typedef {object} Escape
 * @property {Box} container
 * @property {Box} culprit the outermost box in the container that carries the content out, or the container itself for its own text
 * @property {Side} side
 * @property {number} depth how far the content reaches past that side
 */

/** @type {Side[]} */
export const SIDES = ['right', 'bottom', 'left', 'top'];

/** @param {Side} side */
export const isSideways = (side) => side === 'left' || side === 'right';

/** @param {Side} side */
export const oppositeOf = (side) => SIDES[(SIDES.indexOf(side) + 2) % 4];

/**
 * How far a rectangle reaches past a side of another.
 * @param {Rect} r
 * @param {Rect} bounds
 * @param {Side} side
 */
export const past = (r, bounds, side) => (side === 'right' || side === 'bottom' ? r[side] - bounds[side] : bounds[side] - r[side]);

/**
 * Whether a box has room of its own. One that holds only floats has none.
 * @param {Box} box
 */
export const isContainer = (box) => box.block === box && widthOf(box.rect) > 2 && heightOf(box.rect) > 2;

/**
 * The way out of a container that a place in a box has taken.
 * @param {Box} box
 * @param {Rect} place
 * @param {Box} container
 * @param {Side} side
 * @returns {Escape}
 */
export function escapeFrom(box, place, container, side) {
  let culprit = box.block;
  const depth = past(place, container.rect, side);
  for (let b = box; b && b !== container; b = b.parent) if (past(b.rect, container.rect, side) >= depth - 2) culprit = b;
  return { container, culprit, side, depth };
}

/**
 * The innermost box around `box` that a place in it lies outside of.
 * @param {Box} box
 * @param {Rect} place
 * @returns {Escape | undefined}
 */
export function escapeOf(box, place) {
  for (let b = box; b; b = b.position === 'fixed' ? null : b.parent) {
    const side = isContainer(b) && SIDES.find((s) => past(place, b.rect, s) > 2);
    if (side) return escapeFrom(box, place, b, side);
  }
  return undefined;
}

/**
 * How many pixels of the way towards a side the styles between a box and its container ask for, by negative margins,
 * offsets and transforms. Absolute positioning asks for any place.
 * @param {Box} box
 * @param {?Box} container
 * @param {Side} side
 */
export function shiftAskedFor(box, container, side) {
  const sign = side === 'right' || side === 'bottom' ? 1 : -1, sideways = isSideways(side);
  let shift = 0;
  for (let b = box; b && b !== container; b = b.parent) {
    const { style } = b;
    if (floats(b) || style.translate !== 'none' || style.scale !== 'none') return Infinity;
    shift += Math.max(0, -parseFloat(style.getPropertyValue(`margin-${side}`)) || 0);
    if (b.position === 'relative') shift += Math.max(0, sign * parseFloat(sideways ? style.left : style.top) || 0);
    if (style.transform === 'none') continue;
    const m = new DOMMatrix(style.transform);
    shift += Math.max(0, sign * (sideways ? m.m41 : m.m42)) + Math.max(0, m.m11 - 1) * (sideways ? widthOf(b.rect) : heightOf(b.rect));
  }
  return shift;
}

/**
 * Whether content has left a box for lack of room, and not because a style has moved it. Content grows towards the
 * end of its line and downwards, so only a style takes it out at the other two sides.
 * @param {Box} box
 * @param {Escape} escape
 */
export function hasOutgrown(box, { container, side, depth }) {
  const end = container.style.direction === 'rtl' ? 'left' : 'right';
  return (side === end || side === 'bottom') && depth - shiftAskedFor(box, container, side) > 2;
}

/**
 * @param {Box} container
 * @param {Side} side
 */
export const wayOut = (container, side) => `${pathOf(container.el)} ${isSideways(side) ? 'x' : 'y'}`;

/**
 * What a fault shares with the other symptoms of its cause: the elements at fault, and the box that they have left.
 * @param {Box[]} culprits
 * @param {(Escape | undefined)[]} escapes
 */
export function causesOf(culprits, ...escapes) {
  const left = escapes.filter(Boolean);
  // Much can be too wide for a page, each thing for a reason of its own.
  const boxes = left.filter(({ container, side }) => !isSideways(side) || !/^(html|body)$/.test(container.el.localName));
  return [
    ...[...culprits, ...left.map((e) => e.culprit)].map((box) => pathOf(box.el)),
    ...boxes.map((e) => wayOut(e.container, e.side)),
  ];
}

/**
 * What a fault shares with its copies in a list of like elements: the selectors of the elements that make it. One with
 * no class or id in it says nothing.
 * @param {...(Element | undefined)} elements
 */
export const likenessOf = (...elements) => elements.map((el) => (el ? selectorOf(el) : '')).filter((selector) => /[.#]/.test(selector));

/**
 * The same for two boxes that meet: either of them, within the box that holds both.
 * @param {Box} a
 * @param {Box} b
 */
export function likenessOfPair(a, b) {
  const around = branchOf(a, b).at(-1)?.parent ?? a;
  return likenessOf(a.el, b.el).map((selector) => `${selectorOf(around.el)} ${selector}`);
}

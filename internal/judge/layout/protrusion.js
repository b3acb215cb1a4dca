// Text, controls, images and boxes that stick out of a box with a visible edge.

import { causesOf, escapeFrom, hasOutgrown, isContainer, isSideways, likenessOf, oppositeOf, past, shiftAskedFor, SIDES } from './cause.js';
import { describe, heightOf, pathOf, px, rect, scrollerOf, widthOf } from './dom.js';
import { barsIn, figuresIn, hasBorder, linesIn, standsOut } from './figures.js';
import { branchOf, isBadge, isPopup, namesOf, paintOf, SLIDER_NAME } from './intent.js';
import { encloses, floats, reachable } from './scene.js';
import { layerOf } from './veil.js';
/** @import { Escape, Side } from './cause.js' */
/** @import { Candidate } from './dom.js' */
/** @import { Item } from './figures.js' */
/** @import { Box, Scene } from './scene.js' */

/** @typedef {{item: Item, escape: Escape, doubtful: boolean}} Protrusion */

/** Of all that leaves one box, this many things tie the fault to its other symptoms. */
const MOST_KIN = 50;

/**
 * @param {Scene} scene
 * @returns {Candidate[]}
 */
export function findProtrusions(scene) {
  /** @type {Map<string, Protrusion[]>} */
  const byWayOut = new Map();
  for (const item of [...figuresIn(scene), ...barsIn(scene), ...linesIn(scene)]) {
    const escape = visibleEscape(item);
    if (!escape || leavesOnPurpose(scene, item, escape)) continue;
    // Anywhere else an empty box is a part of the decor.
    if (item.type === 'bar' && !(isSideways(escape.side) && hasOutgrown(item.box, escape))) continue;
    const key = `${escape.container.index} ${escape.side}`, found = { item, escape, doubtful: !hasOutgrown(item.box, escape) || mayHang(item, escape) };
    byWayOut.get(key)?.push(found) ?? byWayOut.set(key, [found]);
  }
  const worstFirst = (/** @type {Protrusion} */ a, /** @type {Protrusion} */ b) => Number(a.doubtful) - Number(b.doubtful) || b.escape.depth - a.escape.depth;
  return [...byWayOut.values()].map((all) => all.sort(worstFirst)).sort(([a], [b]) => worstFirst(a, b))
    .map((all) => ({ doubtful: all[0].doubtful, report: () => report(scene, all) }));
}

/**
 * The nearest box with an edge that an item crosses or lies beyond.
 * @param {Item} item
 * @returns {Escape | undefined}
 */
function visibleEscape({ type, box, clip, rect: r }) {
  const least = type === 'text' ? Math.max(4, heightOf(r) * 0.4) : 5;
  let faint;
  for (let inner = box, b = type === 'text' ? box : box.parent; b; inner = b, b = b.parent) {
    if (/^(html|body)$/.test(b.el.localName) || inner !== b && inner.position === 'fixed') break;
    if (b.inner !== b.clip && b.inner.scroller && isClippedBy(clip, b)) break;
    if (!isContainer(b) || !b.shown) continue;
    for (const side of SIDES) {
      if (past(r, b.rect, side) < least || !hasRoomFor(b, r, side, type) || !isEdgeInSight(b, side)) continue;
      if (standsOut(b) || hasBorder(b, side)) return escapeFrom(box, r, b, side);
      // A fill like the one behind it still shows against the next box.
      if (paintOf(b) > 0.02) faint ??= escapeFrom(box, r, b, side);
    }
    // Such a box is a figure itself, and answers for what it holds.
    if (encloses(b.rect, r) && standsOut(b)) break;
  }
  return faint;
}

/** @type {(clip: ?import('./scene.js').Clip, box: Box) => boolean} */
const isClippedBy = (clip, box) => !!clip && (clip.box === box || isClippedBy(clip.next, box));

/**
 * Whether a box is large enough to be meant as a container. A rule, a track or a dot is not.
 * @param {Box} box
 * @param {import('./dom.js').Rect} r
 * @param {Side} side
 * @param {Item['type']} type
 */
function hasRoomFor(box, r, side, type) {
  const least = type === 'text' ? Math.max(14, heightOf(r) * 1.2) : 24;
  return widthOf(box.rect) >= least && heightOf(box.rect) >= least && (!isSideways(side) || r.top < box.rect.bottom && r.bottom > box.rect.top);
}

/**
 * What passes a side that lies on the edge of the page is the page's overflow.
 * @param {Box} box
 * @param {Side} side
 */
function isEdgeInSight(box, side) {
  if (past(box.rect, reachable(box.rect, box.clip), side) > 1) return false;
  const doc = box.el.ownerDocument, r = box.el.getBoundingClientRect(), x = doc.defaultView.scrollX;
  return !isSideways(side) || (side === 'left' ? Math.abs(r.left + x) > 1 : Math.abs(r.right + x - scrollerOf(doc).clientWidth) > 1);
}

/**
 * @param {Scene} scene
 * @param {Item} item
 * @param {Escape} escape
 */
function leavesOnPurpose(scene, { type, box, rect: r }, { container, side, depth }) {
  const branch = branchOf(box, container), asked = shiftAskedFor(box, container, side);
  if (asked >= depth - 2 && asked < Infinity) return true;
  if (box.ariaHidden || branch.some((b) => isBadge(b) || isPopup(scene, b) || SLIDER_NAME.test(namesOf(b.el)))) return true;
  // What is placed wholly outside is a label, a flyout or the next panel, and was never in the box.
  const placed = branch.findLast(floats);
  if (placed && past(placed.rect, container.rect, side) >= (isSideways(side) ? widthOf(placed.rect) : heightOf(placed.rect)) - 2) return true;
  return type === 'text' && box.style.textIndent !== '0px' && r.left < container.rect.left;
}

/**
 * Whether it may be a design: a picture, a logo or a card that hangs from a band across the page.
 * @param {Item} item
 * @param {Escape} escape
 */
function mayHang({ type }, { container, side }) {
  return side === 'bottom' && (type === 'image' || type === 'panel') && !hasBorder(container, 'left') &&
    widthOf(container.rect) >= scrollerOf(container.el.ownerDocument).clientWidth * 0.97;
}

/**
 * @param {Scene} scene
 * @param {Protrusion[]} all that leaves one side of a box, the worst first
 */
function report(scene, all) {
  const [{ item, escape }] = all, { container, culprit, side, depth } = escape, element = describe(culprit.el), own = culprit === container;
  // Words that have fallen out of a dark bar onto a light page may not show at all, which is no better.
  const isLost = item.type === 'text' && !all[0].doubtful && [container, ...branchOf(item.box, container)].every(({ style }) => style.clipPath === 'none' && style.maskImage === 'none');
  const kin = all.slice(0, MOST_KIN);
  const room = isSideways(side) ? `${px(widthOf(container.rect))} wide` : `${px(heightOf(container.rect))} high`;
  const outside = { ...item.rect };
  if (depth < (isSideways(side) ? widthOf(outside) : heightOf(outside))) outside[oppositeOf(side)] = container.rect[side];
  return {
    key: `${pathOf(container.el)} ${side}`, path: pathOf(culprit.el), element, size: Math.round(depth),
    atEdge: isSideways(side) && past(scene.mark(item.rect), rect(0, 0, scrollerOf(document).clientWidth, 0), side) > 0,
    causes: causesOf(kin.map((p) => p.item.box.block), ...kin.map((p) => p.escape)), like: likenessOf(container.el, culprit.el),
    marks: [scene.mark(own ? item.rect : reachable(culprit.rect, culprit.clip)), scene.mark(container.rect)],
    spot: { ...item, rect: outside },
    proof: { claim: isLost ? 'edge' : 'paints', area: scene.mark(outside), layers: [layerOf(item)], edge: scene.mark(edgeBeside(item.rect, container, side)) },
    message: own
      ? `the text of ${element} sticks ${px(depth)} out at the ${side} of its box, which is ${room}`
      : `${element} sticks ${px(depth)} out at the ${side} of ${describe(container.el)}, which is ${room}`,
  };
}

/**
 * The straight part of a box's side that lies nearest to a rectangle.
 * @param {import('./dom.js').Rect} r
 * @param {Box} box
 * @param {Side} side
 */
function edgeBeside(r, { rect: b, style }, side) {
  const [from, to] = isSideways(side) ? /** @type {const} */ (['top', 'bottom']) : /** @type {const} */ (['left', 'right']);
  const length = b[to] - b[from], radius = style.borderBottomRightRadius, least = 8;
  const corner = Math.min(parseFloat(radius) * (radius.endsWith('%') ? length / 100 : 1), (length - least) / 2);
  const start = Math.min(Math.max(r[from], b[from] + corner), b[to] - corner - least), end = Math.max(Math.min(r[to], b[to] - corner), start + least);
  return isSideways(side) ? rect(b[side], start, b[side], end) : rect(start, b[side], end, b[side]);
}

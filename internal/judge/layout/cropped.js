// Controls, images and whole lines of text that a box or the edge of the page cuts off as the page narrows.

import { escapeOf, hasOutgrown, isSideways, oppositeOf, past, SIDES } from './cause.js';
import { cutsOnPurpose, isPageEdge, kinOfCut, lineOfCut } from './clipped.js';
import { describe, heightOf, pathOf, px, selectorOf, widthOf } from './dom.js';
import { figuresIn } from './figures.js';
import { branchOf, fadesOut, hasExpander, isPopup, isSlider, namesOf, SLIDER_NAME } from './intent.js';
import { areaOf, floats, join, reachable } from './scene.js';
import { layerOf } from './veil.js';
/** @import { Side } from './cause.js' */
/** @import { Candidate, Rect } from './dom.js' */
/** @import { Item } from './figures.js' */
/** @import { Clip, Scene } from './scene.js' */

/** @typedef {{clip: Clip, side: Side, size: number}} Cut */

/**
 * @param {Scene} scene
 * @returns {Candidate[]}
 */
export function findCropped(scene) {
  /** @type {Candidate[]} */
  const found = [];
  for (const item of figuresIn(scene)) {
    const cut = item.box.ariaHidden ? undefined : cutOf(item.box.rect, item.clip, Math.max(6, widthOf(item.box.rect) * 0.03), Math.max(6, heightOf(item.box.rect) * 0.2));
    if (!cut || isFramed(scene, item, cut)) continue;
    const escape = escapeOf(item.box, item.box.rect), control = item.type === 'button' || item.type === 'field';
    const doubtful = !(escape && hasOutgrown(item.box, escape) && (control || isPageEdge(cut) && item.type === 'image' && item.box.el.getAttribute('alt')));
    found.push({ doubtful, report: () => report(scene, item, item.box.rect, cut) });
  }
  const blocks = new Set();
  for (const run of scene.runs) {
    const { box } = run, extent = run.lines.reduce(join);
    if (blocks.has(box.block) || box.ariaHidden || box.inert || areaOf(reachable(extent, box.inner)) > 0) continue;
    const cut = cutOf(extent, box.inner, 0, 0), escape = cut && escapeOf(box, extent);
    if (!escape || !hasOutgrown(box, escape) || areaOf(reachable(cut.clip.rect, cut.clip.next)) < 400 || cutsOnPurpose(scene, run, cut.clip, isSideways(cut.side))) continue;
    blocks.add(box.block);
    found.push({ doubtful: true, report: () => report(scene, { type: 'text', run, box, clip: box.inner, rect: extent }, extent, cut) });
  }
  return found;
}

/**
 * The first clip that takes more than the given widths and heights from a rectangle, with no scroller to bring it back.
 * @param {Rect} r
 * @param {Clip} first
 * @param {number} leastWidth
 * @param {number} leastHeight
 * @returns {Cut | undefined}
 */
function cutOf(r, first, leastWidth, leastHeight) {
  let x = true, y = true;
  for (let clip = first; clip && (x || y); clip = clip.next) {
    for (const side of SIDES) {
      const size = past(r, clip.rect, side);
      if (isSideways(side) ? x && clip.x === 'cut' && size > leastWidth : y && clip.y === 'cut' && size > leastHeight) return { clip, side, size };
    }
    x &&= clip.x !== 'scroll';
    y &&= clip.y !== 'scroll';
  }
  return undefined;
}

/**
 * Whether a figure is cut on purpose: a picture in its frame, a slide, an excerpt or a drawer.
 * @param {Scene} scene
 * @param {Item} item
 * @param {Cut} cut
 */
function isFramed(scene, { type, box }, cut) {
  const frame = cut.clip.box, branch = branchOf(box, frame ?? scene.boxes[0]);
  if (branch.some((b) => isPopup(scene, b) || SLIDER_NAME.test(namesOf(b.el)))) return true;
  if (type === 'image' || type === 'panel') {
    if (!isPageEdge(cut) || branch.some((b) => b.position === 'absolute') && !box.el.getAttribute('alt')) return true;
    if (type === 'image' && frame && heightOf(box.rect) >= heightOf(frame.rect) * 0.95) return true;
  }
  if (!frame) return !isSideways(cut.side) && branch.some(floats);
  return fadesOut(frame) || !isSideways(cut.side) && hasExpander(frame) || isSlider(scene, frame, box);
}

/**
 * @param {Scene} scene
 * @param {Item} item
 * @param {Rect} whole
 * @param {Cut} cut
 */
function report(scene, item, whole, cut) {
  const { side, size, clip } = cut, lost = item.type === 'text', own = lost ? item.box.block : item.box, escape = escapeOf(item.box, whole);
  const culprit = escape?.side === side ? escape.culprit : own, element = describe(culprit.el);
  const by = clip.box ? selectorOf(clip.box.el) : 'the edge of the page';
  const rest = lost ? reachable(clip.rect, clip.next) : item.rect;
  return {
    key: `${pathOf(own.el)} cropped`, path: pathOf(culprit.el), element, size: Math.round(size), atEdge: isPageEdge(cut),
    ...kinOfCut(own, culprit, escape, cut),
    marks: (lost ? [lastSeen(whole, rest, side)] : [whole, lineOfCut(cut, whole)]).map(scene.mark),
    spot: lost ? undefined : item,
    proof: lost ? undefined : { claim: 'paints', area: scene.mark(nearSide(rest, side)), layers: [layerOf(item)] },
    message: lost
      ? `${element} has text that is pushed out of sight, ${px(size)} past the ${side} of ${clip.box ? by : 'the page'}`
      : `${element} has ${px(size)} cut off at the ${side} by ${by}`,
  };
}

/**
 * The strip of a rectangle along a side. A picture with nothing there has lost only its margin.
 * @param {Rect} r
 * @param {Side} side
 * @returns {Rect}
 */
const nearSide = (r, side) => ({ ...r, [oppositeOf(side)]: r[side] + (side === 'right' || side === 'bottom' ? -4 : 4) });

/**
 * The place on the edge of a frame beyond which something lies.
 * @param {Rect} lost
 * @param {Rect} frame
 * @param {Side} side
 */
const lastSeen = (lost, frame, side) => nearSide({ ...lost, [side]: frame[side] }, side);

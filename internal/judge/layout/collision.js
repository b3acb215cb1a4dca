// Images and controls that run into each other, or into text.

import { causesOf, escapeOf, hasOutgrown, likenessOfPair } from './cause.js';
import { describe, heightOf, pathOf, px, widthOf } from './dom.js';
import { figuresIn, linesIn } from './figures.js';
import { branchOf, coversOnPurpose, isBadge, namesOf, SLIDER_NAME } from './intent.js';
import { areaOf, encloses, Grid, holds, meet, scrollerAround } from './scene.js';
import { layerOf } from './veil.js';
/** @import { Escape } from './cause.js' */
/** @import { Candidate, Rect } from './dom.js' */
/** @import { Item } from './figures.js' */
/** @import { Scene } from './scene.js' */

/** @typedef {{mover: Item, other: Item, shared: Rect, escape?: Escape, doubtful: boolean, harmless?: boolean}} Collision */

/** A heap of n figures has n² pairs, so the search stops at this many. */
const MOST_PAIRS = 20000;

/**
 * @param {Scene} scene
 * @returns {Candidate[]}
 */
export function findCollisions(scene) {
  /** @type {Map<string, Collision>} */
  const worst = new Map();
  const figures = new Grid();
  let pairs = 0;
  for (const item of [...figuresIn(scene), ...linesIn(scene)]) {
    if (pairs > MOST_PAIRS) break;
    for (const other of figures.near(item.rect)) {
      if (holds(other.box, item.box) || holds(item.box, other.box)) continue;
      pairs++;
      const collision = collisionOf(scene, item, other);
      if (!collision) continue;
      const key = `${ownerOf(item).index} ${other.box.index}`, known = worst.get(key);
      if (!known || weightOf(collision) > weightOf(known)) worst.set(key, collision);
    }
    if (item.type !== 'text') figures.add(item);
  }
  return [...worst.values()].sort((a, b) => weightOf(b) - weightOf(a))
    .map((collision) => ({ doubtful: collision.doubtful, report: () => report(scene, collision) }));
}

/** @param {Collision} collision */
const weightOf = ({ shared, harmless }) => (harmless ? 0 : areaOf(shared));

/** @param {Item} item */
const ownerOf = ({ type, box }) => (type === 'text' ? box.block : box);

/** @param {Item} item */
const isControl = ({ type }) => type === 'button' || type === 'field';

/**
 * Small round pictures or initials are often stacked.
 * @param {Item} item
 */
const isAvatar = ({ box, rect: r }) => Math.abs(widthOf(r) - heightOf(r)) < 2 && (box.style.borderRadius !== '0px' || !!box.el.querySelector('img'));

/**
 * @param {Scene} scene
 * @param {Item} a
 * @param {Item} b a figure
 * @returns {Collision | undefined}
 */
function collisionOf(scene, a, b) {
  const shared = meet(a.rect, b.rect), least = a.type === 'text' ? Math.max(4, heightOf(a.rect) * 0.4) : 5;
  if (widthOf(shared) < least || heightOf(shared) < least) return undefined;
  if (a.box.layer !== b.box.layer && ![a, b].every(({ box }) => box.layer?.position === 'fixed') || scrollerAround(a.clip) !== scrollerAround(b.clip)) return undefined;
  const branches = [branchOf(a.box, b.box), branchOf(b.box, a.box)];
  if (a.box.ariaHidden || b.box.ariaHidden || branches.flat().some((box) => isBadge(box) || SLIDER_NAME.test(namesOf(box.el)))) return undefined;
  // A block runs on under a float beside it, and only its lines give way.
  if ([a, b].some(({ type }, i) => type === 'panel' && branches[1 - i].some((box) => box.style.float !== 'none') && branches[i].every((box) => box.style.float === 'none'))) return undefined;
  if (coversOnPurpose(scene, a.box, b.box) || coversOnPurpose(scene, b.box, a.box)) return undefined;

  for (const [mover, other] of [[a, b], [b, a]]) {
    const escape = escapeOf(mover.box, shared);
    if (escape && !holds(escape.container, other.box) && hasOutgrown(mover.box, escape)) {
      // A picture or a card that hangs into the next section may be a design.
      const hangs = escape.side === 'bottom' && other.type === 'panel' && (mover.type === 'image' || mover.type === 'panel');
      return { mover, other, shared, escape, doubtful: hangs };
    }
  }
  // One thing wholly on another is a caption, a logo on a picture, or a button in a field.
  const within = encloses(a.rect, b.rect) || encloses(b.rect, a.rect);
  if (a.type === 'panel' && b.type === 'panel') return undefined;
  if (within && !(a.type === 'button' && b.type === 'button')) return { mover: a, other: b, shared, doubtful: true, harmless: true };
  const alike = isControl(a) && a.type === b.type && Math.min(widthOf(shared), heightOf(shared)) >= 8 && ![a, b].every(isAvatar);
  return { mover: a, other: b, shared, doubtful: !alike || within };
}

/**
 * @param {Scene} scene
 * @param {Collision} collision
 */
function report(scene, { mover, other, shared, escape, harmless }) {
  const [first, second] = [ownerOf(mover), ownerOf(other)], key = [pathOf(first.el), pathOf(second.el)].sort().join();
  if (harmless) return { key, size: 0, harmless };
  const culprit = escape?.culprit ?? first, element = describe(culprit.el);
  const [upper, lower] = other.type === 'text' ? [other, mover] : [mover, other];
  const wording = (/** @type {Item} */ item, /** @type {string} */ name) => (item.type === 'text' ? `the text of ${name}` : name);
  return {
    key, path: pathOf(culprit.el), element, size: Math.round(Math.min(widthOf(shared), heightOf(shared))),
    causes: causesOf([first, second], escape), like: likenessOfPair(first, second),
    marks: [scene.mark(mover.rect), scene.mark(other.rect)], spot: { ...mover, rect: shared },
    proof: { claim: upper.type === 'text' && lower.type === 'image' ? 'underlies' : 'meet', area: scene.mark(shared), layers: [layerOf(upper), layerOf(lower)] },
    message: `${wording(mover, element)} collides with ${wording(other, describe(second.el))} over ${Math.round(widthOf(shared))}×${px(heightOf(shared))}`,
  };
}

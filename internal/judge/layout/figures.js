// The things other than text that a person sees as having a shape: controls, images, and boxes with an edge.

import { heightOf, REPLACED, widthOf } from './dom.js';
import { namesOf, paintOf } from './intent.js';
import { alphaOf, encloses, floats, reachable } from './scene.js';
import { SIDES } from './cause.js';
/** @import { Rect } from './dom.js' */
/** @import { Box, Clip, Run, Scene } from './scene.js' */
/** @import { Side } from './cause.js' */

/**
 * A figure, or a line of text, with the part of it that scrolling can show.
 * @typedef {object} Item
 * @property {'text'|'field'|'button'|'image'|'panel'|'bar'} type
 * @property {Box} box
 * @property {Clip} clip
 * @property {Rect} rect
 * @property {Run} [run] for text
 */

const ORNAMENT_NAME = /shape|blob|decor|ornament|back(ground|drop)|(^|[\s_-])bg([\s_-](img|image)|\s|$)|wave|pattern|overlay|parallax|separator|divider|ripple|watermark|ribbon/i;

/**
 * Whether a box draws a line at a side.
 * @param {Box} box
 * @param {Side} side
 */
export function hasBorder({ style }, side) {
  return parseFloat(style.getPropertyValue(`border-${side}-width`)) > 0 && alphaOf(style.getPropertyValue(`border-${side}-color`)) > 0.05;
}

/**
 * Whether a box's fill or shadow sets it off from the boxes behind it.
 * @param {Box} box
 */
export function standsOut(box) {
  if (!box.shown) return false;
  if (box.style.boxShadow !== 'none') return true;
  if (paintOf(box) <= 0.02) return false;
  let behind = box.parent;
  while (behind && paintOf(behind) <= 0.02) behind = behind.parent;
  return box.style.backgroundImage !== 'none' || box.style.backgroundColor !== (behind?.style.backgroundColor ?? 'rgb(255, 255, 255)');
}

/**
 * Whether a box is there for its looks alone, and so may lie anywhere.
 * @param {Box} box
 */
export function isOrnament(box) {
  if (box.opacity < 0.6 || box.style.mixBlendMode !== 'normal') return true;
  for (let b = box, up = 0; b && up < 3; b = b.parent, up++) {
    if (b.position !== 'static' && Number(b.style.zIndex) < 0) return true;
    if (floats(b) && (b.ariaHidden || b.style.pointerEvents === 'none' || ORNAMENT_NAME.test(namesOf(b.el)))) return true;
  }
  return ORNAMENT_NAME.test(`${namesOf(box.el)} ${floats(box) ? box.el.getAttribute('alt') : ''}`) || floats(box) && encloses(box.rect, box.parent.rect);
}

/**
 * @param {Box} box
 * @param {(box: Box) => boolean} hasContent
 * @returns {Item['type'] | undefined}
 */
function typeOf(box, hasContent) {
  const { el } = box;
  if (REPLACED.test(el.localName)) return isOrnament(box) || el.matches('img') && !/** @type {HTMLImageElement} */ (el).naturalWidth ? undefined : 'image';
  if (el.matches('html, body, input:is([type=checkbox], [type=radio], [type=range], [type=file])')) return undefined;
  if (!hasContent(box)) {
    // A sprite or an icon font draws these.
    if (el.matches('a[href], button, [role=button]') && !el.querySelector('svg') && !(floats(box) && encloses(box.rect, box.parent.rect))) return 'button';
    if (box.style.backgroundImage.startsWith('url(') && !isOrnament(box) && !floats(box) && widthOf(box.rect) <= 400) return 'image';
  }
  if (!standsOut(box) && SIDES.filter((side) => hasBorder(box, side)).length < 3) return undefined;
  if (el.matches('button, [role=button], input:is([type=submit], [type=button], [type=reset])') || el.matches('a[href]') && heightOf(box.rect) < 90) return 'button';
  if (el.matches('input, select, textarea')) return 'field';
  return box.block === box && hasContent(box) ? 'panel' : undefined;
}

/**
 * @param {Scene} scene
 * @returns {Item[]}
 */
export function figuresIn(scene) {
  if (scene.figures) return scene.figures;
  const filled = new Set(), fill = (/** @type {?Box} */ box) => {
    for (let b = box; b && !filled.has(b); b = b.parent) filled.add(b);
  };
  for (const run of scene.runs) fill(run.box);
  for (const box of scene.boxes) if (box.shown && /^(img|video|input|select|textarea)$/.test(box.el.localName)) fill(box);
  return (scene.figures = scene.boxes.flatMap((box) => {
    if (!box.shown || box.unsteady || box.inert || widthOf(box.rect) < 12 || heightOf(box.rect) < 12) return [];
    const type = typeOf(box, (b) => filled.has(b));
    // The rectangle of an inline box that wraps takes in what lies beside its pieces.
    if (!type || box.block !== box && box.el.getClientRects().length > 1) return [];
    const rect = reachable(box.rect, box.clip);
    return widthOf(rect) >= 4 && heightOf(rect) >= 4 ? [{ type, box, clip: box.clip, rect }] : [];
  }));
}

/**
 * Filled boxes in the flow that are no figures, as they hold nothing to read: progress bars, meters and placeholders.
 * @param {Scene} scene
 * @returns {Item[]}
 */
export function barsIn(scene) {
  const figures = new Set(figuresIn(scene).map((item) => item.box));
  const isBar = (/** @type {Box} */ box) => box.shown && !box.unsteady && !box.inert && !figures.has(box) && box.block === box && !floats(box) &&
    !REPLACED.test(box.el.localName) && box.parent && (box.el.matches('progress, meter') || paintOf(box) > 0.3 && standsOut(box)) && !isOrnament(box);
  return scene.boxes.filter((box) => heightOf(box.rect) >= 4 && widthOf(box.rect) >= 24 && isBar(box))
    .map((box) => ({ type: /** @type {const} */ ('bar'), box, clip: box.clip, rect: reachable(box.rect, box.clip) }))
    .filter(({ rect }) => widthOf(rect) >= 4 && heightOf(rect) >= 4);
}

/**
 * @param {Scene} scene
 * @returns {Item[]}
 */
export function linesIn(scene) {
  return (scene.lines ??= scene.runs
    .flatMap((run) => run.lines.map((ink) => ({ type: /** @type {const} */ ('text'), run, box: run.box, clip: run.box.inner, rect: reachable(ink, run.box.inner) })))
    .filter((line) => widthOf(line.rect) >= 3 && heightOf(line.rect) >= 3 && !line.box.inert));
}

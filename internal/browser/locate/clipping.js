// Works out which boxes cut an element off, and how far a person can scroll each.

import { boxOf, perLook, styleOf } from './memo.js';
import { isTransparent } from './paint.js';
import { hasDrawnScrollbar } from './scrollbars.js';
import { allElements, closest, elementAt, isInTopLayer, parentOf } from './tree.js';
import { clipParent, isVisible } from './visibility.js';

/** @typedef {{left: number, top: number, right: number, bottom: number}} Rect */

/**
 * @typedef {object} Opening What a box lets through along one axis, in the window's pixels.
 * @property {number} from
 * @property {number} to
 * @property {number} back How far a person can scroll towards `from`.
 * @property {number} on And towards `to`.
 */

/**
 * @typedef {object} Clip
 * @property {Element} el What clips, and scrolls if anything does.
 * @property {Opening} x
 * @property {Opening} y
 * @property {boolean} [isWindow]
 */

/** @param {number} from @param {number} to @returns {Opening} */
const fixedOpening = (from, to) => ({ from, to, back: 0, on: 0 });

/**
 * @param {number} from
 * @param {number} to
 * @param {number} offset As scrollTop.
 * @param {number} range The distance between the ends of the scrolling.
 * @param {boolean} reversed Scrolling starts at `to`, and offsets are negative.
 * @returns {Opening}
 */
function scrollOpening(from, to, offset, range, reversed) {
  const back = reversed || offset < 0 ? range + offset : offset;
  return { from, to, back, on: Math.max(0, range - back) };
}

/** @param {CSSStyleDeclaration} style */
const startsRight = (style) => (style.direction === 'rtl') !== (style.flexDirection === 'row-reverse') || style.writingMode.endsWith('-rl');

/** The element whose overflow is the window's. */
function overflowRoot() {
  const root = document.documentElement;
  return styleOf(root).overflow === 'visible' && document.body ? document.body : root;
}

/** Whether something lies over the page, which pages keep from scrolling for just that long. */
const isScrollLocked = perLook((/** @type {void} */ _) => {
  const popup = allElements().some((el) => el.matches('dialog, [role$=dialog], [role=menu], [role=listbox]') && isVisible(el) && !isTransparent(el) && overlaps(boxOf(el)));
  return popup || !!closest(elementAt(innerWidth / 2, innerHeight / 2), (up) => up !== document.body && styleOf(up).position === 'fixed');
});

/** Whether a box reaches into the window. @param {Rect} box */
export const overlaps = (box) => box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight;

/** The window, as it clips what is fixed in it or else what scrolls with the page. */
const windowClip = perLook((/** @type {boolean} */ fixed) => {
  const el = document.scrollingElement ?? document.documentElement;
  /** @type {Clip} */
  const clip = { el, x: fixedOpening(0, innerWidth), y: fixedOpening(0, innerHeight), isWindow: true };
  if (fixed) return clip;
  const { overflowX, overflowY } = styleOf(overflowRoot());
  const { direction, writingMode } = styleOf(document.body ?? el);
  if (!/hidden|clip/.test(overflowX)) clip.x = scrollOpening(0, innerWidth, scrollX, el.scrollWidth - el.clientWidth, direction === 'rtl' || writingMode.endsWith('-rl'));
  if (!/hidden|clip/.test(overflowY) || isScrollLocked()) clip.y = scrollOpening(0, innerHeight, scrollY, el.scrollHeight - el.clientHeight, false);
  return clip;
});

/** Whether el is fixed, and a script moves its content as the window scrolls. @param {Element} el */
function followsWindow(el) {
  const height = document.documentElement.scrollHeight;
  return styleOf(el).position === 'fixed' && height > innerHeight && Math.abs((el.firstElementChild?.scrollHeight ?? 0) - height) < 2;
}

/** How el's overflow clips its content. @param {Element} el @returns {Clip[]} */
function overflowClip(el) {
  const style = styleOf(el);
  const contained = /paint|strict|content/.test(style.contain);
  if ((style.overflow === 'visible' && !contained) || el === document.documentElement || el === overflowRoot()) return [];
  if (/^(inline|contents|table-row|table-.*-group)$/.test(style.display) && !(el instanceof SVGSVGElement)) return [];
  if (followsWindow(el)) return [windowClip(false)];
  const box = boxOf(el);
  const scale = (el instanceof HTMLElement && box.height / el.offsetHeight) || 1;
  /** @type {(overflow: string, from: number, to: number, offset: number, range: number, reversed: boolean) => Opening} */
  const opening = (overflow, from, to, offset, range, reversed) => {
    if (overflow === 'visible' && !contained) return fixedOpening(-Infinity, Infinity);
    const scrolls = overflow === 'hidden' ? range > 0 && (hasDrawnScrollbar(el) || (el === document.body && isScrollLocked())) : /auto|scroll/.test(overflow);
    return scrolls ? scrollOpening(from, to, offset * scale, range * scale, reversed) : fixedOpening(from, to);
  };
  const [left, top] = [el.clientLeft * scale, el.clientTop * scale];
  const x = opening(style.overflowX, box.left + left, box.right - parseFloat(style.borderRightWidth) * scale, el.scrollLeft, el.scrollWidth - el.clientWidth, startsRight(style));
  const y = opening(style.overflowY, box.top + top, box.bottom - parseFloat(style.borderBottomWidth) * scale, el.scrollTop, el.scrollHeight - el.clientHeight, style.flexDirection === 'column-reverse');
  return [{ el, x, y }];
}

/** A computed length, percentage or sum of them, in pixels. @param {string} length @param {number} whole */
function pixels(length, whole) {
  const terms = [...length.replace(/([+-]) /g, '$1').matchAll(/([+-]?[\d.]+(?:e[+-]?\d+)?)(%?)/g)];
  return terms.reduce((sum, [, number, percent]) => sum + Number(number) * (percent ? whole / 100 : 1), 0);
}

/**
 * The bounds of a clip path, from the corner of its box. Null for a shape that is not worked out.
 * @param {string} path
 * @param {DOMRect} box
 * @returns {Rect | null}
 */
function pathBounds(path, { width, height }) {
  const [, shape, values = ''] = /^(inset|circle|ellipse|polygon)\((.*)\)/.exec(path) ?? [];
  if (!shape || /(min|max|clamp)\(/.test(values)) return null;
  const lengths = values.split(/(?:^| )(?:round|at) /)[0].match(/calc\([^)]*\)|-?[\d.][^ ,]*/g) ?? [];
  if (shape === 'inset') {
    const [top = '0', right = top, bottom = top, left = right] = lengths;
    return { left: pixels(left, width), top: pixels(top, height), right: width - pixels(right, width), bottom: height - pixels(bottom, height) };
  }
  if (shape !== 'polygon') return lengths.some((radius) => pixels(radius, width) === 0) ? { left: 0, top: 0, right: 0, bottom: 0 } : null;
  const xs = lengths.filter((_, i) => i % 2 === 0).map((x) => pixels(x, width));
  const ys = lengths.filter((_, i) => i % 2 === 1).map((y) => pixels(y, height));
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

/** The bounds that the `clip` property gives, from the corner of el's box. @param {Element} el @returns {Rect | null} */
export function legacyClipBounds(el) {
  const style = styleOf(el);
  const edges = /absolute|fixed/.test(style.position) && /^rect\((.*)\)/.exec(style.getPropertyValue('clip'))?.[1].split(/,? /);
  if (!edges) return null;
  const { width, height } = boxOf(el);
  const [top, right, bottom, left] = [0, width, height, 0].map((auto, i) => (edges[i] === 'auto' ? auto : parseFloat(edges[i])));
  return { left, top, right, bottom };
}

/** How `clip` and `clip-path` cut el, and all that is in it however it is positioned. @param {Element} el @returns {Clip[]} */
function shapeClips(el) {
  const { clipPath, display } = styleOf(el);
  if (display === 'contents') return [];
  return [clipPath === 'none' ? null : pathBounds(clipPath, boxOf(el)), legacyClipBounds(el)].flatMap((bounds) => {
    if (!bounds) return [];
    const { x, y } = boxOf(el);
    return { el, x: fixedOpening(x + bounds.left, x + bounds.right), y: fixedOpening(y + bounds.top, y + bounds.bottom) };
  });
}

/** What clips el's own box, innermost first. @type {(el: Element) => Clip[]} */
export const boxClips = perLook((el) => {
  const container = clipParent(el);
  const clips = shapeClips(el);
  for (let up = parentOf(el); up && up !== container && !isInTopLayer(el); up = parentOf(up)) clips.push(...shapeClips(up));
  if (container) return clips.length > 0 ? [...clips, ...contentClips(container)] : contentClips(container);
  const fixed = styleOf(el).position === 'fixed';
  // Some pages stop their scrolling by fixing the body where it stands.
  return fixed && el === document.body && isScrollLocked() ? clips : [...clips, windowClip(fixed)];
});

/** What clips the text and boxes in el, innermost first. @type {(el: Element) => Clip[]} */
export const contentClips = perLook((el) => [...overflowClip(el), ...boxClips(el)]);

/**
 * The clip that leaves too little of rect to see, wherever a person scrolls.
 * @param {Rect} rect
 * @param {Clip[]} clips
 * @param {number} leastHeight
 * @returns {Clip | undefined}
 */
export function cutter({ left, top, right, bottom }, clips, leastHeight) {
  const leastWidth = Math.min(2, right - left);
  /** Where scrolling can bring a stretch, within an opening. @type {(start: number, end: number, opening: Opening) => number[]} */
  const through = (start, end, { from, to, back, on }) => [Math.max(from, start - on), Math.min(to, end + back)];
  return clips.find(({ x, y }) => {
    [left, right] = through(left, right, x);
    [top, bottom] = through(top, bottom, y);
    return right - left < leastWidth - 0.01 || bottom - top < leastHeight - 0.01;
  });
}

/** Whether a part of rect is beyond what a person can scroll to. @param {Rect} rect @param {Clip[]} clips */
export const isPartlyCut = (rect, clips) =>
  !!cutter({ ...edgesOf(rect), left: rect.right - 2, top: rect.bottom - 2 }, clips, 2) || !!cutter({ ...edgesOf(rect), right: rect.left + 2, bottom: rect.top + 2 }, clips, 2);

/** @param {Rect} rect @returns {Rect} */
const edgesOf = ({ left, top, right, bottom }) => ({ left, top, right, bottom });

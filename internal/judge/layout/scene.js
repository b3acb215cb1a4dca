// The scene: every rendered box and line of text, measured once in the top viewport's coordinates.

import { hasDrawnScrollbar } from '../../browser/locate/scrollbars.js';
import { childrenOf, documentIn, heightOf, holdsFixed, isRTL, linesOf, originOf, rect, scrollerOf, shift, styleOf, viewportOwner, widthOf } from './dom.js';
/** @import { Rect } from './dom.js' */

/**
 * @typedef {object} Box
 * @property {Element} el
 * @property {CSSStyleDeclaration} style
 * @property {?Box} parent
 * @property {Rect} rect
 * @property {Clip} clip what clips the box
 * @property {Clip} inner what clips its content
 * @property {string} position
 * @property {Box} block the nearest box that is not inline, which may be itself
 * @property {?Box} layer the nearest fixed or sticky box, which may be itself
 * @property {number} opacity with that of its ancestors
 * @property {boolean} shown
 * @property {boolean} inert
 * @property {boolean} ariaHidden
 * @property {boolean} unsteady rotated, in motion or stale, so that its rectangle says little
 * @property {number} index its descendants are the boxes after this index, up to `last`
 * @property {number} last
 */
/**
 * @typedef {object} Clip
 * @property {?Box} box null for a viewport
 * @property {Rect} rect
 * @property {'open'|'cut'|'scroll'} x
 * @property {'open'|'cut'|'scroll'} y
 * @property {Element} [scroller]
 * @property {?Clip} next the one around it
 */
/** @typedef {{node: Text, box: Box, lines: Rect[]}} Run a text node, with the inked part of each line */
/**
 * @typedef {object} Scene
 * @property {Box[]} boxes in document order
 * @property {Run[]} runs
 * @property {(r: Rect) => Rect} mark from the top viewport's coordinates to the top document's
 * @property {import('./figures.js').Item[]} [figures]
 * @property {import('./figures.js').Item[]} [lines]
 */

export const meet = (a, b) => rect(Math.max(a.left, b.left), Math.max(a.top, b.top), Math.min(a.right, b.right), Math.min(a.bottom, b.bottom));
export const join = (a, b) => rect(Math.min(a.left, b.left), Math.min(a.top, b.top), Math.max(a.right, b.right), Math.max(a.bottom, b.bottom));
export const areaOf = (r) => Math.max(0, widthOf(r)) * Math.max(0, heightOf(r));
export const centreOf = (r) => ({ x: (r.left + r.right) / 2, y: (r.top + r.bottom) / 2 });
export const encloses = (a, b) => a.left <= b.left + 2 && a.top <= b.top + 2 && a.right >= b.right - 2 && a.bottom >= b.bottom - 2;
export const holds = (outer, inner) => outer.index <= inner.index && inner.index <= outer.last;
export const floats = (box) => box.position === 'absolute' || box.position === 'fixed';

export function alphaOf(color) {
  const alpha = /^rgba\(.*, ([\d.]+)\)$|\/ ([\d.]+)\)$/.exec(color);
  return alpha ? Number(alpha[1] ?? alpha[2]) : 1;
}

/** @param {Element[]} stale elements that have not followed a resize, whose rectangles say little */
export function buildScene(stale) {
  const scene = { stale, boxes: [], runs: [], byElement: new Map(), moved: new Map(), undo: [], x: scrollX, y: scrollY };
  scene.mark = (r) => shift(r, scene.x, scene.y);
  scene.restore = () => {
    for (const step of scene.undo.splice(0)) step();
    for (const [el, at] of scene.moved) el.scrollTo({ ...at, behavior: 'instant' });
    scene.moved.clear();
  };
  if (document.documentElement) addDocument(scene, document, null);
  return scene;
}

function addDocument(scene, doc, host) {
  const root = scrollerOf(doc), origin = originOf(doc), owner = viewportOwner(doc), next = host?.clip ?? null;
  const view = shift(rect(0, 0, Math.max(root.clientWidth, host ? 0 : visualViewport.width), root.clientHeight), origin.x, origin.y);
  const locked = /hidden|clip/.test(styleOf(owner).overflowX);
  const width = locked ? root.clientWidth : root.scrollWidth, start = view.left - root.scrollLeft + (isRTL(doc) ? root.clientWidth - width : 0);
  const viewport = { box: null, rect: view, x: locked ? 'open' : 'scroll', y: 'scroll', scroller: root, next };
  // Nobody can scroll to what lies before the start of a document.
  const page = { box: null, rect: rect(start, view.top - root.scrollTop, start + width, Infinity), x: 'cut', y: 'cut', next: viewport };
  const moving = new Set([...scene.stale, ...doc.getAnimations().filter(isMotion).map((a) => a.effect.target)]);
  const fixed = { box: null, rect: view, x: 'cut', y: 'cut', next };
  addBox(scene, { origin, owner, moving }, doc.documentElement, host, { flow: page, absolute: page, fixed });
}

const isMotion = (a) => a.playState === 'running' && !a.effect.pseudoElement &&
  a.effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => /^(transform|translate|left|right|top|margin|height|width|max)/.test(name)));

function addBox(scene, frame, el, parent, clips) {
  const style = styleOf(el), display = style.display;
  if (display === 'none') return;
  const boxless = display === 'contents', position = boxless ? 'static' : style.position, transform = style.transform;
  const topLayer = position !== 'static' && position !== 'relative' && el.matches(':modal, [popover]');
  if (topLayer) clips = frame.clips;
  frame.clips ??= clips;
  const box = {
    el, style, parent, position, index: scene.boxes.length, last: 0,
    rect: shift(el.getBoundingClientRect(), frame.origin.x, frame.origin.y),
    clip: clips[position] ?? clips.flow,
    opacity: (topLayer ? 1 : parent?.opacity ?? 1) * style.opacity,
    unsteady: parent?.unsteady || frame.moving.has(el) || isTurned(transform) || style.rotate !== 'none',
    inert: parent?.inert || el.hasAttribute('inert'),
    ariaHidden: parent?.ariaHidden || el.getAttribute('aria-hidden') === 'true',
  };
  if (position === 'absolute' && /^rect\((?:[01]px,? ?){4}\)$/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath)) box.opacity = 0;
  box.shown = box.opacity > 0.05 && style.visibility === 'visible';
  box.block = parent && (boxless || display === 'inline') ? parent.block : box;
  box.layer = position === 'fixed' || position === 'sticky' ? box : parent?.layer ?? null;
  box.inner = boxless || display === 'inline' || el === frame.owner || el === el.ownerDocument.documentElement ? box.clip : innerClip(box);
  scene.boxes.push(box);
  scene.byElement.set(el, box);

  if (el.firstChild || el.shadowRoot || el.localName === 'slot') {
    const traps = !boxless && holdsFixed(style);
    const inner = { flow: box.inner, absolute: traps || position !== 'static' ? box.inner : clips.absolute, fixed: traps ? box.inner : clips.fixed };
    for (const child of style.contentVisibility === 'hidden' ? [] : childrenOf(el)) {
      if (child.nodeType === Node.ELEMENT_NODE) addBox(scene, frame, child, box, inner);
      else if (child.nodeType === Node.TEXT_NODE && box.shown) addRun(scene, frame, child, box);
    }
  }
  // A scaled frame's coordinates would need scaling too; such frames are previews.
  if (box.shown && documentIn(el) && Math.abs(widthOf(box.rect) - el.offsetWidth) < 2) addDocument(scene, documentIn(el), box);
  box.last = scene.boxes.length - 1;
}

function isTurned(transform) {
  if (transform === 'none') return false;
  const m = new DOMMatrix(transform);
  return Math.abs(m.m12) > 0.01 || Math.abs(m.m21) > 0.01 || Math.abs(m.m13) > 0.01 || m.m11 <= 0 || m.m22 <= 0;
}

function innerClip(box) {
  const { el, style, rect: r } = box, painted = /paint|strict|content/.test(style.contain);
  if (style.overflow === 'visible' && !painted || /^table-(row|.*group)$/.test(style.display)) return box.clip;
  const mode = (overflow, more) => (more && (/auto|scroll/.test(overflow) || overflow === 'hidden' && hasDrawnScrollbar(el)) ? 'scroll' : overflow !== 'visible' || painted ? 'cut' : 'open');
  const scale = el.offsetWidth && Math.abs(widthOf(r) - el.offsetWidth) > 1 ? widthOf(r) / el.offsetWidth : 1;
  const left = r.left + el.clientLeft * scale, top = r.top + el.clientTop * scale;
  const clip = {
    box, rect: rect(left, top, left + el.clientWidth * scale, top + el.clientHeight * scale), next: box.clip,
    x: mode(style.overflowX, el.scrollWidth > el.clientWidth && el.clientWidth > 2),
    y: mode(style.overflowY, el.scrollHeight > el.clientHeight && el.clientHeight > 2),
  };
  if (clip.x === 'scroll' || clip.y === 'scroll') clip.scroller = el;
  return clip;
}

/** Adds words that are meant to be read: not symbols, icon glyphs or watermarks. */
function addRun(scene, frame, node, box) {
  if (box.unsteady || !/[\p{L}\p{N}]/u.test(node.data)) return;
  const style = box.style, size = parseFloat(style.fontSize), fill = alphaOf(style.webkitTextFillColor);
  const strength = box.opacity * (fill === 0 && style.backgroundClip === 'text' ? 1 : fill);
  if (size < 5 || strength < 0.25 || style.writingMode !== 'horizontal-tb' || /icon|symbols/i.test(style.fontFamily.split(',')[0])) return;
  const descends = style.textTransform !== 'uppercase' && /[gjpqy]/.test(node.data);
  const lines = linesOf(node).map((r) => {
    const em = Math.min(size, r.height / 1.1), baseline = r.top + r.height * 0.8;
    return shift(rect(r.left, baseline - em * 0.72, r.right, baseline + (descends ? em * 0.18 : 0)), frame.origin.x, frame.origin.y);
  });
  if (lines.length) scene.runs.push({ node, box, lines });
}

/** The part of a rectangle that scrolling can bring into view, or, with `now`, that no inner scroller hides now. */
export function reachable(r, clip, now = false) {
  let x = true, y = true;
  for (let c = clip; c; c = c.next) {
    if (areaOf(c.rect) <= 4 && c.x !== 'open' && c.y !== 'open') return rect(0, 0, 0, 0);
    const bounds = now && c.next ? 'scroll' : 'cut';
    if (x && (c.x === 'cut' || c.x === bounds)) r = meet(r, rect(c.rect.left, -Infinity, c.rect.right, Infinity));
    if (y && (c.y === 'cut' || c.y === bounds)) r = meet(r, rect(-Infinity, c.rect.top, Infinity, c.rect.bottom));
    x &&= now || c.x !== 'scroll';
    y &&= now || c.y !== 'scroll';
  }
  return r;
}

export function scrollerAround(clip) {
  while (clip && !clip.scroller) clip = clip.next;
  return clip;
}

/** A spatial index of items that have a `rect`. */
export class Grid {
  #cells = new Map();
  #large = [];

  add(item) {
    const keys = Grid.#keys(item.rect);
    if (!keys) this.#large.push(item);
    for (const key of keys ?? []) this.#cells.get(key)?.push(item) ?? this.#cells.set(key, [item]);
  }

  /** The items that intersect r. */
  near(r) {
    const found = new Set();
    for (const cell of [this.#large, ...(Grid.#keys(r)?.map((key) => this.#cells.get(key) ?? []) ?? this.#cells.values())]) {
      for (const item of cell) {
        const o = item.rect;
        if (o.left < r.right && o.right > r.left && o.top < r.bottom && o.bottom > r.top) found.add(item);
      }
    }
    return found;
  }

  static #keys(r) {
    if (!((widthOf(r) / 256 + 1) * (heightOf(r) / 64 + 1) <= 400)) return null;
    const keys = [];
    for (let y = Math.floor(r.top / 64); y <= r.bottom / 64; y++) {
      for (let x = Math.floor(r.left / 256); x <= r.right / 256; x++) keys.push(y * 4096 + x);
    }
    return keys;
  }
}

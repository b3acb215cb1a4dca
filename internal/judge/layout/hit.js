// Hit tests that can reach any point of the scene, by scrolling as a person could.

import { documentIn, heightOf, originOf, parentOf, pathOf, REPLACED, scrollerOf, shift, widthOf } from './dom.js';
import { branchOf } from './intent.js';
import { centreOf, encloses, reachable } from './scene.js';
/** @import { Fault, Rect } from './dom.js' */
/** @import { Box, Clip } from './scene.js' */

function scrollBy(scene, el, left, top) {
  if (!scene.moved.has(el)) scene.moved.set(el, { left: el.scrollLeft, top: el.scrollTop });
  el.scrollBy({ left, top, behavior: 'instant' });
}

/** How far a clip's content has moved since the scene was measured. */
function drift(scene, clip) {
  const by = { x: 0, y: 0 };
  for (let c = clip; c; c = c.next) {
    const was = scene.moved.get(c.scroller);
    if (!was) continue;
    by.x += was.left - c.scroller.scrollLeft;
    by.y += was.top - c.scroller.scrollTop;
  }
  return by;
}

/** Where a point of the scene that belongs to a box is now. */
export function locate(scene, box, clip, point) {
  let by = drift(scene, clip);
  if (box.layer?.position === 'sticky') {
    const now = box.layer.el.getBoundingClientRect(), origin = originOf(box.layer.el.ownerDocument), usual = drift(scene, box.layer.clip);
    by = { x: by.x - usual.x + now.left + origin.x - box.layer.rect.left, y: by.y - usual.y + now.top + origin.y - box.layer.rect.top };
  }
  return { x: point.x + by.x, y: point.y + by.y };
}

/** Scrolls as a person could, to put a point at the given fraction of each scroller, and says where it then is. */
export function reveal(scene, box, clip, point, fraction) {
  for (let c = clip; c; c = c.next) {
    if (!c.scroller) continue;
    const at = locate(scene, box, clip, point), by = drift(scene, c.next);
    const dx = at.x - (c.rect.left + by.x + widthOf(c.rect) * fraction), dy = at.y - (c.rect.top + by.y + heightOf(c.rect) * fraction);
    scrollBy(scene, c.scroller, c.x === 'scroll' ? dx : 0, c.y === 'scroll' ? dy : 0);
  }
  return locate(scene, box, clip, point);
}

/** Each yields after scrolling to another position from which a fixed or sticky box might not be in the way. */
export function* otherViews(scene, box, clip, point) {
  for (const fraction of [0.9, 0.1]) yield reveal(scene, box, clip, point, fraction);
  for (const far of box.layer ? [1e7, -1e7] : []) {
    scrollBy(scene, scrollerOf(box.el.ownerDocument), 0, far);
    yield locate(scene, box, clip, point);
  }
}

/** The boxes at a point of the top viewport, topmost first, through shadow roots and frames. */
export function stackAt(scene, point, root = document) {
  const origin = originOf(root.ownerDocument ?? root), stack = [];
  for (const el of root.elementsFromPoint(point.x - origin.x, point.y - origin.y)) {
    if (el.getRootNode() !== root) continue;
    const inner = el.shadowRoot ?? documentIn(el), box = scene.byElement.get(el);
    if (inner) stack.push(...stackAt(scene, point, inner));
    if (box) stack.push(box);
  }
  return stack;
}

/**
 * The stack at a point where runs have ink. Browsers leave out an element whose text reaches the point from outside
 * its box, so such an element is put in where the painting order places it.
 */
export function stackWith(scene, point, ...runs) {
  const stack = stackAt(scene, point);
  for (const run of stack.length ? runs : []) {
    const { box } = run, spills = run.lines.some((line) => !encloses(box.block.rect, line));
    if (depthOf(stack, run) >= 0 || !spills || !box.block.el.checkVisibility({ contentVisibilityAuto: true })) continue;
    const under = topAt(scene, point) === box ? 0 : stack.findIndex((other) => !paintsOver(other, box));
    stack.splice(under < 0 ? stack.length : under, 0, box);
  }
  return stack;
}

/** Whether a box's background is painted after the text of another. That of a plain block never is. */
function paintsOver(other, box) {
  const branch = branchOf(other, box);
  const level = (boxes) => {
    const placed = boxes.filter((b) => b.position !== 'static' || b.style.transform !== 'none');
    return placed.length ? Number(placed.findLast((b) => b.style.zIndex !== 'auto')?.style.zIndex ?? 0) : -0.5;
  };
  const theirs = level(branch), ours = level(branchOf(box, other));
  if (!branch.length || theirs !== ours) return branch.length > 0 && theirs > ours;
  const whole = (b) => REPLACED.test(b.el.localName) || b.style.display.startsWith('inline') || /flex|grid/.test(b.parent?.style.display);
  return other.index > box.index && (theirs !== -0.5 || branch.some(whole));
}

/** Where a run's element is in a stack. Text in a slot is hit as an element around the slot. */
export function depthOf(stack, { box }) {
  let hit = box;
  while (hit.parent && hit.style.display === 'contents' && !stack.includes(hit)) hit = hit.parent;
  return stack.indexOf(hit);
}

/** The box that a click at a point of the top viewport lands on. */
export function topAt(scene, point) {
  let el = null;
  for (let root = document; root;) {
    const origin = originOf(root.ownerDocument ?? root), hit = root.elementFromPoint(point.x - origin.x, point.y - origin.y);
    if (!hit || hit === el || (el && hit.getRootNode() !== root)) break;
    el = hit;
    root = el.shadowRoot ?? documentIn(el);
  }
  while (el && !scene.byElement.has(el)) el = parentOf(el);
  return scene.byElement.get(el);
}

/** Makes hit tests see boxes that ignore the pointer, until the scene is restored. The DOM does not change. */
export function hitEverything(scene) {
  if (scene.undo.length) return;
  scene.undo.push(() => {});
  const roots = new Set(scene.boxes.filter((box) => box.style.pointerEvents === 'none').map((box) => box.el.getRootNode()));
  for (const root of roots) {
    const sheet = new (root.ownerDocument ?? root).defaultView.CSSStyleSheet();
    sheet.replaceSync('@layer { * { pointer-events: auto !important } }');
    root.adoptedStyleSheets.push(sheet);
    scene.undo.push(() => root.adoptedStyleSheets.pop());
  }
}

/**
 * Adds the scroll positions at which a screenshot shows a fault, when the present ones will not do: an inner
 * scroller hides it, or it takes a fixed or sticky box to make it.
 * @param {ReturnType<typeof import("./scene.js").buildScene>} scene
 * @param {Partial<Fault> & {spot?: {box: Box, clip: Clip, rect: Rect, cover?: Box}}} fault
 * @returns {Partial<Fault>}
 */
export function framed(scene, { spot, ...fault }) {
  if (!spot) return fault;
  const { box, clip, rect: r, cover = box } = spot, point = centreOf(r);
  if (cover.layer === box.layer && encloses(reachable(r, clip, true), r)) return fault;
  const at = reveal(scene, box, clip, point, 0.5);
  const view = [...scene.moved.keys()].map((el) => ({ path: pathOf(el), left: el.scrollLeft, top: el.scrollTop }));
  const moved = (mark) => mark && shift(mark, at.x - point.x + scrollX - scene.x, at.y - point.y + scrollY - scene.y);
  const marks = fault.marks.map(moved), proof = fault.proof && { ...fault.proof, area: moved(fault.proof.area), edge: moved(fault.proof.edge) };
  scene.restore();
  return { ...fault, view, marks, proof };
}

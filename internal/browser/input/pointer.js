// Finds a point at which the pointer reaches an element.

import { captions } from '../locate/captions.js';
import { boxClips } from '../locate/clipping.js';
import { isCombobox, outlineOf } from '../locate/combobox.js';
import { sketch } from '../locate/describe.js';
import { hold, labelledControl } from '../locate/look.js';
import { boxOf, forget, styleOf } from '../locate/memo.js';
import { labelElements } from '../locate/names.js';
import { isOutlined } from '../locate/paint.js';
import { resolve } from '../locate/resolve.js';
import { isField } from '../locate/roles.js';
import { shift } from '../locate/scrolling.js';
import { concealment, readersOnly } from '../locate/seen.js';
import { checkedOf } from '../locate/states.js';
import { closest, elementAt, encloses, parentOf } from '../locate/tree.js';
import { isVisible } from '../locate/visibility.js';
import { native, nextFrame } from '../script/native.js';
import { isCalm } from '../settle/calm.js';
import { mutations } from '../settle/mutations.js';
/** @import { Query } from '../locate/look.js' */
/** @import { Readiness } from './actionability.js' */

/** Ways to scroll, tried in turn to get out from under what covers an element. @type {ScrollLogicalPosition[]} */
const alignments = ['center', 'end', 'start'];

/** @param {Element} el @param {number} attempt @param {Query} query @returns {Promise<Readiness>} */
export async function readyPointer(el, attempt, query) {
  const surfaces = [el, ...(checkedOf(el) === null ? [] : [...drawnToggle(el), ...labelElements(el), captions.get(el) ?? []].flat()), ...drawnField(el), ...clickedHost(el)].filter(isVisible);
  if (surfaces.length === 0) return { obstacle: 'is hidden' };
  const ready = aim(el, surfaces);
  // Animations inside shadow roots are not among the document's.
  if (ready.point && isCalm() && el.getRootNode() === document && !closest(el, (up) => !!up.assignedSlot)) return take(ready);
  if (!ready.point) {
    const block = alignments[attempt % alignments.length];
    surfaces[0].scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    forget();
    if (!aim(el, surfaces).point) makeRoom(surfaces[0]);
  }
  const seen = mutations;
  if (!(await isStill(surfaces[0]))) return { obstacle: el.isConnected ? 'keeps moving' : 'keeps being replaced' };
  forget();
  if (mutations !== seen) {
    const { elements } = resolve(query.target, query.search);
    if (elements.length !== 1 || (elements[0] !== el && labelledControl(elements[0]) !== el)) return { obstacle: 'keeps being replaced' };
  }
  return take(aim(el, surfaces));
}

/** The box that a page draws round a combobox's input, or round an input that it keeps out of sight for the keyboard. @param {Element} el @returns {Element[]} */
function drawnField(el) {
  if (isCombobox(el) && outlineOf(el) !== el) return [outlineOf(el)];
  const box = el.matches('input[aria-haspopup]') && styleOf(el).pointerEvents === 'none' ? parentOf(parentOf(el) ?? el) : null;
  return box && isOutlined(box) && styleOf(box).cursor === 'pointer' ? [box] : [];
}

/** The switch that a page draws round or beside a checkbox of no size, apart from its label. @param {Element} el @returns {Element[]} */
function drawnToggle(el) {
  const box = isVisible(el) ? null : parentOf(el);
  if (!box || box.closest('label') || box.querySelectorAll('input, label, button, a').length !== 1 || styleOf(parentOf(box) ?? box).cursor === 'pointer') return [];
  const invites = (/** @type {Element} */ part) => isVisible(part) && styleOf(part).cursor === 'pointer' && !part.textContent.trim();
  return [box, ...box.children].filter(invites).slice(0, 1);
}

/** The component that takes the clicks of the control which it draws. @param {Element} el @returns {Element[]} */
function clickedHost(el) {
  const host = el.parentNode instanceof ShadowRoot && styleOf(el).pointerEvents === 'none' ? el.parentNode.host : null;
  return host && styleOf(host).cursor === 'pointer' ? [host] : [];
}

/** Brings el out from under sticky bars, or shows it as a skip link is shown, by the focus. @param {Element} el */
function makeRoom(el) {
  if (el instanceof HTMLElement && el.matches('a[href], button') && [readersOnly, 'outside the page'].includes(concealment(el) ?? '')) {
    el.focus({ preventScroll: true });
    return;
  }
  const { left, right, top, bottom } = boxOf(el);
  const room = widestRoom(el, (Math.max(left, 0) + Math.min(right, innerWidth)) / 2);
  if (room) shift(el, (room.top + room.bottom - top - bottom) / 2);
}

/** Whether hit is a part of a bar that stays where it is while el scrolls. @param {Element | null} hit @param {Element} el */
const isBarOver = (hit, el) => !!closest(hit, (up) => /fixed|sticky/.test(styleOf(up).position) && !encloses(up, el));

/**
 * The tallest stretch of a line down the window in which el can show with no bar over it.
 * @param {Element} el
 * @param {number} x
 * @returns {{top: number, bottom: number} | null}
 */
function widestRoom(el, x) {
  const openings = boxClips(el).map((clip) => clip.y).filter(({ back, on }) => back + on > 0);
  const [from, to] = [Math.max(0, ...openings.map((y) => y.from)), Math.min(innerHeight, ...openings.map((y) => y.to))];
  let [widest, top] = [{ top: 0, bottom: 0 }, from];
  for (let y = from; y < to; y += 6) {
    if (isBarOver(elementAt(x, y), el)) top = y + 6;
    else if (y - top > widest.bottom - widest.top) widest = { top, bottom: y };
  }
  return widest.bottom > widest.top ? widest : null;
}

/** Holds what the pointer will hit. @param {Readiness & {surface?: Element}} aimed @returns {Readiness} */
function take({ surface, ...ready }) {
  if (surface) hold(surface);
  return ready;
}

/** Whether el has the same box in two frames running. @param {Element} el */
async function isStill(el) {
  const box = () => native.stringify(el.getBoundingClientRect());
  await nextFrame();
  const [first, time] = [box(), Number(document.timeline.currentTime)];
  const drawn = await nextFrame();
  // On a busy machine two frames can show the same instant of an animation.
  const advanced = drawn && Number(document.timeline.currentTime) - time > 5;
  return (advanced || document.hidden || (drawn && document.getAnimations().length === 0)) && el.isConnected && box() === first;
}

/**
 * Finds a point at which a click reaches el, itself or through a label.
 * @param {Element} el
 * @param {Element[]} surfaces el and its labels.
 * @returns {Readiness & {surface?: Element}}
 */
function aim(el, surfaces) {
  let cover = null;
  for (const surface of surfaces) {
    for (const point of surface !== el && isCombobox(el) ? barePointsOn(surface) : pointsOn(surface, surface !== el)) {
      const { x, y } = clearOfBars(surface, point);
      const hit = elementAt(x, y);
      // A link inside a label takes the click for itself.
      const taker = closest(hit, (up) => up === surface || (surface !== el && up !== el && up.matches('a[href], button, input')));
      if (taker === surface || (surface === el && hit && encloses(clickReceiver(el), hit))) {
        const box = surface.getBoundingClientRect();
        return { surface, point: { x, y }, offset: { x: x - box.x - surface.clientLeft, y: y - box.y - surface.clientTop } };
      }
      cover ??= hit;
    }
  }
  if (!cover) return { obstacle: 'is outside the window', unsure: true };
  if (styleOf(el).pointerEvents === 'none') return { obstacle: 'takes no pointer events' };
  return { obstacle: `is covered by ${sketch(cover)}`, unsure: true };
}

/** Moves a point on an element that is taller than the room between bars into that room. @param {Element} el @param {{x: number, y: number}} point */
function clearOfBars(el, point) {
  const { top, bottom, height } = boxOf(el);
  const room = height > innerHeight / 4 && isBarOver(elementAt(point.x, point.y), el) && widestRoom(el, point.x);
  return room && room.top < bottom && room.bottom > top ? { x: point.x, y: (Math.max(top, room.top) + Math.min(bottom, room.bottom)) / 2 } : point;
}

/** The button or link that el is a part of, else el. @param {Element} el */
export const clickReceiver = (el) => (isField(el) ? el : (closest(el, (up) => up.matches('button, a, [role=button], [role=link]')) ?? el));

/** The middle of what shows of el's first box; for a label, its ends too. @param {Element} el @param {boolean} ends */
function pointsOn(el, ends) {
  const range = document.createRange();
  range.selectNodeContents(el);
  for (const box of styleOf(el).display === 'contents' ? range.getClientRects() : el.getClientRects()) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (right <= left || bottom <= top || (right - left) * (bottom - top) < 1) continue;
    const xs = ends ? [(left + right) / 2, left + 4, right - 4] : [(left + right) / 2];
    return xs.map((x) => ({ x, y: (top + bottom) / 2 }));
  }
  return [];
}

/** Points on a combobox's outline that are clear of its tags and buttons, where a click could undo a choice. @param {Element} outline */
function barePointsOn(outline) {
  const { left, width, top, height } = boxOf(outline);
  const points = [0.5, 0.6, 0.7, 0.4, 0.3, 0.2, 0.1, 0.8].map((share) => ({ x: left + share * width, y: top + height / 2 }));
  const isTaken = (/** @type {Element} */ up) => up === outline || isOutlined(up) || up.matches('svg, button, [role=button]');
  return [...points, { x: left + 3, y: top + height / 2 }].filter(({ x, y }) => closest(elementAt(x, y), isTaken) === outline);
}

// Scrolls through lists that draw only the rows in view.

import { delay, native, nextFrame } from '../script/native.js';
import { boxOf, forget, styleOf } from './memo.js';
import { piecesOf, rawText } from './text.js';
import { closest, encloses, isText, parentOf } from './tree.js';

/** How many times its own height a box is scrolled through at most. */
const maxScreens = 1000;
/** How long rows may take to be drawn, and how long one call from Go works. */
const [patienceMS, sliceMS] = [2000, 400];

/** Whether el has more than it shows. One that hides its overflow may draw a scroll bar of its own. @param {Element} el */
export const scrolls = (el) => el.scrollHeight > el.clientHeight + 2 && el.clientHeight > 20 && (el === document.scrollingElement || /auto|scroll|hidden/.test(styleOf(el).overflowY));

/** @param {Element} scroller @returns {number} Where, in the window, its content begins. */
const originOf = (scroller) => (scroller === document.scrollingElement ? 0 : boxOf(scroller).top + scroller.clientTop) - scroller.scrollTop;

/** @param {Element[]} elements @returns {[number, number]} */
const extentOf = (elements) => elements.reduce(([top, bottom], el) => [Math.min(top, boxOf(el).top), Math.max(bottom, boxOf(el).bottom)], [Infinity, -Infinity]);

/** The elements that draw el's text. @param {Element} el */
const textBoxes = (el) => piecesOf(el).flatMap(({ node }) => closest(isText(node) ? parentOf(node) : node, (up) => boxOf(up).height > 0) ?? []);

/**
 * @typedef {object} Track The stretch of a box's content that is kept for rows.
 * @property {Element} scroller
 * @property {() => [number, number]} span From the top of that content.
 */

/**
 * Finds the room that is kept for rows which are not drawn.
 * @param {Element[]} rows Those that are.
 * @param {Element[]} [others] The rest of the same table, such as its header.
 * @returns {Track | null}
 */
export function trackOf(rows, others = []) {
  const scroller = rows.length > 0 ? closest(parentOf(rows[0]), scrolls) : null;
  if (!scroller) return null;
  const own = [...rows, ...others.filter((el) => closest(el, (up) => up === scroller))];
  const ownPieces = own.reduce((sum, el) => sum + piecesOf(el).length, 0);
  const shared = closest(rows[0], (up) => rows.every((row) => closest(row, (other) => other === up))) ?? scroller;
  const sizer = closest(shared, (up) => up === scroller || !!parentOf(up)?.matches('body') || piecesOf(parentOf(up) ?? up).length > Math.max(ownPieces, piecesOf(shared).length)) ?? scroller;
  /** @returns {[number, number]} */
  const span = () => (closest(scroller, (up) => up === sizer) ? [0, scroller.scrollHeight] : [boxOf(sizer).top - originOf(scroller), boxOf(sizer).bottom - originOf(scroller)]);
  const [[from, to], [top, bottom]] = [span(), extentOf(own)];
  const least = boxOf(rows[0]).height * (scroller === document.scrollingElement ? 3 : 0.9);
  const blank = Math.max(top - originOf(scroller) - from, to - (bottom - originOf(scroller)));
  return to - from > scroller.clientHeight && blank > least ? { scroller, span } : null;
}

/** Whether a box can be scrolled well past its first or last text. @param {Element} el @param {number} [least] How far. */
export function keepsRoom(el, least = el === document.scrollingElement ? el.clientHeight : 50) {
  if (!scrolls(el) || piecesOf(el).length === 0) return false;
  const [top, bottom] = extentOf(textBoxes(el));
  return el.scrollHeight - (bottom - top) > least;
}

/** Scrolls, and lets the page hear of it and draw. @param {Element} scroller @param {ScrollToOptions} place */
export async function scrollAndDraw(scroller, place) {
  scroller.scrollTo({ ...place, behavior: 'instant' });
  await nextFrame();
  await delay(0);
  forget();
}

/** Looks in each frame until test passes. @param {() => boolean} test @param {number} ms */
async function until(test, ms) {
  // On a busy machine the time may pass with hardly a frame drawn.
  for (let end = native.now() + ms, frames = 0; !test(); forget(), frames++) {
    if (native.now() > end + (frames < ms / 50 ? ms : 0)) return false;
    await nextFrame();
  }
  return true;
}

/**
 * Gives each row once, from the top, while it is drawn. It leaves the box scrolled.
 * @param {Track} track
 * @param {() => Element[]} drawn The rows of the moment.
 * @returns {AsyncGenerator<Element[], boolean>} At the end, whether that was all of them.
 */
export async function* rowsAlong({ scroller, span }, drawn) {
  let reached = span()[0];
  const topOf = (/** @type {Element} */ row) => boxOf(row).top - originOf(scroller);
  // A row that has the focus may stay drawn far from the others.
  const next = () => {
    let edge = reached;
    const fresh = drawn().filter((row) => topOf(row) + boxOf(row).height / 2 > reached).sort((a, b) => topOf(a) - topOf(b));
    return fresh.filter((row) => topOf(row) < edge + (edge === reached ? scroller.clientHeight / 2 : boxOf(row).height / 2) && (edge = topOf(row) + boxOf(row).height));
  };
  // A list that guesses at its rows' places moves them as it scrolls, so each screen goes on from the last row read.
  const keyOf = (/** @type {Element} */ row) => row.ariaRowIndex ?? row.ariaPosInSet ?? rawText(row);
  /** @type {string | null} */
  let last = null;
  const rejoin = () => {
    const ends = drawn().filter((row) => keyOf(row) === last).map((row) => topOf(row) + boxOf(row).height);
    reached = ends.sort((a, b) => Math.abs(a - reached) - Math.abs(b - reached))[0] ?? reached;
    return last === null || ends.length > 0;
  };
  while (reached < maxScreens * scroller.clientHeight) {
    const isNearEnd = () => span()[1] - reached < scroller.clientHeight / 2;
    await scrollAndDraw(scroller, { top: reached - scroller.clientHeight / 4 });
    if (!(await until(() => rejoin() && next().length > 0, isNearEnd() ? 100 : patienceMS))) return rejoin() && isNearEnd();
    const rows = next();
    reached = topOf(rows[rows.length - 1]) + boxOf(rows[rows.length - 1]).height;
    last = keyOf(rows[rows.length - 1]);
    yield rows;
    if (span()[1] - reached < 2) return true;
  }
  return false;
}

/**
 * Scrolls each box from its top until find has an element, and then to that. A box in which it never has is scrolled back.
 * @param {Element[]} scrollers
 * @param {() => Element | undefined} find
 * @returns {AsyncGenerator<void, void>}
 */
export async function* seekIn(scrollers, find) {
  for (const scroller of scrollers) {
    const start = scroller.scrollTop;
    for (let top = 0; top < Math.min(scroller.scrollHeight, maxScreens * scroller.clientHeight); top += 0.8 * scroller.clientHeight) {
      await scrollAndDraw(scroller, { top });
      const isInView = (/** @type {Element} */ el) => Math.abs(boxOf(el).top - originOf(scroller) - scroller.scrollTop - scroller.clientHeight * 0.6) < scroller.clientHeight * 0.35;
      const isDrawn = await until(() => !!find() || textBoxes(scroller).some(isInView), top + scroller.clientHeight < scroller.scrollHeight ? patienceMS : 100);
      const found = find();
      if (found) return await keepDrawn(found, scroller);
      if (!isDrawn && top > 0) break;
      yield;
    }
    await scrollAndDraw(scroller, { top: start });
  }
}

/** Scrolls to a row that is drawn ahead of the view, which a list may drop once the scrolling rests. @param {Element} el @param {Element} scroller */
async function keepDrawn(el, scroller) {
  const top = boxOf(el).top - originOf(scroller);
  if (encloses(scroller, el) && top + boxOf(el).height > scroller.scrollTop + scroller.clientHeight) await scrollAndDraw(scroller, { top: top - scroller.clientHeight / 2 });
}

/** Works at a long job for a short while, so that no call nears its deadline. @param {AsyncGenerator<void, void>} job @returns {Promise<boolean>} Whether there is more. */
export async function advance(job) {
  for (const end = native.now() + sliceMS; native.now() < end; ) if ((await job.next()).done) return false;
  return true;
}

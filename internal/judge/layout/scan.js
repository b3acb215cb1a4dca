// The entry point of Inspect and of each width of a sweep.

import { findClipped } from './clipped.js';
import { findCollisions } from './collision.js';
import { findCovered, findSmallTargets } from './controls.js';
import { findCropped } from './cropped.js';
import { elementAt, pageArea } from './dom.js';
import { framed } from './hit.js';
import { findOverflow } from './overflow.js';
import { findOverlap } from './overlap.js';
import { findProtrusions } from './protrusion.js';
import { buildScene } from './scene.js';
/** @import { Candidate, Scroll } from './dom.js' */

const nextFrame = () => window.__verifyflow?.nextFrame?.() ?? new Promise((resolve) => requestAnimationFrame(() => resolve(true)));

/**
 * Lets resize handlers, fonts and short animations end. The bound counts frames, as the page's timers may be faked.
 * @param {boolean} resized whether to end transitions at once, which a sweep cannot afford to wait for
 */
export async function settle(resized) {
  for (let frames = 0; frames < (resized ? 10 : 45); frames++) {
    await nextFrame();
    let busy = document.fonts.status === 'loading';
    for (const animation of document.getAnimations()) {
      if (animation.playState !== 'running' || animation.timeline !== document.timeline) continue;
      if (resized && animation instanceof CSSTransition) animation.finish();
      else busy ||= Number(animation.effect.getComputedTiming().endTime) - Number(animation.currentTime) < 750;
    }
    if (!busy) return;
  }
}

/** Waits for a script that lays the page out some time after a resize: 20 frames with no change to the DOM, or 60 in all. */
async function awaitScripts() {
  let quiet = 0;
  const observer = new MutationObserver(() => { quiet = 0; });
  observer.observe(document, { subtree: true, attributes: true, childList: true });
  for (let frames = 0; frames < 60 && quiet < 20; frames++, quiet++) await nextFrame();
  observer.disconnect();
}

const FINDERS = {
  clipped: [findClipped], overlap: [findOverlap, findCollisions], protrusion: [findProtrusions], covered: [findCovered], tap_target: [findSmallTargets],
};

/**
 * @param {object} arg
 * @param {string[]} arg.kinds
 * @param {number} arg.tolerance
 * @param {number} arg.width
 * @param {number} arg.limit
 * @param {boolean} arg.resized
 * @param {boolean} arg.patient
 * @param {?number[]} arg.containerWidths
 * @param {?string[]} arg.charts
 */
export async function scanPage(arg) {
  if (arg.patient) await awaitScripts();
  await settle(arg.resized);
  // Nothing below yields, so the page never runs, paints or observes while it is scrolled for a hit test.
  const result = { faults: [], omitted: {}, crowded: false, area: pageArea(), regime: '' };
  let scene;
  for (const kind of new Set(arg.kinds)) {
    /** @type {Candidate[]} */
    const candidates = [];
    if (kind === 'overflow') candidates.push(...findOverflow(arg).map((fault) => ({ report: () => fault })));
    else scene ??= buildScene((arg.charts ?? []).map(elementAt));
    for (const find of kind === 'clipped' && arg.resized ? [findClipped, findCropped] : FINDERS[kind] ?? []) {
      try {
        candidates.push(...find(scene));
      } finally {
        scene.restore();
      }
    }
    const certain = candidates.filter((c) => !c.doubtful), doubtful = arg.resized ? candidates.filter((c) => c.doubtful) : [];
    result.omitted[kind] = Math.max(0, certain.length - arg.limit);
    result.crowded ||= doubtful.length > arg.limit;
    for (const candidate of [...certain.slice(0, arg.limit), ...doubtful.slice(0, arg.limit)]) {
      result.faults.push({ kind, doubtful: candidate.doubtful, ...framed(scene, candidate.report()) });
    }
  }
  if (arg.containerWidths?.length) {
    const containers = scene.boxes.filter((box) => /size/.test(box.style.containerType ?? '')).slice(0, 20);
    result.regime = containers.map(({ el, style }) => {
      const width = el.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
      return arg.containerWidths.reduce((sum, limit) => sum + Math.sign(width - limit), 0);
    }).join();
  }
  return result;
}

/**
 * Scrolls for a screenshot.
 * @param {Scroll[]} view
 * @returns {Scroll[]} the positions that undo it
 */
export function showView(view) {
  return view.flatMap(({ path, left, top }) => {
    const el = elementAt(path);
    if (!el) return [];
    const before = { path, left: el.scrollLeft, top: el.scrollTop };
    el.scrollTo({ left, top, behavior: 'instant' });
    return [before];
  });
}

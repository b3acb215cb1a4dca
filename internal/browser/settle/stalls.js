// Notices time in which the page could not run: a long task of its own, or a busy machine.

import { native } from '../script/native.js';

/**
 * @typedef {object} Wait One that such time is not counted against.
 * @property {() => boolean} isOn
 * @property {(lostMS: number, now: number) => void} prolong
 */

/** @type {Wait[]} */
export const waits = [];

const beatMS = 50;
/** When the next beat should come. @type {number | null} */
let due = null;

/** Prolongs the waits by a stall that has just ended, or that the running script is. */
export function allowForStall() {
  const now = native.now();
  const lost = now - (due ?? now);
  if (lost <= beatMS) return;
  due = now;
  // A hidden page's timers are late on purpose.
  if (!document.hidden) for (const wait of waits) wait.prolong(lost, now);
}

/** Watches for as long as any wait is on. */
export function watchForStalls() {
  if (due !== null || !waits.some((wait) => wait.isOn())) return;
  due = native.now() + beatMS;
  native.setTimeout(() => {
    allowForStall();
    due = null;
    watchForStalls();
  }, beatMS);
}

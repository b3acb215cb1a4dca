// Tells which action the running script is working for.
//
// Each action, and the document's load, is a cause. A callback runs for the cause
// that scheduled it, so a clock or a poll stays with the cause that began it, and
// stops counting once that is old. What cannot be traced is put down to the latest.

import { native } from '../script/native.js';
import { allowForStall, waits, watchForStalls } from './stalls.js';

/** @typedef {{method: string, url: string}} Address Of a request. */

/**
 * @typedef {object} Cause
 * @property {boolean} load The document's load, and not an action in it.
 * @property {number} startedAt
 * @property {number} anchor When the input ended, or else the latest answer to it.
 * @property {number} delayedAnchor The anchor, put off by the long stalls since.
 * @property {Set<string>} seen What it has done before, to tell a poll or a clock from a chain.
 * @property {Address | null} repeated The last request that it sent again after a pause.
 * @property {number} answeredAt When its last request ended.
 * @property {number} wroteAt When its last write began.
 * @property {boolean} refused The server has refused a write of its.
 * @property {number} refusalsBefore How many the document had seen refused before that.
 * @property {Address | null} failing Its last write, if that was refused.
 * @property {Address & {at: number} | null} answer The last that it got, however late.
 * @property {boolean} unfinished That said that a job goes on.
 * @property {boolean} progressClaimed A step has seen words such as "Running", so the flow is about the time before that ends.
 * @property {number} pausedAt When a timer of its last fired that a person could have noticed.
 * @property {number} endedAt When its last work of any kind ended.
 * @property {string} endedKind The kind of that work.
 * @property {number} sentAt When it last sent something that a reply may follow.
 * @property {string} sentTo Names where that reply would come from.
 */

/**
 * @typedef {object} Limits As settle.limits.
 * @property {number} action Numbers the actions of a flow.
 * @property {number} horizonMS How soon after a cause's anchor its work must start, or be due.
 * @property {number} settleMS
 * @property {number} timeoutMS
 * @property {boolean} shared A project's step has the page, and may act in it unannounced.
 */

/** Go sends these with each call. @type {Limits} */
export const limits = { action: 0, horizonMS: 1250, settleMS: 500, timeoutMS: 5000, shared: false };

/** @param {boolean} load @returns {Cause} */
const newCause = (load) => ({
  load, startedAt: native.now(), anchor: native.now(), delayedAnchor: 0, seen: new Set(), repeated: null,
  answeredAt: 0, wroteAt: 0, refused: false, endedAt: 0, endedKind: '', sentAt: -Infinity, sentTo: '',
  refusalsBefore: 0, failing: null, answer: null, unfinished: false, progressClaimed: false, pausedAt: 0,
});

export let latest = newCause(true);

export function beginCause() {
  latest = newCause(false);
}

/** The cause of the callback that is running, if it is one of ours. @type {Cause | null} */
export let entered = null;
let hopsLeft = 0;
const resolved = Promise.resolve();
/** A page may replace it, as zone.js does. */
export const then = Promise.prototype.then;

function hop() {
  if (--hopsLeft > 0) then.call(resolved, hop);
  else entered = null;
}

/** Runs the rest of this task for a cause, as far as a few dozen promise reactions deep. @param {Cause} cause */
export function enter(cause) {
  entered = cause;
  if (hopsLeft <= 0) then.call(resolved, hop);
  hopsLeft = 40;
  if (cause !== latest) return;
  latestRanAt = native.now();
  watchForStalls();
}

/** When a callback last ran for the latest cause. */
export let latestRanAt = 0;

/** The causes of requests and ports, whose listeners are not wrapped. @type {WeakMap<EventTarget, Cause>} */
export const owners = new WeakMap();

/** The cause that the running script works for. */
export function currentCause() {
  if (entered) return entered;
  const event = window.event;
  // A slow handler, or a slow load, leaves the whole horizon to what follows it.
  if (latest.load ? document.readyState !== 'complete' || event?.type === 'load' && event.target === document : isInput(event)) latest.anchor = native.now();
  return (event?.target && owners.get(event.target)) || latest;
}

/** @param {Event | undefined} event */
const isInput = (event) => event instanceof UIEvent && event.isTrusted;

/** When a cause's horizon begins. @param {Cause} cause */
export function horizonStart(cause) {
  allowForStall();
  return Math.max(cause.anchor, cause.delayedAnchor);
}

/** Whether what a cause starts at that time is its work. @param {Cause} cause @param {number} at */
export const isWithin = (cause, at) => at <= horizonStart(cause) + limits.horizonMS;

/** To allow for shorter stalls would have each step wait longer on a page whose animation is merely slow. */
const longStallMS = 250;

waits.push({
  // The timers of a frame that is out of sight are late on purpose.
  isOn: () => isWithin(latest, native.now()) && (!latest.load || window === window.top),
  prolong(lostMS, now) {
    const began = now - lostMS;
    if (lostMS < longStallMS || !isWithin(latest, began) || began > latest.anchor + limits.timeoutMS / 2) return;
    latest.delayedAnchor = Math.min(horizonStart(latest) + lostMS, now);
  },
});

/**
 * Gives a cause a new horizon, when a request has ended. That happens once for each
 * kind of request, so that a chain is followed and a poll is not.
 * @param {Cause} cause
 * @param {string} signature
 * @param {number} since When the request began.
 * @param {boolean} [chained] It followed another with no pause, as in a loop over items. An action may do that until the step's timeout.
 */
export function renew(cause, signature, since, chained) {
  const now = native.now();
  const goesOn = chained && cause === latest && !cause.load && now - cause.startedAt < limits.timeoutMS;
  if (!isWithin(cause, since) || now - since > limits.timeoutMS || (cause.load && cause !== latest) || (cause.seen.has(signature) && !goesOn)) return;
  cause.seen.add(signature);
  cause.anchor = now;
  watchForStalls();
}

window.addEventListener('load', () => latest.load && (latest.anchor = native.now()));

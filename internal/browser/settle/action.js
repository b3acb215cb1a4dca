// Notes where each action begins, and holds input back until the page is ready for it.

import { held, look } from '../locate/look.js';
import { forget } from '../locate/memo.js';
import { closest } from '../locate/tree.js';
import { native } from '../script/native.js';
import { before, handOver, remember } from './before.js';
import { beginCause, entered, isWithin, latest, limits } from './cause.js';
import { clearHistory, keepWhatLingers } from './history.js';
import { pendingWork } from './sources.js';
import { awaitEntrance, setAsideBusyRegions } from './visual.js';
import { wrap } from './work.js';

/** The number of the action that this document last saw begin. */
export let marked = -1;
/** Whether input now is part of that action, and whether any has come. */
let underWay = false;
let touched = false;

function beginAction() {
  beginCause();
  setAsideBusyRegions();
  clearHistory();
  remember();
  [underWay, touched] = [true, false];
}

/** Notes how the page is just before an action's input. An action with several inputs begins at its first. */
export function mark() {
  if (marked !== limits.action || !touched) beginAction();
  [marked, underWay, latest.anchor] = [limits.action, true, native.now()];
}

/** Input from now on is another action, of a project's own step. */
export function endAction() {
  underWay = false;
}

/** @param {Event} event */
function onInput(event) {
  if (!event.isTrusted && (entered || !limits.shared)) return;
  if (!underWay) {
    beginAction();
    marked = limits.action;
  }
  [touched, latest.anchor] = [true, native.now()];
  keepWhatLingers();
}
for (const type of ['pointerdown', 'keydown', 'beforeinput', 'input', 'change', 'click', 'drop', 'wheel']) window.addEventListener(type, onInput, { capture: true, passive: true });

// A frame may be doing what an action in its parent asked for, and gets at least half the horizon for that.
if (window !== window.parent) {
  window.addEventListener('message', ({ source }) => source === window.parent && !isWithin(latest, native.now() + limits.horizonMS / 2) && beginCause());
}

/** The elements that have a listener for clicks. @type {WeakSet<EventTarget>} */
const bound = new WeakSet();
wrap(EventTarget.prototype, 'addEventListener', (call, [type], self) => {
  if (self && (type === 'click' || type === 'mousedown' || type === 'pointerdown')) bound.add(self);
  return call();
});

const interrupts = /^\W*(cancel|undo|stop|abort|pause|abbrechen|rückgängig)\b/i;

/**
 * What matters of a click's target to how long the click waits. As settle.aim.
 * @param {Element} el
 * @returns {{bound: boolean, new: boolean, transient: boolean}} transient: it may be of use only until the last action's work
 *   ends, since that action put it up ready for use, or its name says that it interrupts.
 */
export function describeAim(el) {
  const control = /** @type {HTMLElement} */ (closest(el, (up) => up.matches('button, a, [role=button]')) ?? el);
  const isBound = bound.has(control) || !!control.onclick;
  const isNew = !!before && before.url === location.href && (!before.copy.spans.has(control) || !!before.properties.get(control)?.disabled);
  const isAnnounced = !!closest(control, (up) => up.matches('[role=alert], [role=status], [aria-live]'));
  const name = control.getAttribute('aria-label') || control.textContent || '';
  return { bound: isBound, new: isNew, transient: (isNew && (isBound || isAnnounced)) || (!latest.load && interrupts.test(name)) };
}

/** @typedef {{limits: import('./cause.js').Limits, rest: boolean, entrance: boolean}} Gate */

/**
 * Puts the rules of waiting before a method that readies an element for input, and that calls mark.
 * @template {{query: import('../locate/look.js').Query, gate: Gate}} Request
 * @param {(request: Request) => Promise<object>} prepare
 */
export const gated = (prepare) => async (/** @type {Request} */ request) => {
  const { gate, query } = request;
  Object.assign(limits, gate.limits);
  const isClosed = () => gate.rest && pendingWork().some(({ cause, kind }) => cause === latest && kind !== 'animation');
  if (isClosed() || (gate.entrance && (await awaitEntrance(() => (look(query), held))) && isClosed())) return { gate: { closed: true } };
  forget();
  return { ...(await prepare(request)), gate: { before: marked === limits.action ? handOver() : null } };
};

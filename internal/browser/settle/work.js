// Keeps the work that the page has begun and not ended, for the sources that can tell both.

import { native } from '../script/native.js';
import { currentCause, enter, horizonStart, isWithin, latest, limits, then } from './cause.js';
import { watchForStalls } from './stalls.js';

/**
 * @typedef {object} Work
 * @property {string} kind A row of the table in sources.go.
 * @property {import('./cause.js').Cause} cause
 * @property {number} since
 * @property {number} [due] When it will have ended, if that is known.
 * @property {boolean} [repeats] It is a further round of a clock or a loop.
 * @property {boolean} [idle] It is an interval whose last rounds did nothing, as a dialog's watch on the focus.
 * @property {import('./cause.js').Cause} [lender] Whose clock it is, if this one round counts for another cause.
 * @property {boolean} [around] It is an animation of the waiting input's target, or of what holds that.
 * @property {string} [method]
 * @property {string} [label] A request's URL, or words for anything else.
 */

/** @type {Set<Work>} */
export const underWay = new Set();
const maxWork = 2000;

/** Counts what has happened for an action, to tell whether the page was still for a frame. */
export let activity = 0;
/** @type {(() => void) | null} */
let waker = null;

export function noteActivity() {
  activity++;
}

/** @param {(() => void) | null} wake Is called when any work ends. */
export function onEnd(wake) {
  waker = wake;
}

/** Counts all work that has begun. */
export let begun = 0;

/** @param {Omit<Work, 'cause' | 'since'> & Partial<Work>} facts @returns {Work} */
export function begin(facts) {
  begun++;
  const work = { since: native.now(), ...facts, cause: facts.cause ?? currentCause() };
  if (underWay.size >= maxWork) for (const old of underWay) if (!counts(old)) underWay.delete(old);
  if (underWay.size < maxWork) underWay.add(work);
  if (work.cause === latest) watchForStalls();
  return work;
}

/** When work that counts last ended, other than a round of a clock. */
export let lastEndedAt = -Infinity;

/** Ends work, and runs what follows from it for its cause. @param {Work} work */
export function end(work) {
  if (cancel(work) && counts(work)) {
    [work.cause.endedAt, work.cause.endedKind] = [native.now(), work.kind];
    if (!work.repeats) [activity, lastEndedAt] = [activity + 1, native.now()];
  }
  enter(work.cause);
}

/** Ends work that nothing follows from. @param {Work | undefined} work @returns {boolean} Whether it was under way. */
export function cancel(work) {
  waker?.();
  return !!work && underWay.delete(work);
}

/** Whether work is an action's, and near enough to wait for. @param {Work} work */
export function counts({ cause, since, due, repeats }) {
  if (repeats && cause !== latest) return false;
  if (due === undefined) return isWithin(cause, since);
  // On a busy machine, what an action sets off at once may start late.
  const isPrompt = !repeats && since <= horizonStart(cause) + limits.horizonMS / 2;
  return due - since <= limits.horizonMS && (isPrompt || isWithin(cause, due));
}

/**
 * Has work last as long as a promise. The page gets a promise derived from the
 * real one, so a rejection that it drops is still reported.
 * @template T
 * @param {Promise<T>} promise
 * @param {(value: T | undefined, error?: unknown) => void} ended
 * @returns {Promise<T>}
 */
export const until = (promise, ended) =>
  /** @type {typeof promise.then} */ (then).bind(promise)(
    (value) => (ended(value), value),
    (error) => {
      ended(undefined, error);
      throw error;
    },
  );

/**
 * Puts a function in the place of a method, which otherwise behaves and prints as before.
 * @param {any} owner May lack the method, or be missing itself.
 * @param {PropertyKey} name
 * @param {(call: (args?: any[]) => any, args: any[], self: any) => unknown} around
 */
export function wrap(owner, name, around) {
  if (typeof owner?.[name] !== 'function') return;
  owner[name] = new Proxy(owner[name], { apply: (original, self, args) => around((others = args) => Reflect.apply(original, self, others), args, self) });
}

/** Reports each new instance of a global class. @param {string} name @param {(instance: any, args: any[]) => void} made */
export function onNew(name, made) {
  const globals = /** @type {any} */ (window);
  if (!globals[name]) return;
  globals[name] = globals[name].prototype.constructor = new Proxy(globals[name], {
    construct(original, args, target) {
      const instance = Reflect.construct(original, args, target);
      made(instance, args);
      return instance;
    },
  });
}

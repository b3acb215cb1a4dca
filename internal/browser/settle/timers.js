// Watches timers, intervals, animation frames, idle callbacks and scheduled tasks.

import { intervals, mustWait, postponed } from '../emulate/advance.js';
import { native, runSoon } from '../script/native.js';
import { enter, latest, limits, then } from './cause.js';
import { mutations } from './mutations.js';
import { begin, begun, cancel, counts, end, underWay, until, wrap } from './work.js';

/** A controlled clock runs on real timers of its own, which are not the page's work. */
let controlled = false;

/** The last timer to fire that was no action's work. @type {{signature: string, callback: Function, cause: import('./cause.js').Cause, at: number} | null} */
let tick = null;

/**
 * A framework may wind a clock up again in a task that also serves an action, as React runs effects.
 * @param {string} signature
 * @param {Function} callback
 * @returns The clock's cause, if this is its next round.
 */
function clockOf(signature, callback) {
  const last = tick;
  if (last?.signature !== signature || String(last.callback) !== String(callback)) return undefined;
  tick = null;
  return window.event?.target instanceof MessagePort && native.now() - last.at < limits.settleMS ? last.cause : undefined;
}

/** After so many rounds that changed nothing and began nothing, an interval is idle. */
const idleRounds = 6;
const resolved = Promise.resolve();

/** Tells each idle interval from others, by its length and its code. @type {WeakMap<import('./work.js').Work, string>} */
const idlers = new WeakMap();
/** The idle interval that was stopped in the running script. @type {import('./work.js').Work | null} */
let stopped = null;

/**
 * Watches a function that schedules a callback.
 * @param {string} schedule Its name.
 * @param {string} kind
 * @param {Map<number, import('./work.js').Work>} pending By the id that it returns.
 * @param {(args: any[]) => number} lengthOf How long the callback is put off.
 */
function watch(schedule, kind, pending, lengthOf) {
  const onRealClock = !controlled;
  wrap(window, schedule, (call, args) => {
    const [callback, ...rest] = args;
    // The controlled clock yields like this after each callback.
    if (controlled && onRealClock && kind === 'timer' && typeof callback === 'function' && rest[0] === undefined) return runSoon(callback), 0;
    if (typeof callback !== 'function' || (controlled && onRealClock)) return call();
    const length = Math.max(0, lengthOf(args) || 0);
    const signature = `${kind} ${length}`;
    // A component stops and starts its interval each time that it is drawn. That is still the same interval.
    const same = stopped && idlers.get(stopped) === signature + callback ? stopped : null;
    let emptyRounds = same ? idleRounds : 0;
    /** @param {import('./cause.js').Cause} [cause] */
    const arm = (cause) => {
      const work = begin({ kind, cause, due: native.now() + length });
      work.repeats = work.cause.seen.has(signature);
      if ((work.idle = emptyRounds >= idleRounds)) idlers.set(work, signature + callback);
      if (controlled && kind === 'interval') underWay.delete(work); // a flow moves those on itself
      pending.set(id, work);
      return work;
    };
    /** @this {unknown} @param {unknown[]} given */
    function fire(...given) {
      if (mustWait(kind, length)) return void postponed.set(id, () => fire.apply(this, given));
      const fired = work;
      const late = native.now() - (fired.due ?? 0);
      if (counts(fired)) {
        fired.cause.seen.add(signature);
        // On a busy machine, what a debounce sets off is still the action's.
        if (!fired.repeats && length >= 50) fired.cause.anchor = Math.max(fired.cause.anchor, anchor + late);
      }
      if (kind === 'timer' && !counts(fired)) tick = { signature, callback, cause: fired.cause, at: native.now() };
      if (length >= 100) fired.cause.pausedAt = native.now();
      pending.delete(id);
      end(fired);
      if (kind === 'interval') work = arm(fired.lender ?? fired.cause);
      if (controlled && (late < -50 || kind === 'interval')) enter(latest); // the step that moved the clock
      if (kind !== 'interval') return Reflect.apply(callback, this, given);
      const before = begun + mutations;
      try {
        return Reflect.apply(callback, this, given);
      } finally {
        then.call(resolved, () => { // by now the observer has been told of its changes
          if (begun + mutations === before) emptyRounds++;
          else [emptyRounds, work.idle] = [0, false];
        });
      }
    }
    const id = call([fire, ...rest]);
    let work = arm(same?.cause ?? clockOf(signature, callback));
    if (controlled && kind === 'interval') intervals.set(id, length);
    const { anchor } = work.cause;
    return id;
  });
}

/** @param {string[]} names @returns {Map<number, import('./work.js').Work>} The ids that those functions cancel. */
function cancelledBy(...names) {
  const pending = new Map();
  for (const name of names) {
    wrap(window, name, (call, [id]) => {
      if (pending.has(id)) for (const kept of [postponed, intervals]) kept.delete(id);
      const work = pending.get(id);
      if (work?.idle) {
        stopped = work;
        then.call(resolved, () => (stopped = null));
      }
      cancel(work);
      pending.delete(id);
      return call();
    });
  }
  return pending;
}

function watchAll() {
  const timers = cancelledBy('clearTimeout', 'clearInterval');
  watch('setTimeout', 'timer', timers, (args) => Number(args[1]));
  watch('setInterval', 'interval', timers, (args) => Number(args[1]));
  watch('requestAnimationFrame', 'frame', cancelledBy('cancelAnimationFrame'), () => 0);
  watch('requestIdleCallback', 'idle', cancelledBy('cancelIdleCallback'), () => 0);
}
watchAll();
let watched = window.setTimeout;

wrap(/** @type {any} */ (window).scheduler, 'postTask', (call, [, options]) => {
  const promise = call();
  const work = begin({ kind: 'timer', due: native.now() + (options?.delay ?? 0) });
  return until(promise, () => end(work));
});

/** A controlled clock replaces the timer functions, and with them the watch on them. */
export function watchFakeTimers() {
  if (window.setTimeout === watched) return;
  controlled = true;
  watchAll();
  watched = window.setTimeout;
}

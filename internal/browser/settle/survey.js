// Reports to Go what the page still has to do.

import { excessWidth } from '../capture/width.js';
import { held, look } from '../locate/look.js';
import { forget } from '../locate/memo.js';
import { delay, native, nextFrame } from '../script/native.js';
import { describeAim, endAction, mark, marked } from './action.js';
import { before, handOver, isNew } from './before.js';
import { isWithin, latest, limits } from './cause.js';
import { listForecasts, watchForecast } from './forecasts.js';
import { isHistoryEmpty } from './history.js';
import { ongoingRounds } from './ongoing.js';
import { isExchange, refusals } from './requests.js';
import { pendingWork } from './sources.js';
import { animations } from './visual.js';
import { activity, counts, lastEndedAt, onEnd, underWay } from './work.js';

/** @typedef {import('./cause.js').Limits} Limits */

const maxListed = 200;

/** Waits until no work of those kinds is under way, or that long. @param {string[]} kinds @param {boolean} own Only the latest action's. @param {number} maxMS */
async function awaitEnd(kinds, own, maxMS) {
  const isAwaited = (/** @type {import('./work.js').Work} */ work) => kinds.includes(work.kind) && counts(work) && (!own || work.cause === latest);
  let over = maxMS <= 0;
  const limit = delay(maxMS).then(() => (over = true));
  while (!over && [...underWay].some(isAwaited)) {
    await Promise.race([limit, new Promise((wake) => onEnd(() => wake(null)))]);
    await delay(0); // for what follows from it to begin
  }
  onEnd(null);
}

/** Go is still waiting for work that this document cannot see. A frame then gets the settle time to load, once it has arrived. */
function extendHorizon() {
  latest.anchor = native.now();
  for (const work of underWay) if (work.kind === 'asset' && work.cause === latest) work.since = latest.anchor;
}

/**
 * As settle.surveyRequest, and it answers as settle.report.
 * @param {{limits: Limits, kinds?: string[], own?: boolean, maxMS?: number, extend?: boolean, frame?: boolean, near?: import('../locate/look.js').Query}} request
 */
export async function survey({ limits: given, kinds, own = false, maxMS = 0, extend, frame, near }) {
  Object.assign(limits, given);
  if (extend) extendHorizon();
  if (kinds) await awaitEnd(kinds, own, maxMS);
  const seen = activity;
  let moving = 0;
  if (frame) {
    await nextFrame();
    moving = animations().filter(counts).length;
    await delay(0);
  }
  endAction();
  forget();
  const aim = near && (look(near), held);
  const now = native.now();
  // The handlers of an animation that has ended since the frame run in the next one.
  const hasJustEnded = moving > 0 && animations().filter(counts).length < moving;
  const latestWork = [...underWay].filter((work) => work.cause === latest);
  // A timer that is too far off to wait for may still be the reaction that a claim is about.
  const far = latest.load ? undefined : latestWork.find((work) => work.kind === 'timer' && !work.repeats && !counts(work) && isWithin(latest, work.since) && (work.due ?? 0) - work.since <= limits.timeoutMS);
  // A poll keeps its pace, and a refused write is tried again after ever longer pauses.
  const goesOn = !latest.load && latestWork.some((work) => !counts(work) && (work.repeats || isExchange(work) || latest.refused));
  return {
    work: pendingWork(aim).slice(0, maxListed).map(({ kind, cause, since, due, repeats, idle, around, method, label }) => ({
      kind, method, label, repeats, idle, around, load: cause.load, earlier: cause !== latest,
      ageMS: now - since, causeAgeMS: now - cause.anchor, leftMS: due === undefined ? 0 : Math.max(0, due - now),
    })),
    requests: [...underWay].filter(isExchange).slice(0, maxListed).map(({ method, label }) => `${method} ${label}`),
    active: activity !== seen || hasJustEnded || document.readyState === 'loading',
    quietMS: Math.min(now - lastEndedAt, limits.timeoutMS),
    aim: aim ? describeAim(aim) : {},
    farTimerMS: far ? Math.round((far.due ?? 0) - far.since) : 0,
    poll: goesOn && latest.repeated ? { ...latest.repeated, refused: latest.refused } : null,
    rounds: ongoingRounds(),
    forecasts: listForecasts(),
    idleMS: latestWork.length > 0 ? 0 : now - latest.endedAt,
    reacted: marked !== limits.action || !isHistoryEmpty() || before?.url !== location.href,
    history: !isHistoryEmpty(),
    load: latest.load,
    document: performance.timeOrigin,
    refusals,
    excess: excessWidth(),
  };
}

/** Begins an action that has no target. @param {Limits} given */
export function markAction(given) {
  Object.assign(limits, given);
  mark();
  return handOver();
}

/**
 * As isNew, unless this document last saw another action begin. After a refused
 * write, only words can be told from an update that has yet to be taken back.
 * @param {Parameters<typeof isNew>[0] & {action: number, claim: number}} request
 */
export function isNewSince(request) {
  const { words, attribute } = request.subject;
  watchForecast(request.claim, request.subject);
  return before && (marked !== request.action || (latest.refused && (!words || attribute))) ? {} : isNew(request);
}

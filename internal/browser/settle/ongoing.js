// Tells whether an action goes on beyond the horizon, in rounds that will come to an end.

import { closest } from '../locate/tree.js';
import { latest, limits } from './cause.js';
import { hasOptimism } from './forecasts.js';
import { appeared } from './history.js';
import { hasGone } from './shown.js';
import { underWay } from './work.js';

/** Whether the action has put up a progress bar, or words such as "Exporting…", outside a toast. */
function showsProgress() {
  const stays = (/** @type {Element | null} */ el) => !!el?.isConnected && !closest(el, (up) => up.matches('[role=alert], [aria-hidden=true]'));
  return appeared().some(({ copy }) =>
    [...copy.spans.keys()].some((el) => el.matches('progress, [role=progressbar]') && stays(el) && el.checkVisibility()) ||
    copy.runs.some((run) => run.data.length < 40 && /(…|\.\.\.)\s*$/.test(run.data) && !hasGone(run) && stays(run.node.parentElement)));
}

/**
 * A job takes two signs, since a dashboard polls for ever, and an order stays "pending".
 * @returns {'retry' | 'job' | ''} As settle.rounds.
 */
export function ongoingRounds() {
  const { load, answer, failing, repeated, unfinished } = latest;
  const hasNext = [...underWay].some(({ cause, since, due = since, idle }) => cause === latest && !idle && due - since <= limits.timeoutMS);
  if (load || !answer || !hasNext || (latest.progressClaimed && !hasOptimism())) return '';
  if (failing) return navigator.onLine && (repeated || hasOptimism()) ? 'retry' : '';
  const isPolled = !!repeated || (unfinished && answer.method === 'GET');
  return (isPolled && unfinished) || ((isPolled || unfinished) && showsProgress()) ? 'job' : '';
}

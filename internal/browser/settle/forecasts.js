// Watches what a step has believed while an answer was still to come, which may be
// an optimistic update, a cached copy or a placeholder, to tell if the answer takes it away.

import { forget } from '../locate/memo.js';
import { piecesOf } from '../locate/text.js';
import { native } from '../script/native.js';
import { before, elementsOf, mentions } from './before.js';
import { latest, limits } from './cause.js';
import { appeared } from './history.js';
import { listeners } from './mutations.js';
import { isProgress } from './progress.js';
import { isWrite } from './requests.js';
import { hasGone } from './shown.js';
import { counts, underWay } from './work.js';

/**
 * @typedef {object} Forecast
 * @property {import('./before.js').Subject} subject
 * @property {Element} el
 * @property {import('./cause.js').Cause} cause
 * @property {import('./cause.js').Address} request The one that may overturn it.
 * @property {boolean} refused That had been refused already, and may be sent again.
 * @property {number} at
 * @property {string} address The page's.
 * @property {import('./shown.js').Copy['runs']} kept The text from before the action that still showed.
 * @property {import('./cause.js').Address | null} [overturnedBy] Set once its words have gone; null if no answer did that.
 */

/** By the number that Go gave the claim. @type {Map<number, Forecast>} */
const forecasts = new Map();

/** The other states, such as disabled, are how a page says that it is working. */
const chosenStates = ['checked', 'selected', 'value'];

/** A write, or the first read of an action that has not written. After a write, the page shows its result while it reads. */
function awaitedRequest() {
  const open = [...underWay].filter((work) => work.kind === 'request' && work.cause === latest && counts(work));
  const isFirst = (/** @type {any} */ work) => !latest.wroteAt && !latest.seen.has(work.kind + work.signature);
  const work = open.find(({ method = '' }) => isWrite(method)) ?? open.find(isFirst);
  return work && { method: work.method ?? '', url: work.label ?? '' };
}

/** @param {import('./before.js').Subject} subject */
const holderOf = (subject) => elementsOf(subject).find((el) => subject.state || mentions(el.textContent ?? '', subject.words ?? ''));

/** @param {Element} el @param {string} words A part of its text. */
const tellsOfProgress = (el, words) => isProgress(words) || piecesOf(el).some(({ node }) => mentions(node.nodeValue ?? '', words) && isProgress(node.nodeValue ?? ''));

/** @param {string} words */
const precededRefusal = (words) => appeared().some(({ copy, refusals }) => refusals <= latest.refusalsBefore && mentions(copy.text, words));

/** Begins to watch a claim that has just held, if an answer could overturn it. @param {number} claim @param {import('./before.js').Subject} subject */
export function watchForecast(claim, subject) {
  const { words = '', state, attribute } = subject;
  latest.progressClaimed ||= !state && isProgress(words);
  const request = latest.failing ?? awaitedRequest();
  if (!request || attribute || !(state ? chosenStates.includes(state) : words)) return;
  const el = holderOf(subject);
  if (!el || (!state && (tellsOfProgress(el, words) || (latest.refused && !precededRefusal(words))))) return;
  const kept = isWrite(request.method) ? (before?.copy.runs.filter((run) => !hasGone(run)) ?? []) : [];
  forecasts.set(claim, { subject, el, cause: latest, request, refused: !!latest.failing, at: native.now(), address: location.href, kept });
}

/** The answer that came after a forecast, unless it is a poll's, or has led elsewhere. @param {Forecast} forecast */
function answerTo({ at, address, refused }) {
  const { answer, failing, repeated } = latest;
  return answer && answer.at > at && address === location.href && (failing || !(refused || repeated)) ? answer : null;
}

/** Whether other text has gone too, as when a row is marked "Archived" and then leaves its list. @param {Forecast} forecast */
function hasMovedOn({ kept }) {
  const wording = (/** @type {string} */ text) => text.replace(/[\d\s]+/g, '');
  const lost = kept.filter(hasGone).map(({ data }) => wording(data));
  const page = lost.length > 0 ? wording(document.body.textContent ?? '') : '';
  return lost.some((text) => !page.includes(text));
}

listeners.push((_, cause) => {
  for (const forecast of current().values()) {
    const { el, subject } = forecast;
    if (subject.state || forecast.overturnedBy !== undefined || (el.isConnected && mentions(el.textContent ?? '', subject.words ?? ''))) continue;
    forget();
    const redrawn = holderOf(subject);
    const answer = answerTo(forecast);
    // A toast goes by a timer.
    const follows = !!answer && cause === latest && answer.at > latest.pausedAt && native.now() - answer.at < limits.horizonMS;
    if (redrawn) forecast.el = redrawn;
    else forecast.overturnedBy = follows && !hasMovedOn(forecast) ? answer : null;
    forget();
  }
});

function current() {
  for (const [claim, { cause }] of forecasts) if (cause !== latest) forecasts.delete(claim);
  return forecasts;
}

/** Whether a claim was believed while a write had yet to be answered. */
export const hasOptimism = () => [...current().values()].some(({ request, refused }) => !refused && isWrite(request.method));

/** As settle.forecast. A state changes with no mutation, so Go looks at it again after any answer. */
export const listForecasts = () =>
  [...current()].map(([claim, forecast]) => {
    const answer = forecast.subject.state ? forecast.el.isConnected && answerTo(forecast) : forecast.overturnedBy;
    return { claim, request: forecast.request, doubted: !!answer };
  });

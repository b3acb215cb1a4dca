// Measures the document's Core Web Vitals, for the page checks.

import { sketch } from '../locate/describe.js';
import { forget } from '../locate/memo.js';
import { callsBack, delay, native, nextFrame } from '../script/native.js';
import { underWay } from '../settle/work.js';
import { cutOff, placed, unpainted } from './unpainted.js';

const NativeObserver = window.PerformanceObserver;
const canObserve = (/** @type {string} */ type) => NativeObserver?.supportedEntryTypes?.includes(type) ?? false;

/** The slowest event of each interaction. @type {Map<number, {value: number, name: string, target: Node | null}>} */
const interactions = new Map();
const maxInteractions = 5000;

/** @param {Node | null | undefined} node */
const culpritOf = (node) => {
  const el = node instanceof Element ? node : node?.parentElement;
  return el?.isConnected ? sketch(el) : '';
};

/** @param {PerformanceEntry[]} entries Of events. */
function noteInteractions(entries) {
  for (const { interactionId, duration, target, name } of /** @type {PerformanceEventTiming[]} */ (entries)) {
    if (!interactionId || duration <= (interactions.get(interactionId)?.value ?? -1)) continue;
    if (interactions.size >= maxInteractions) interactions.delete(interactions.keys().next().value ?? 0);
    interactions.set(interactionId, { value: duration, name, target });
  }
}

// The browser keeps only slow events for a later observer, so this one listens from the start.
const eventObserver = window === window.top && canObserve('event') ? new NativeObserver((list) => noteInteractions(list.getEntries())) : null;
eventObserver?.observe({ type: 'event', durationThreshold: 16 });

/** What the browser has kept of one type of entry. @param {string} type */
function bufferedEntries(type) {
  const reader = new NativeObserver(() => {});
  reader.observe({ type, buffered: true });
  const entries = reader.takeRecords();
  reader.disconnect();
  return entries;
}

/**
 * Passes on every entry of a type, of which the browser itself keeps only the first 150.
 * @param {string} type
 * @param {(entry: any) => void} note
 * @returns {(() => void) | null} Passes on those that are still queued; null if the browser has no such entries.
 */
function follow(type, note) {
  if (window !== window.top || !canObserve(type)) return null;
  if (!callsBack) {
    let noted = 0;
    return () => bufferedEntries(type).slice(noted).forEach((entry) => (noted++, note(entry)));
  }
  const observer = new NativeObserver((list) => list.getEntries().forEach(note));
  observer.observe({ type, buffered: true });
  return () => observer.takeRecords().forEach(note);
}

/**
 * null: there is nothing to measure yet. awaits names what may still change the value, and atLeast is what it would then be.
 * @typedef {{value: number, culprit?: string, awaits?: string, atLeast?: number} | {lacking: string} | null} Metric
 */

/** @type {(PerformanceEntry & {size: number, element?: Element}) | undefined} */
let lastPaint;
const flushPaints = follow('largest-contentful-paint', (entry) => (lastPaint = entry));

/** @param {import('./unpainted.js').Unpainted[]} pictures @returns {Metric} */
function largestPaint(pictures) {
  if (!flushPaints) return { lacking: 'this browser does not measure LCP' };
  flushPaints();
  let largest = { el: lastPaint?.element, area: lastPaint?.size ?? 0, at: lastPaint?.startTime ?? 0 };
  for (const image of cutOff.arrived) if (image.area > largest.area) largest = image;
  const metric = { value: largest.at, culprit: culpritOf(largest.el) };
  const rival = pictures.find(({ el, area }) => el !== largest.el && (area === 0 || area > largest.area) && (cutOff.images?.has(el) ?? true));
  if (rival) return { ...metric, awaits: culpritOf(rival.el), atLeast: rival.area > 0 ? native.now() : 0 };
  return largest.area > 0 ? metric : null;
}

/** @typedef {PerformanceEntry & {value: number, hadRecentInput: boolean, sources?: Array<{node?: Node}>}} LayoutShift */
/** Shifts less than 1 s apart, over 5 s at most. @typedef {{value: number, first: number, last: number, largest?: LayoutShift}} Burst */

/** @type {Burst} */
let burst = { value: 0, first: -Infinity, last: -Infinity };
let worstBurst = burst;

const flushShifts = follow('layout-shift', (/** @type {LayoutShift} */ shift) => {
  if (shift.hadRecentInput) return;
  const at = shift.startTime;
  if (at - burst.last >= 1000 || at - burst.first >= 5000) burst = { value: 0, first: at, last: at };
  burst.value += shift.value;
  burst.last = at;
  if (shift.value > (burst.largest?.value ?? 0)) burst.largest = shift;
  if (burst.value > worstBurst.value) worstBurst = burst;
});

/** The worst burst. @param {import('./unpainted.js').Unpainted[]} pictures @returns {Metric} */
function layoutShift(pictures) {
  if (!flushShifts) return { lacking: 'this browser does not measure CLS' };
  flushShifts();
  const unsized = pictures.find(({ el, area }) => area === 0 && el.matches('img, video') && !el.matches('[width="0"], [height="0"]'));
  return { value: worstBurst.value, culprit: culpritOf(worstBurst.largest?.sources?.[0]?.node), awaits: culpritOf(unsized?.el) };
}

/** The slowest interaction, leaving out one in fifty. @returns {Metric} */
function slowestInteraction() {
  if (!eventObserver || !('interactionId' in PerformanceEventTiming.prototype)) return { lacking: 'this browser does not measure INP' };
  noteInteractions(eventObserver.takeRecords());
  const ranked = [...interactions.values()].sort((a, b) => b.value - a.value);
  const slowest = ranked[Math.floor(ranked.length / 50)];
  // An interaction of under 16 ms is reported only if it is the first.
  if (!slowest) return bufferedEntries('first-input').length > 0 ? { value: 0 } : null;
  return { value: slowest.value, culprit: [slowest.name, culpritOf(slowest.target)].filter(Boolean).join(' on ') };
}

/**
 * As capture.Vitals. Timings are reported once their frame has been shown.
 * @param {{images: string[] | null}} request The addresses of the images that are on their way.
 */
export async function vitals({ images }) {
  // What arrives during these frames is painted too late for them, so it still counts as awaited.
  const pictures = unpainted(images ?? []);
  const arriving = { placed: placed(images ?? []), reading: [...underWay].filter((work) => ['request', 'body'].includes(work.kind)).map((work) => work.label) };
  const fontsLoading = document.fonts.status === 'loading';
  for (let i = 0; i < 3; i++) await nextFrame();
  await delay(50);
  // A first paint can lag far behind on a busy machine.
  for (let i = 0; i < 20 && largestPaint(pictures) === null; i++) await delay(50);
  forget();
  const shifting = native.now() - burst.last < 250;
  return {
    lcp: largestPaint(pictures), cls: layoutShift(pictures), inp: slowestInteraction(),
    touched: cutOff.images !== null, fontsLoading, shifting, ...arriving,
  };
}

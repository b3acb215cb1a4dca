// What a sweep reads before it resizes the page, and puts back afterwards.

import { documentIn, elementAt, pathOf, styleOf } from './dom.js';
import { settle } from './scan.js';
/** @import { Scroll } from './dom.js' */

/** Tried when a style sheet from another origin cannot be read: the breakpoints of the usual frameworks. */
const COMMON_BREAKPOINTS = [480, 576, 600, 640, 768, 900, 992, 1024, 1200, 1280, 1400];

function* rootsIn(root) {
  yield root;
  for (const el of root.querySelectorAll('*')) {
    const inner = el.shadowRoot ?? documentIn(el);
    if (inner) yield* rootsIn(inner);
  }
}

/** The lengths, in pixels, in the width conditions of a query. */
function widthsIn(query, em) {
  return (query.match(/\([^()]*(?:width|inline-size|calc)[^()]*\)|calc\([^()]*\)/g) ?? [])
    .flatMap((condition) => [...condition.matchAll(/([\d.]+)(px|r?em)/g)])
    .map(([, number, unit]) => number * (unit === 'px' ? 1 : em));
}

function readQueries(roots) {
  const media = new Set(), container = new Set(), seen = new Set();
  const rootSize = parseFloat(styleOf(document.documentElement).fontSize);
  const read = (holder) => {
    if (!holder || seen.has(holder)) return;
    seen.add(holder);
    if (holder.media?.mediaText) media.add(holder.media.mediaText);
    for (const width of widthsIn(holder.containerQuery ?? '', rootSize)) container.add(width);
    read(holder.styleSheet);
    try {
      for (const rule of holder.cssRules ?? []) read(rule);
    } catch {
      for (const width of COMMON_BREAKPOINTS) media.add(`(min-width: ${width}px)`).add(`(max-width: ${width}px)`);
    }
  };
  for (const root of roots) {
    [...root.styleSheets, ...root.adoptedStyleSheets].forEach(read);
    for (const source of root.querySelectorAll('source[media]')) media.add(source.media);
  }
  return { media, container };
}

/** The whole widths on either side of each change in the media queries. */
function breakpointsOf(queries) {
  const widths = new Set();
  for (const query of queries) {
    if (query.includes('orientation')) widths.add(innerHeight).add(innerHeight + 1);
    for (const condition of query.split(/,|\band\b|\bor\b/)) {
      for (const width of widthsIn(condition, 16)) {
        if (!condition.includes('max-')) widths.add(Math.ceil(width) - 1).add(Math.ceil(width));
        if (!condition.includes('min-')) widths.add(Math.floor(width)).add(Math.floor(width) + 1);
      }
    }
  }
  return [...widths];
}

function* scrolledIn(roots) {
  for (const root of roots) for (const el of root.querySelectorAll('*')) if (el.scrollLeft || el.scrollTop) yield el;
}

function focused() {
  let el = document.activeElement;
  for (let inner; el && (inner = (el.shadowRoot ?? documentIn(el))?.activeElement);) el = inner;
  return el;
}

/** Charts that a script has fitted to their boxes. Many are drawn once, and would fit any width at which the page loads. */
function chartsIn(roots) {
  return roots.flatMap((root) => [...root.querySelectorAll('canvas[width], svg[width]:not([width$="%"])')]).filter((chart) => {
    const holder = chart.parentElement, width = chart.getBoundingClientRect().width;
    if (!holder || width < 100) return false;
    const { paddingLeft, paddingRight } = styleOf(holder);
    return Math.abs(holder.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight) - width) < 2 && /^(block|flow-root)$/.test(styleOf(holder).display);
  });
}

export function survey() {
  const roots = [...rootsIn(document)], { media, container } = readQueries(roots), focus = focused();
  return {
    breakpoints: breakpointsOf(media),
    containerWidths: [...container],
    charts: chartsIn(roots).map(pathOf),
    state: {
      focus: focus && focus !== document.body ? pathOf(focus) : '',
      scrolls: [...scrolledIn(roots)].map((el) => ({ path: pathOf(el), left: el.scrollLeft, top: el.scrollTop })),
    },
  };
}

/** @param {{focus: string, scrolls: Scroll[]}} state */
export async function restore({ focus, scrolls }) {
  await settle(true);
  // An element that was hidden at some width has lost the focus.
  if (focus && focused() === document.body) elementAt(focus)?.focus({ preventScroll: true });
  const wanted = new Map([...scrolledIn(rootsIn(document))].map((el) => [el, { left: 0, top: 0 }]));
  for (const scroll of scrolls) wanted.set(elementAt(scroll.path), scroll);
  for (const [el, { left, top }] of wanted) el?.scrollTo({ left, top, behavior: 'instant' });
}

// Whether a page scrolls sideways, and which element is the cause.

import { isRigid, lacksScrollbar, SCROLLBAR } from '../../browser/capture/scrollbar.js';
import { likenessOf } from './cause.js';
import { childrenOf, describe, documentIn, holdsFixed, isRTL, linesOf, originOf, parentOf, pathOf, px, rect, REPLACED, scrollerOf, shift, styleOf, viewportOwner, widthOf } from './dom.js';
/** @import { Fault } from './dom.js' */

/** @param {{tolerance: number, width: number, limit: number}} arg */
export function overflowOnly(arg) {
  const faults = findOverflow(arg);
  return { faults: faults.slice(0, arg.limit), omitted: { overflow: Math.max(0, faults.length - arg.limit) } };
}

/** @returns {Fault[]} */
export function findOverflow({ tolerance, width }) {
  if (!document.documentElement) return [];
  const faults = [], laidOut = scrollerOf(document).clientWidth;
  const adapts = [...document.querySelectorAll('meta[name=viewport i]')].some((m) => /device-width|initial-scale/.test(m.getAttribute('content')));
  if (width > 0 && laidOut > width + tolerance && visualViewport.scale < 0.99 && !adapts && document.contentType === 'text/html') {
    faults.push({
      kind: 'overflow', key: 'viewport', path: '', element: 'the page (html)', size: laidOut - width, marks: [rect(0, 0, laidOut, innerHeight)],
      message: `the page is laid out ${px(laidOut)} wide and zoomed out to fit a ${px(width)} screen; ` +
        'add <meta name="viewport" content="width=device-width, initial-scale=1">',
    });
  }
  for (const doc of shownDocuments(document)) faults.push(...overflowIn(doc, tolerance, width));
  if (!faults.length && lacksScrollbar()) faults.push(...overflowBesideScrollbar(tolerance));
  return faults.sort((a, b) => b.size - a.size);
}

/** What would stick out if a scrollbar took its room, as a box of `100vw` does. The page never paints or observes the trial. */
function overflowBesideScrollbar(tolerance) {
  const root = scrollerOf(document), html = document.documentElement, room = root.clientWidth - SCROLLBAR, rtl = isRTL(document);
  const beyond = (r) => (rtl ? SCROLLBAR - r.left : r.right - room), at = { left: root.scrollLeft, top: root.scrollTop };
  // The root stands in for the viewport, and so a percentage of the viewport must shrink with it.
  const rules = ['position: relative', 'overflow-anchor: none', `margin-${rtl ? 'left' : 'right'}: ${SCROLLBAR}px`];
  if (!isRigid(html)) rules.push('min-width: 0', `max-width: ${room}px`, 'box-sizing: border-box');
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`:root { ${rules.map((rule) => `${rule} !important`).join(';')} }`);
  document.adoptedStyleSheets.push(sheet);
  try {
    // What fits now and only then sticks out is as rigid as `100vw` if it spans all the room that there is.
    const spans = ({ box }) => Math.abs(beyond(box) - SCROLLBAR) < 1 || Math.abs(widthOf(box) - root.clientWidth) < 1;
    const causes = blame(protrusions(html, (r) => beyond(r) > tolerance, rtl).outermost.filter((item) => !item.text && spans(item) && !isSizedByScript(item.el)), room);
    return causes.map((cause) => faultOf({ ...cause, size: beyond(cause.box) }, rtl ? SCROLLBAR : room, { x: 0, y: 0 },
      `the ${rtl ? 'left' : 'right'} edge once a desktop's scrollbar takes ${px(SCROLLBAR)} of the viewport, so the page scrolls sideways there; ` +
      '100vw counts the scrollbar and 100% does not'));
  } finally {
    document.adoptedStyleSheets.pop();
    root.scrollTo({ ...at, behavior: 'instant' });
  }
}

/** A script that measured the page would have found it narrower beside a scrollbar. */
const isSizedByScript = (el) => el.hasAttribute('width') || [el.style?.width, el.style?.left, el.style?.transform].some((value) => /[1-9][\d.]*px/.test(value) && !/vw/.test(value));

function* shownDocuments(root) {
  if (root.nodeType === Node.DOCUMENT_NODE) yield root;
  for (const el of root.querySelectorAll('*')) {
    if (el.shadowRoot) yield* shownDocuments(el.shadowRoot);
    const doc = documentIn(el);
    if (doc && el.clientWidth > 24 && el.clientHeight > 24 && el.getAttribute('scrolling') !== 'no' &&
      el.checkVisibility({ opacityProperty: true, visibilityProperty: true })) yield* shownDocuments(doc);
  }
}

/** How a person meets a document's excess width, or null if they cannot. */
function sidewaysMotion(doc, tolerance, screenWidth) {
  const root = scrollerOf(doc), owner = viewportOwner(doc), subject = doc === document ? 'the page' : 'its frame';
  const excess = (el) => el.scrollWidth - el.clientWidth;
  if (excess(root) > tolerance) {
    // A phone widens its window to fit the content, even when the body hides its overflow.
    const phone = doc === document && screenWidth > 0 && innerWidth > Math.max(screenWidth, root.clientWidth) + tolerance;
    if (phone && visualViewport.scale < 0.995) return { scroller: root, effect: 'the page is zoomed out to fit' };
    if (phone || !/hidden|clip/.test(styleOf(owner).overflowX)) return { scroller: root, effect: `${subject} scrolls sideways` };
  }
  const body = doc.body;
  if (body && body !== owner && /auto|scroll/.test(styleOf(body).overflowX) && excess(body) > tolerance) {
    return { scroller: body, effect: `${subject} scrolls sideways` };
  }
  return null;
}

function overflowIn(doc, tolerance, screenWidth) {
  const motion = sidewaysMotion(doc, tolerance, screenWidth);
  if (!motion) return [];
  const { scroller, effect } = motion, room = scroller.clientWidth, rtl = isRTL(doc), origin = originOf(doc);
  const isRoot = scroller === scrollerOf(doc);
  const start = isRoot ? -scroller.scrollLeft : scroller.getBoundingClientRect().left + scroller.clientLeft - scroller.scrollLeft;
  const beyond = (r) => (rtl ? start - r.left : r.right - start - room);
  const top = isRoot ? doc.documentElement : scroller;
  const { outermost, deepest } = protrusions(top, (r) => beyond(r) > tolerance, rtl);
  const causes = blame(outermost, room);
  const excess = scroller.scrollWidth - room, edge = rtl ? start : start + room;
  if (!causes.length) {
    const el = deepest ?? doc.body ?? top;
    causes.push({ el, box: el.getBoundingClientRect(), size: excess, why: 'has generated content or a margin that' });
  }
  return causes.map((cause) => faultOf({ size: Math.min(excess, beyond(cause.box)), ...cause }, edge, origin,
    `the ${rtl ? 'left' : 'right'} edge of the ${px(room)} viewport, so ${effect}`));
}

/** @returns {Fault} */
function faultOf({ el, box, why, size, stretched = el }, edge, origin, where) {
  const element = describe(el), path = pathOf(el);
  return {
    kind: 'overflow', key: path, path, element, size: Math.round(size), atEdge: true, causes: [path, pathOf(stretched)],
    // Boxes that are all given one width, such as the header and the columns of a fixed design, have one cause.
    like: stretched === el && hasOwnWidth(el, box) ? [px(widthOf(box))] : likenessOf(el),
    marks: [box, rect(edge, box.top - 1000, edge, box.bottom + 1000)].map((r) => shift(r, origin.x + scrollX, origin.y + scrollY)),
    message: `${element} ${why} reaches ${px(size)} past ${where}`,
  };
}

/**
 * Finds the outermost boxes and texts that stick out and that nothing clips, and the deepest element whose content
 * sticks out, which is the only trace that a pseudo-element leaves.
 */
function protrusions(top, sticksOut, rtl) {
  const outermost = [], owner = viewportOwner(top.ownerDocument);
  let deepest = null;
  // `cut` says, for each way of positioning a child, whether the child is clipped or already accounted for.
  const visit = (el, cut) => {
    const s = styleOf(el);
    if (s.display === 'none') return;
    let done = s.position === 'fixed' ? cut.fixed : s.position === 'absolute' ? cut.absolute : cut.flow;
    if (!done && s.display !== 'contents') {
      const box = el.getBoundingClientRect();
      const clips = el !== top && el !== owner && s.display !== 'inline' && (s.overflowX !== 'visible' || /paint|strict|content/.test(s.contain));
      const content = rtl ? rect(box.right - el.scrollWidth, 0, box.right, 0) : rect(box.left, 0, box.left + el.scrollWidth, 0);
      if (sticksOut(box) && box.width > 0 && box.height > 0 && !(el === top && el.localName === 'body')) {
        outermost.push({ el, box });
        done = true;
      } else if (clips) done = true;
      else if (sticksOut(content)) deepest = el;
    }
    const holds = holdsFixed(s);
    const inner = { flow: done, absolute: holds || s.position !== 'static' ? done : cut.absolute, fixed: holds ? done : cut.fixed };
    if (inner.flow && inner.absolute && inner.fixed) return;
    for (const child of childrenOf(el)) {
      if (child.nodeType === Node.ELEMENT_NODE) visit(child, inner);
      else if (!done && child.nodeType === Node.TEXT_NODE && child.data.trim()) {
        const box = linesOf(child).find(sticksOut);
        if (box) outermost.push({ el, box, text: child });
      }
    }
  };
  visit(top, { flow: false, absolute: false, fixed: true });
  return { outermost, deepest };
}

/** Turns what sticks out into causes: the content that stretches a box, the row that pushes it out, or the box. */
function blame(outermost, room) {
  const causes = new Map(), families = new Map();
  const add = (cause) => causes.has(cause.el) || causes.set(cause.el, cause);
  for (const item of outermost) {
    if (item.text) {
      add({ ...item, why: textReason(item.text) });
      continue;
    }
    let parent = parentOf(item.el);
    while (parent && styleOf(parent).display === 'contents') parent = parentOf(parent);
    if (!families.has(parent)) families.set(parent, []);
    families.get(parent).push(item);
  }
  for (const [parent, items] of families) {
    const placed = items.filter(({ el }) => styleOf(el).position === 'absolute'), flow = items.filter((i) => !placed.includes(i));
    placed.map(wide).forEach(add);
    const inner = flow.map((item) => ({ stretched: item.el, ...stretcher(item, room) })).filter((cause) => cause.el);
    if (inner.length) inner.forEach(add);
    else if (flow.length && parent && flow.every((item) => item.box.width <= room) && isRow(parent, flow[0])) {
      const boxes = [parent.getBoundingClientRect(), ...flow.map((item) => item.box)];
      const box = boxes.reduce((a, b) => rect(Math.min(a.left, b.left), a.top, Math.max(a.right, b.right), a.bottom));
      add({ el: parent, box, why: `holds a ${px(widthOf(box))} row that does not wrap and` });
    } else flow.map(wide).forEach(add);
  }
  return [...causes.values()];
}

const wide = ({ el, box }) => ({ el, box, why: `is ${px(widthOf(box))} wide and` });

function textReason(text) {
  if (/^(nowrap|pre)$/.test(styleOf(parentOf(text)).whiteSpace)) return 'has a line that does not wrap and';
  const word = text.data.split(/\s+/).reduce((a, b) => (b.length > a.length ? b : a));
  if (word.length < 20) return `is ${px(parentOf(text).getBoundingClientRect().width)} wide, too narrow for its text, which`;
  return `has a word of ${[...word].length} characters that does not break and`;
}

function isRow(parent, { el, box }) {
  const s = styleOf(parent);
  if (!/flex|grid/.test(s.display) && s.whiteSpace !== 'nowrap') return false;
  return [...childrenOf(parent)].some((other) => {
    if (other === el || other.nodeType !== Node.ELEMENT_NODE) return false;
    const r = other.getBoundingClientRect();
    return r.width > 0 && r.top < box.bottom && r.bottom > box.top;
  });
}

/** Whether a style rule sets the element's width outright. Without the typed object model only inline widths show. */
function hasOwnWidth(el, box) {
  const width = String(el.computedStyleMap?.().get('width') ?? el.style?.width);
  const least = styleOf(el).minWidth;
  return (width.endsWith('px') && parseFloat(width) > box.width * 0.7) || (least.endsWith('px') && parseFloat(least) > box.width * 0.7);
}

/** The content that makes a box as wide as it is, if the box takes its width from its content. */
function stretcher({ el, box }, room) {
  const s = styleOf(el), parent = parentOf(el);
  const fits = /inline|table/.test(s.display) || s.float !== 'none' || el.localName === 'fieldset' || (parent && /flex|grid/.test(styleOf(parent).display));
  if (!fits || hasOwnWidth(el, box)) return null;
  const search = (within, least) => {
    for (const child of childrenOf(within)) {
      if (child.nodeType === Node.TEXT_NODE) {
        const unbroken = /^(nowrap|pre)$/.test(styleOf(within).whiteSpace) || /\S{24}/.test(child.data);
        const line = unbroken && linesOf(child).find((r) => r.width >= least);
        if (line && line.width > room / 2) return { el: within, box, why: textReason(child) };
      } else if (child.nodeType === Node.ELEMENT_NODE) {
        const r = child.getBoundingClientRect(), cs = styleOf(child);
        if (r.width < least && cs.display !== 'contents') continue;
        if (r.width > room / 2 && hasOwnWidth(child, r)) return { ...wide({ el: child, box: r }), box };
        const found = search(child, least);
        if (found) return found;
        if (r.width > room / 2 && (REPLACED.test(child.localName) || cs.display === 'table')) return wide({ el: child, box: r });
      }
    }
    return null;
  };
  return search(el, Math.min(room, box.width * 0.7));
}

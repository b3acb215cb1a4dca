// Helpers shared by every layout script.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Rect */
/** @typedef {{path: string, left: number, top: number}} Scroll */
/**
 * A fault as Go receives it.
 * @typedef {object} Fault
 * @property {string} kind
 * @property {string} key the same at every width
 * @property {string} path the address of the element at fault
 * @property {string} element
 * @property {string} message
 * @property {number} size how bad it is, in pixels
 * @property {Rect[]} marks in CSS pixels of the top document: the element, then whatever it collides with
 * @property {Scroll[]} [view] the scroll positions at which the marks hold, if not the present ones
 * @property {string[]} [causes] faults that share one of these are symptoms of one cause
 * @property {string[]} [like] faults of a kind that share one of these are copies of one another
 * @property {boolean} [atEdge] it is about something that passes the side of the viewport
 * @property {boolean} [doubtful] it may be a design, which only other widths can tell
 * @property {boolean} [harmless] it is no fault at this width, but neither are the parties apart
 * @property {Proof} [proof]
 */
/** @typedef {{path: string, child: number}} Layer an element, or with `child` one of its text nodes */
/**
 * What the pixels of an area must show for there to be a fault. proof.go has the claims.
 * @typedef {{claim: 'paints'|'edge'|'meet'|'mingle'|'underlies'|'hides', area: Rect, layers: Layer[], edge?: Rect}} Proof
 */
/** @typedef {{doubtful?: boolean, report: () => object}} Candidate naming an element is costly, so that waits until a fault is listed */

export const styleOf = (el, pseudo) => el.ownerDocument.defaultView.getComputedStyle(el, pseudo);
export const rect = (left, top, right, bottom) => ({ left, top, right, bottom });
export const widthOf = (r) => r.right - r.left;
export const heightOf = (r) => r.bottom - r.top;
export const shift = (r, x, y) => rect(r.left + x, r.top + y, r.right + x, r.bottom + y);
export const px = (n) => `${Math.round(n)} px`;
export const squash = (text) => (text ?? '').replace(/\s+/g, ' ').trim();
export const REPLACED = /^(img|video|canvas|svg|iframe|object|embed)$/;

/** The nodes that are rendered as an element's children, through open shadow roots and slots. */
export function childrenOf(el) {
  if (el.shadowRoot) return el.shadowRoot.childNodes;
  if (el.localName === 'slot' && el.assignedNodes?.().length) return el.assignedNodes();
  if (el.localName === 'details' && !el.open) return el.querySelectorAll(':scope > summary');
  return REPLACED.test(el.localName) || /^(select|textarea|audio|progress|meter)$/.test(el.localName) ? [] : el.childNodes;
}

export const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;

/** The document of a loaded same-origin frame, or null. */
export const documentIn = (el) => (el.localName === 'iframe' && el.contentDocument?.body ? el.contentDocument : null);

/** Where a document's viewport starts in the top viewport. */
export function originOf(doc) {
  const frame = doc === document ? null : doc.defaultView.frameElement;
  if (!frame) return { x: 0, y: 0 };
  const outer = originOf(frame.ownerDocument), r = frame.getBoundingClientRect(), s = styleOf(frame);
  return {
    x: outer.x + r.left + frame.clientLeft + parseFloat(s.paddingLeft),
    y: outer.y + r.top + frame.clientTop + parseFloat(s.paddingTop),
  };
}

export const scrollerOf = (doc) => doc.scrollingElement ?? doc.documentElement;

/** The element whose overflow property the viewport takes over. */
export function viewportOwner(doc) {
  return doc.body && styleOf(doc.documentElement).overflow === 'visible' ? doc.body : doc.documentElement;
}

export const isRTL = (doc) => styleOf(doc.body ?? doc.documentElement).direction === 'rtl';

/** Whether fixed descendants are placed against this element instead of the viewport. */
export function holdsFixed(s) {
  return s.transform !== 'none' || s.translate !== 'none' || s.filter !== 'none' ||
    /paint|layout|strict|content/.test(s.contain) || s.willChange.includes('transform');
}

/** An element's address: child indexes, with "s" for a shadow root and "f" for a frame. It survives re-rendering. */
export function pathOf(el) {
  const steps = [];
  for (let node = el; node !== document;) {
    if (node.nodeType === Node.ELEMENT_NODE) {
      let index = 0;
      for (let before = node; (before = before.previousElementSibling);) index++;
      steps.push(index);
      node = node.parentNode;
    } else {
      const framed = node.nodeType === Node.DOCUMENT_NODE;
      steps.push(framed ? 'f' : 's');
      node = framed ? node.defaultView.frameElement : node.host;
    }
  }
  return steps.reverse().join('/');
}

function quote(text) {
  const letters = [...squash(text.slice(0, 400))];
  return `"${letters.length > 40 ? letters.slice(0, 39).join('').trimEnd() + '…' : letters.join('')}"`;
}

function ownSelector(el) {
  if (el.id) return `${el.localName}#${CSS.escape(el.id.slice(0, 60))}`;
  return el.localName + [...el.classList].filter((c) => c.length <= 30).slice(0, 2).map((c) => '.' + CSS.escape(c)).join('');
}

/** A short selector, with ">>" where it enters a shadow root or a frame. */
export function selectorOf(el) {
  let selector = ownSelector(el);
  if (selector === el.localName) {
    const anchor = el.parentElement?.closest('[id]:not([id=""]), [class]:not([class=""])');
    if (anchor && !/^(html|body)$/.test(anchor.localName)) selector = `${ownSelector(anchor)} ${selector}`;
  }
  const outer = el.getRootNode().host ?? (el.ownerDocument === document ? null : el.ownerDocument.defaultView.frameElement);
  return outer ? `${ownSelector(outer)} >> ${selector}` : selector;
}

const NOUNS = new Map(Object.entries({
  a: 'link', button: 'button', summary: 'button', img: 'image', svg: 'image', video: 'video', canvas: 'canvas',
  iframe: 'frame', table: 'table', td: 'cell', th: 'cell', p: 'paragraph', pre: 'code block', label: 'label',
  select: 'dropdown', textarea: 'field', nav: 'navigation', header: 'header', footer: 'footer', ul: 'list', ol: 'list',
  li: 'list item', form: 'form', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading',
}));

export function nounOf(el) {
  const role = el.getAttribute('role');
  if (/^[a-z]{3,20}$/.test(role ?? '') && !/^(none|presentation)$/.test(role)) return role;
  if (el.localName !== 'input') return NOUNS.get(el.localName) ?? 'element';
  if (/^(checkbox|radio)$/.test(el.type)) return el.type;
  return /^(submit|button|reset|image)$/.test(el.type) ? 'button' : 'field';
}

/** An element as a person would name it, then its selector. What was typed into a field is never quoted. */
export function describe(el) {
  if (el === el.ownerDocument.body || el === el.ownerDocument.documentElement) return `the page (${selectorOf(el)})`;
  const noun = nounOf(el), field = /^(input|select|textarea)$/.test(el.localName);
  const own = field ? (noun === 'button' ? el.value : el.labels?.[0]?.innerText) : (el.caption ?? el).innerText;
  const name = [el.getAttribute('aria-label'), el.getAttribute('alt'), own, el.getAttribute('placeholder'), el.getAttribute('title')]
    .find((text) => text?.trim());
  return `the ${name ? quote(name.trim()) + ' ' : ''}${noun} (${selectorOf(el)})`;
}

/** @type {Range | undefined} */
let lineRange;

/** The boxes of a text node's lines, or of a part of it, in its own viewport. */
export function linesOf(text, start = 0, end = text.length) {
  const range = (lineRange ??= new Range());
  range.setStart(text, start);
  range.setEnd(text, end);
  return [...range.getClientRects()].filter((r) => r.width > 0 && r.height > 0);
}

/** What Go needs to plan a screenshot: the top document's area, which starts left of 0 when it overflows in RTL. */
export function pageArea() {
  const s = scrollerOf(document), width = Math.max(s.scrollWidth, s.clientWidth);
  const left = isRTL(document) ? s.clientWidth - width : 0;
  return rect(left, 0, left + width, Math.max(s.scrollHeight, innerHeight));
}

/** The element at an address from pathOf, if it is still there. */
export function elementAt(path) {
  return path.split('/').reduce((node, step) => (step === 's' ? node?.shadowRoot : step === 'f' ? node?.contentDocument : node?.children[step]), document);
}

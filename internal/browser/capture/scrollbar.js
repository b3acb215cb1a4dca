// The browser draws no scrollbars. On a desktop one takes room from the page, but not from `100vw`.

/** The width of Chromium's scrollbar on Windows and Linux. */
export const SCROLLBAR = 15;

/** A viewport up to this width stands for a phone or a tablet, whose scrollbars lie over the page. */
const TABLET = 768;

/** Whether a desktop browser would take a scrollbar's room from this page and still count it in `100vw`. */
export function lacksScrollbar() {
  const root = document.scrollingElement, html = document.documentElement, { body } = document;
  if (!root || !body || innerWidth <= TABLET || innerWidth > root.clientWidth || root.scrollHeight <= root.clientHeight) return false;
  const own = getComputedStyle(html), owner = own.overflow === 'visible' ? body : html;
  if (matchMedia('(pointer: coarse)').matches || /hidden|clip/.test(getComputedStyle(owner).overflow)) return false;
  // Where the root always keeps the room, it is taken from `vw` too.
  if (own.overflowY === 'scroll' || own.scrollbarGutter.includes('stable') || own.scrollbarWidth === 'none') return false;
  const hidden = (/** @type {CSSStyleDeclaration} */ bar) => bar.display === 'none' || bar.width === '0px';
  // A script that measures the scrollbar, to correct `vw` by it, finds none here.
  const measures = (/** @type {HTMLElement} */ el) => [...el.style].some((name) => /^--.*(scroll|vw|width)/i.test(name));
  return ![html, body].some((el) => hidden(getComputedStyle(el, '::-webkit-scrollbar')) || measures(el));
}

/**
 * Whether an element's width comes from a length, which `vw` is, and not from its parent. Only some browsers tell.
 * @param {Element} el
 */
export function isRigid(el) {
  const styles = el.computedStyleMap?.();
  return !!styles && ['width', 'min-width', 'flex-basis', 'margin-right'].some((name) => {
    const length = /([\d.]+)px/.exec(String(styles.get(name)));
    return Number(length?.[1]) >= el.clientWidth * 0.45;
  });
}

/** Whether the page has a box that may not give way to a scrollbar. It changes no layout, and so is cheap. */
export function mayOverflowScrollbar() {
  if (!lacksScrollbar()) return false;
  const width = innerWidth;
  /** @type {(el: Element) => boolean} */
  const holdsRigid = (el) => {
    const r = el.getBoundingClientRect();
    if (r.width > 0 && r.width < width / 5) return false;
    const reaches = r.width > 0 && (Math.abs(r.right - width) < 1 || r.width > width - 1);
    return reaches && isRigid(el) || [...el.children].some(holdsRigid);
  };
  return holdsRigid(document.documentElement);
}

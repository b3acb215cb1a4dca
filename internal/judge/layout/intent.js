// Signs that hiding or stacking is deliberate.

import { heightOf, REPLACED, scrollerOf, squash, styleOf, widthOf } from './dom.js';
import { alphaOf, areaOf, encloses, floats, holds, reachable } from './scene.js';

const POPUP_ROLE = /^(dialog|alertdialog|menu|listbox|tooltip)$/;
export const POPUP_NAME = /modal|dialog|pop-?(up|over|per)|dropdown|sub-?menu|flyout|tooltip|toast|snackbar|drawer|off-?canvas|cookie|consent|lightbox|suggest|autocomplete|picker|loading|spinner|skip/i;
export const SLIDER_NAME = /carousel|slider|slides|swiper|slick|splide|glide|embla|flickity|marquee|ticker/i;
const MORE = /\b(more|expand|show all|see all|view all|continue reading|full)\b/i;

/** The words that a page's author gave an element. Those on the body are about the whole page. */
export const namesOf = (el) => /^(html|body)$/.test(el.localName) ? '' : `${el.localName} ${el.getAttribute('id') ?? ''} ${el.getAttribute('class') ?? ''} ${el.getAttribute('aria-roledescription') ?? ''}`;
export const descendantsOf = (scene, box) => scene.boxes.slice(box.index + 1, box.last + 1);

/** The ancestors of a box, from itself outwards, that do not also hold the other. */
export function branchOf(box, other) {
  const branch = [];
  for (let b = box; b && !holds(b, other); b = b.parent) branch.push(b);
  return branch;
}

/** How much of what lies under a box it hides, from 0 to 1. An image counts as opaque. */
export function paintOf(box) {
  if (!box.shown) return 0;
  return (box.paint ??= box.opacity * (box.style.backgroundClip === 'text' ? 0 : isPicture(box) ? 1 : alphaOf(box.style.backgroundColor)));
}

export function isPicture({ el, style }) {
  if (REPLACED.test(el.localName)) return true;
  const image = style.backgroundImage;
  return image !== 'none' && (image.includes('url(') || !/rgba\(|\/ 0/.test(image));
}

/** Whether anything of a box can be seen. */
export function isPainted(scene, box) {
  const paints = (b) => b.shown && areaOf(reachable(b.rect, b.clip)) > 4 && (paintOf(b) > 0.05 || b.style.backgroundImage !== 'none' ||
    (b.style.backdropFilter ?? 'none') !== 'none' || [...b.el.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim()));
  return (box.painted ??= paints(box) || descendantsOf(scene, box).some(paints));
}

/** Whether a box is an open dialog, menu or the like, which covers the page until it is dismissed. */
export function isPopup(scene, box) {
  return (box.popup ??= (looksLikePopup(box) || isBackdrop(box)) && isPainted(scene, box));
}

function looksLikePopup(box) {
  const { el, style } = box;
  if (el.matches('dialog[open], [aria-modal=true]') || POPUP_ROLE.test(el.getAttribute('role') ?? '')) return true;
  if (!floats(box)) return false;
  if (el.matches('[popover], [role=alert], [role=status], [aria-live], [aria-busy=true], [aria-busy=true] > *, details[open] > *, a[href^="#"]:focus')) return true;
  if (POPUP_NAME.test(namesOf(el)) || box.position === 'fixed' && !spansHeight(box) && canBeClosed(el)) return true;
  if (el.id && el.getRootNode().querySelector(`[aria-expanded=true][aria-controls~="${CSS.escape(el.id)}"]`)) return true;
  const opener = el.previousElementSibling;
  if (opener?.matches('[aria-expanded=true], a:hover, button:hover, :focus') || opener?.querySelector(':scope > [aria-expanded=true]')) return true;
  // A shadow lifts a panel above the page; a bar across the whole screen has one too, and stays.
  const raised = style.boxShadow !== 'none' && !spansWidth(box);
  return raised && (box.position === 'absolute' ? style.zIndex > 0 || heightOf(box.rect) > 60 && el.querySelectorAll('a, button, li').length > 1 : !spansHeight(box) && areaOf(box.rect) > 10000);
}

const canBeClosed = (el) => [...el.querySelectorAll('a, button, [role=button]')].slice(0, 20).some((control) => control.checkVisibility() &&
  (/close|dismiss/i.test(`${namesOf(control)} ${control.getAttribute('aria-label')}`) || /^([×✕✖x]|close|dismiss|got it)$/i.test(squash(control.textContent))));
const spansWidth = (box) => widthOf(box.rect) >= scrollerOf(box.el.ownerDocument).clientWidth * 0.95;
const spansHeight = (box) => heightOf(box.rect) >= scrollerOf(box.el.ownerDocument).clientHeight * 0.8;
const isBackdrop = (box) => (box.position === 'fixed' || floats(box) && /backdrop|overlay|scrim/i.test(namesOf(box.el))) && spansWidth(box) && spansHeight(box);

/** Whether `cover` lies over `box` on purpose. */
export function coversOnPurpose(scene, cover, box) {
  const branch = branchOf(cover, box);
  if (branch.some((b) => isPopup(scene, b))) return true;
  // An open menu often spreads a clear sheet over the page, to catch the click that closes it.
  if (branch.some((b) => isBackdrop(b))) return (scene.hasPopup ??= scene.boxes.some((b) => floats(b) && looksLikePopup(b) && isPainted(scene, b)));
  return isStacked(scene, branch, box);
}

/** Whether one panel wholly replaces another, as slides, the faces of a card, or a row over its swipe actions do. */
function isStacked(scene, branch, box) {
  const top = branch.at(-1), under = top && branchOf(box, top).at(-1);
  if (!under || top.layer !== under.layer || !encloses(top.rect, under.rect)) return false;
  return branch.some((b) => paintOf(b) > 0.3 && encloses(b.rect, under.rect) && (encloses(under.rect, b.rect) || encloses(b.rect, top.parent.rect) || floats(under))) ||
    (encloses(under.rect, top.rect) && descendantsOf(scene, top).some((b) => paintOf(b) > 0.3 && encloses(b.rect, under.rect)));
}

/** Whether a box is a count or tag pinned to a corner, or a floating action button. */
export function isBadge(box) {
  const width = widthOf(box.rect), height = heightOf(box.rect);
  if (box.position === 'fixed') return width <= 80 && height <= 80;
  return box.position === 'absolute' && height <= 28 && width <= 48;
}

/** Whether the content of a clipping box is moved through it: a carousel, a ticker, or a canvas to pan. */
export function isSlider(scene, frame, box) {
  const branch = branchOf(box, frame);
  if ([...branch, frame, frame.parent].some((b) => b && (SLIDER_NAME.test(namesOf(b.el)) || /grab|move/.test(b.style.cursor)))) return true;
  if (frame.el.scrollLeft || frame.el.scrollTop) return true;
  const slide = branch.find((b) => [b.el.previousElementSibling, b.el.nextElementSibling].some((el) => {
    const r = scene.byElement.get(el)?.rect;
    return r && Math.abs(r.top - b.rect.top) < 2 && r.left !== b.rect.left;
  }));
  if (!slide) return false;
  if (branch.some((b) => b.style.transform !== 'none' || b.style.translate !== 'none' || /transform/.test(b.style.transitionProperty))) return true;
  return controlsNear(frame).some((el) => /\b(next|prev|previous|scroll)\b|^[‹›<>←→«»❮❯]$/i.test(squash(el.getAttribute('aria-label') ?? el.textContent)));
}

/** The controls within a box and its nearest siblings. */
function controlsNear({ el }) {
  const selector = 'button, a, label, summary, [role=button]', next = el.nextElementSibling;
  return [el, el.previousElementSibling, next, next?.nextElementSibling].filter((near) => near?.checkVisibility())
    .flatMap((near) => (near.matches(selector) ? [near] : [...near.querySelectorAll(selector)].slice(0, 20)));
}

/** Whether a box fades at its edge, to say that it holds more than it shows. */
export function fadesOut(frame) {
  const fades = (s) => s.position === 'absolute' && /gradient/.test(s.backgroundImage) && /rgba\(|\/ 0/.test(s.backgroundImage);
  return (frame.fades ??= frame.style.maskImage !== 'none' || fades(styleOf(frame.el, '::after')) || fades(styleOf(frame.el, '::before')) ||
    [...frame.el.children, frame.el.nextElementSibling].some((el) => el && fades(styleOf(el))));
}

/** Whether a control beside a box opens it in place. A link to another page does not. */
export function hasExpander(frame) {
  return (frame.expands ??= controlsNear(frame).some((el) => !frame.el.contains(el) && !el.matches('a[href]:not([href^="#"]), [aria-haspopup]') &&
    (el.getAttribute('aria-expanded') === 'false' || MORE.test(el.textContent))));
}

/** Whether the same words are drawn a second time in the same place, as for a two-tone label or a fill effect. */
export function hasTwin(scene, run) {
  const placeOf = ({ node, lines: [first] }) => `${Math.round(first.left)},${Math.round(first.top)},${squash(node.data)}`;
  if (!scene.places) {
    scene.places = new Map();
    for (const place of scene.runs.map(placeOf)) scene.places.set(place, scene.places.has(place));
  }
  return scene.places.get(placeOf(run));
}

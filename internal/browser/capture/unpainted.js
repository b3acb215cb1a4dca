// Finds the pictures in view that have yet to arrive, and so may still change the vitals.

import { native } from '../script/native.js';

/** @typedef {{el: Element, area: number}} Unpainted area is 0 while the picture has no size. */

/** How much of an element is in view; 0 for one that has no size yet, and -1 for one that is elsewhere. @param {Element} el */
function areaInView(el) {
  const { left, top, right, bottom } = el.getBoundingClientRect();
  const width = Math.min(right, innerWidth) - Math.max(left, 0);
  const height = Math.min(bottom, innerHeight) - Math.max(top, 0);
  return width < 0 || height < 0 || !el.checkVisibility({ visibilityProperty: true }) ? -1 : width * height;
}

/** @param {Document | ShadowRoot} root @returns {Element[]} */
const allIn = (root) => [...root.querySelectorAll('*')].flatMap((el) => (el.shadowRoot ? [el, ...allIn(el.shadowRoot)] : [el]));

/** @param {Element} el @param {string[]} urls */
function awaits(el, urls) {
  if (el instanceof HTMLImageElement) return !el.complete;
  if (el instanceof HTMLVideoElement) return el.poster ? urls.includes(el.poster) : el.readyState === 0 && el.networkState === el.NETWORK_LOADING;
  if (urls.length === 0) return false;
  if (el instanceof SVGImageElement) return urls.includes(URL.parse(el.href.baseVal, el.baseURI)?.href ?? '');
  const backgrounds = [null, '::before', '::after'].map((part) => getComputedStyle(el, part).backgroundImage).join();
  return urls.some((url) => backgrounds.includes(url));
}

/** Largest first. @param {string[]} urls Of the images that are on their way. @returns {Unpainted[]} */
export const unpainted = (urls) =>
  allIn(document)
    .filter((el) => awaits(el, urls))
    .map((el) => ({ el, area: areaInView(el) }))
    .filter(({ area }) => area >= 0)
    .sort((a, b) => b.area - a.area);

/** All that an image may be loading; the browser names its choice only once that has come. @param {HTMLImageElement} image */
function addressesOf(image) {
  const sources = image.parentElement instanceof HTMLPictureElement ? [...image.parentElement.querySelectorAll('source')] : [];
  const candidates = [image, ...sources].flatMap(({ srcset }) => srcset.split(/\s+|(?<=\d[wx]),/)).map((word) => word.replace(/,$/, ''));
  return [image.src, ...candidates].map((address) => URL.parse(address, image.baseURI)?.href.split('#')[0]);
}

/**
 * The images that have their place on the page, so that it is known what they could change.
 * One that is hidden, or no part of the page, may be shown anywhere once it has come.
 * @param {string[]} urls Of the images that are on their way.
 */
export function placed(urls) {
  if (urls.length === 0) return [];
  const shown = allIn(document).filter((el) => el.checkVisibility({ visibilityProperty: true }) || el.matches('[width="0"], [width="1"]'));
  const waiting = shown.filter((el) => awaits(el, urls));
  return urls.filter((url) => waiting.some((el) => (el instanceof HTMLImageElement ? addressesOf(el).includes(url) : awaits(el, [url]))));
}

/**
 * The browser reports no paint after the first input. These are the images that were loading then,
 * and those of them that have arrived since.
 * @type {{images: Set<Element> | null, arrived: Array<Unpainted & {at: number}>}}
 */
export const cutOff = { images: null, arrived: [] };

/** @param {Event} event */
function noteInput(event) {
  if (!event.isTrusted || cutOff.images) return;
  const loading = [...document.images].filter((image) => !image.complete);
  cutOff.images = new Set(loading);
  for (const el of loading.filter((image) => areaInView(image) >= 0)) {
    const arrive = () => cutOff.arrived.push({ el, area: Math.min(areaInView(el), el.naturalWidth * el.naturalHeight), at: native.now() });
    el.addEventListener('load', arrive, { once: true });
  }
}

if (window === window.top) for (const type of ['pointerdown', 'keydown']) addEventListener(type, noteInput, { capture: true, passive: true });

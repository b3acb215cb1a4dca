// Measures how far the page overflows its window.

import { native, nextFrame } from '../script/native.js';
import { mayOverflowScrollbar, SCROLLBAR } from './scrollbar.js';

/** How many pixels the page is wider than its window, once it has loaded. */
export function excessWidth() {
  const root = document.scrollingElement;
  return root && document.readyState === 'complete' ? root.scrollWidth - root.clientWidth : 0;
}

/** The excess width, or what a desktop's scrollbar may add to a page that has none. */
export const likelyExcess = () => excessWidth() || (mayOverflowScrollbar() ? SCROLLBAR : 0);

/** The excess width once it has stayed the same for two frames, or after half a second. */
export async function steadyExcess() {
  const limit = native.now() + 500;
  for (let same = 0, last = excessWidth(); same < 2 && native.now() < limit; last = excessWidth()) {
    await nextFrame();
    same = excessWidth() === last ? same + 1 : 0;
  }
  return likelyExcess();
}

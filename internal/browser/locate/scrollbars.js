// Scroll bars that a page draws itself.

/** Whether a script scrolls el, whose overflow is hidden: it has a scroll bar of the page's own making. @param {Element} el */
export function hasDrawnScrollbar(el) {
  const isBar = (/** @type {Element | null} */ near) =>
    !!near?.matches('[role=scrollbar], [class*=scrollbar i], [class*=__rail]') && getComputedStyle(near).position === 'absolute';
  return [el.lastElementChild, el.lastElementChild?.previousElementSibling ?? null, el.nextElementSibling].some(isBar);
}

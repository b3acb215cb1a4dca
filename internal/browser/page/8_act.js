// Gets an element ready for real input, and refuses one that a person could not use.

/**
 * @typedef {object} Readiness As browser.readiness.
 * @property {string} [obstacle] Why the element cannot be used yet.
 * @property {boolean} [unsure] Playwright may know better.
 * @property {{x: number, y: number}} [point] Where to point, in the frame's viewport.
 * @property {{x: number, y: number}} [offset] The same point, in the held element's padding box.
 * @property {boolean} [typeable] The field has the focus and its text is selected.
 */

/**
 * Looks for a target and, if it matches one element, readies that for an action.
 * @param {{query: Query, need: string, action: number, attempt: number, guard: boolean}} request
 */
async function prepare({ query, need, action, attempt, guard }) {
  const sight = look(query);
  const excess = excessWidth();
  if (!held) return { ...sight, excess };
  const el = held;
  mark(action);
  /** @type {Readiness} */
  let ready = {};
  if (need !== 'hover' && need !== 'present' && sight.element.disabled) ready = { obstacle: 'is disabled' };
  else if (need === 'click' || need === 'hover') ready = await readyPointer(el, attempt, query);
  else if (need === 'fill') ready = readyText(el);
  else if (need === 'type' && el.readOnly) ready = { obstacle: 'is read-only' };
  else if (need === 'focus' || need === 'type') ready = readyFocus(el);
  if (ready.point && guard) arm(held);
  return { ...sight, ...ready, excess };
}

/** Ways to scroll, tried in turn to get out from under sticky bars. @type {ScrollLogicalPosition[]} */
const alignments = ['center', 'end', 'start'];

/** @param {Element} el @param {number} attempt @param {Query} query @returns {Promise<Readiness>} */
async function readyPointer(el, attempt, query) {
  const surfaces = [el, ...(checkedOf(el) === null ? [] : labelElements(el))].filter(isVisible);
  if (surfaces.length === 0) return { obstacle: 'is hidden' };
  const ready = aim(el, surfaces);
  // Animations inside shadow roots are not among the document's.
  if (ready.point && isCalm() && el.getRootNode() === document && !closest(el, (up) => !!up.assignedSlot)) return take(ready);
  if (!ready.point) {
    const block = alignments[attempt % alignments.length];
    surfaces[0].scrollIntoView({ block, inline: 'center', behavior: 'instant' });
  }
  const seen = mutations;
  if (!(await isStill(surfaces[0]))) return { obstacle: el.isConnected ? 'keeps moving' : 'keeps being replaced' };
  memo = newMemo();
  if (mutations !== seen) {
    const { elements } = resolve(query.target, query.search);
    if (elements.length !== 1 || (elements[0] !== el && labelledControl(elements[0]) !== el)) return { obstacle: 'keeps being replaced' };
  }
  return take(aim(el, surfaces));
}

/** Holds what the pointer will hit. @param {Readiness & {surface?: Element}} ready @returns {Readiness} */
function take(ready) {
  if (ready.point) held = ready.surface;
  return { ...ready, surface: undefined };
}

/** Whether el has the same box in two frames running. @param {Element} el */
async function isStill(el) {
  const box = () => native.stringify(el.getBoundingClientRect());
  await nextFrame();
  const [first, time] = [box(), document.timeline.currentTime];
  const drawn = await nextFrame();
  // On a busy machine two frames can show the same instant of an animation.
  const advanced = drawn && document.timeline.currentTime - time > 5;
  return (advanced || document.hidden || (drawn && document.getAnimations().length === 0)) && el.isConnected && box() === first;
}

/**
 * Finds a point at which a click reaches el, itself or through a label.
 * @param {Element} el
 * @param {Element[]} surfaces el and its labels.
 * @returns {Readiness & {surface?: Element}}
 */
function aim(el, surfaces) {
  let cover = null;
  for (const surface of surfaces) {
    for (const { x, y } of pointsOn(surface, surface !== el)) {
      const hit = elementAt(x, y);
      // A link inside a label takes the click for itself.
      const taker = closest(hit, (up) => up === surface || (surface !== el && up !== el && up.matches('a[href], button, input')));
      if (taker === surface || (surface === el && hit && encloses(clickReceiver(el), hit))) {
        const box = surface.getBoundingClientRect();
        return { surface, point: { x, y }, offset: { x: x - box.x - surface.clientLeft, y: y - box.y - surface.clientTop } };
      }
      cover ??= hit;
    }
  }
  if (!cover) return { obstacle: 'is outside the window', unsure: true };
  if (styleOf(el).pointerEvents === 'none') return { obstacle: 'takes no pointer events' };
  return { obstacle: `is covered by ${sketch(cover)}`, unsure: true };
}

/** The button or link that el is a part of, else el. @param {Element} el */
const clickReceiver = (el) => (isField(el) ? el : (closest(el, (up) => up.matches('button, a, [role=button], [role=link]')) ?? el));

/** The middle of what shows of el's first box; for a label, its ends too. @param {Element} el @param {boolean} ends */
function pointsOn(el, ends) {
  const range = document.createRange();
  range.selectNodeContents(el);
  for (const box of styleOf(el).display === 'contents' ? range.getClientRects() : el.getClientRects()) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (right <= left || bottom <= top || (right - left) * (bottom - top) < 1) continue;
    const xs = ends ? [(left + right) / 2, left + 4, right - 4] : [(left + right) / 2];
    return xs.map((x) => ({ x, y: (top + bottom) / 2 }));
  }
  return [];
}

const plainTextTypes = setOf('text email password search tel url');
const pickedTypes = setOf('number date time datetime-local month week color range');

/** @param {Element} el @returns {Readiness} */
function readyText(el) {
  const plain = el instanceof HTMLTextAreaElement || (el instanceof HTMLInputElement && plainTextTypes.has(el.type));
  if (!plain && !el.isContentEditable && !(el instanceof HTMLInputElement && pickedTypes.has(el.type))) {
    const remedy = el instanceof HTMLSelectElement ? '; use "I select"' : checkedOf(el) !== null ? '; use "I check"' : '';
    return { obstacle: `is a ${roleOf(el) || el.localName}, which takes no text${remedy}` };
  }
  if (el.readOnly || ariaFlag(el, 'aria-readonly')) return { obstacle: 'is read-only' };
  const ready = readyFocus(el);
  if (ready.obstacle || !plain) return ready;
  el.select();
  return { typeable: true };
}

/** @param {Element} el @returns {Readiness} */
function readyFocus(el) {
  const hasFocus = () => encloses(el, focusedElement()) || el === document.body || (el.isContentEditable && encloses(focusedElement(), el));
  if (hasFocus()) return {};
  let took = false;
  const note = () => (took = true);
  el.addEventListener('focus', note, true);
  el.focus();
  el.removeEventListener('focus', note, true);
  if (hasFocus()) {
    // As after a click behind its text, so that typing adds to it.
    if (typeof el.selectionStart === 'number') el.setSelectionRange(el.value.length, el.value.length);
    return {};
  }
  if (took) return { obstacle: 'hands the focus on to another element' };
  return { obstacle: openModal() && !encloses(openModal(), el) ? 'is behind an open dialog' : 'cannot take the keyboard focus' };
}

/**
 * The page may change between aiming and the click. While a guard is armed, a
 * click that lands elsewhere is swallowed, so that it can be tried again.
 * @type {{receiver: Element, missed: boolean | null} | null}
 */
let guard = null;

/** @param {Event} event */
function guardPointer(event) {
  if (!guard || !event.isTrusted) return;
  guard.missed ??= !event.composedPath().includes(guard.receiver) || isDisabled(guard.receiver);
  if (!guard.missed) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {Element} el */
function arm(el) {
  guard = { receiver: clickReceiver(el), missed: null };
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu']) {
    window.addEventListener(type, guardPointer, true);
  }
}

/**
 * Ends an input. The tick lets a form that it submitted start its navigation.
 * @returns {Promise<{missed: boolean}>}
 */
async function finish() {
  const missed = guard?.missed === true;
  guard = null;
  await delay(0);
  return { missed };
}

/** The facts of the held element, or null once it has left the page. */
function heldFacts() {
  const el = held && labelledControl(held);
  return el?.isConnected && counts(el, { byLabel: true }) ? factsOf(el, {}) : null;
}

/**
 * Finds an option of the held <select>, by its label or else its value.
 * @param {{wanted: string}} request
 * @returns {{indexes?: number[], disabled?: boolean, labels: string[]}} indexes: all that are to be selected.
 */
function findOption({ wanted }) {
  const options = held instanceof HTMLSelectElement ? [...held.options].filter((option) => !option.hidden) : [];
  const matches = wholeMatcher(wanted);
  const label = (/** @type {HTMLOptionElement} */ option) => tidy(option.label).trim();
  const option =
    options.find((o) => matches(label(o)) === exactMatch) ?? options.find((o) => o.value === wanted) ?? options.find((o) => matches(label(o)));
  const labels = options.map(label);
  if (!option) return { labels };
  const kept = held.multiple ? [...held.selectedOptions].filter((o) => o !== option) : [];
  return { indexes: [...kept, option].map((o) => o.index), disabled: option.matches(':disabled'), labels };
}

Object.assign(methods, { prepare, finish, heldFacts, findOption });

// Reports what a target matches, and the facts that steps ask about it.

import { isEqual, occurrences, readable, searchable } from '../../match/textmatch/textmatch.js';
import { noteLook } from '../settle/mutations.js';
import { choicesOf, radiosOf } from './choices.js';
import { comboboxRound } from './combobox.js';
import { nearestElements, shorten, uniqueTarget } from './describe.js';
import { segmentsOf } from './editors.js';
import { forget } from './memo.js';
import { barrierOf } from './modal.js';
import { nameOf } from './names.js';
import { nearMiss } from './nearmiss.js';
import { resolve } from './resolve.js';
import { beginRevealing, dropDoubts, openDoubts, reveal, revealed, withoutScrolling } from './reveal.js';
import { controlRoles, isField, roleOf } from './roles.js';
import { concealment, isSurelyUnseen, readersOnly, textConcealment } from './seen.js';
import { placeConcealment, seenText, showingSeen } from './seentext.js';
import { checkedOf, dimmingOf, expandedOf, isDisabled, isFocused, isMixed, isPassword, selectedOf, valuesOf, wrapsDisabled } from './states.js';
import { piecesOf, rawText, showing, textOf } from './text.js';
import { closest } from './tree.js';
import { undrawn } from './undrawn.js';
/** @import { Search, Target } from './resolve.js' */

/** The element of the last look that found exactly one. @type {Element | null} */
export let held = null;

/** @param {Element | null} el */
export function hold(el) {
  held = el;
}

/**
 * @typedef {object} Query As browser.Query.
 * @property {Target} target
 * @property {Search} search
 * @property {boolean} [text] Read the element's text.
 * @property {string} [compare] Compare its text with this.
 * @property {string} [attribute] Read this attribute.
 * @property {boolean} [nearMiss] If nothing matches, tell of what nearly does.
 * @property {boolean} [undrawn] Tell whether scrolling may draw more matches.
 * @property {boolean} [still] Do not scroll.
 * @property {boolean} [resume] Go on from a look that had more to scroll to.
 */

/**
 * Looks, and scrolls to one place if the answer may depend on what shows there.
 * `more` in the answer asks for another call, to go on to the next.
 * @param {Query} query
 */
export async function lookAround(query) {
  if (!query.resume) beginRevealing();
  let found = look(query);
  let open = unsettled(query, found);
  if (open.length > 0) {
    await reveal(open);
    forget();
    found = look(query);
    open = unsettled(query, found);
  }
  const more = open.length > 0;
  const near = query.nearMiss && found.count === 0 && !more ? nearMiss(query.target) : undefined;
  if (!more) revealed.clear();
  return { ...found, more, nearMiss: near, undrawn: query.undrawn && !more ? undrawn(query.target) : '' };
}

/** What scrolling could show that would change an answer. @param {Query} query @param {ReturnType<typeof look>} found */
function unsettled({ target, search, text, still }, { count, element }) {
  const open = text ? !!element && !(search.partial && 'contains' in element && element.contains) : search.seen && (count === 0 || search.all || !!target.position);
  return open && !still ? openDoubts() : [];
}

/** Looks at the page as it stands. @param {Query} query */
export function look(query) {
  noteLook();
  const { elements, missingScope } = resolve(query.target, { ...query.search, partial: query.search.partial && !query.text });
  held = elements.length === 1 ? elements[0] : null;
  if (held && query.search.byLabel && !query.search.part) held = labelledControl(held);
  if (query.text) dropDoubts();
  return { count: elements.length, missingScope, element: held && factsOf(held, query) };
}

/** The control that el stands for, if el is (in) its label or only submits it. @param {Element} el @returns {Element} */
export function labelledControl(el) {
  const label = isField(el) || controlRoles.has(roleOf(el)) ? null : closest(el, (up) => up instanceof HTMLLabelElement);
  const control = /** @type {HTMLLabelElement | null} */ (label)?.control ?? el;
  return comboboxRound(control) ?? control;
}

export const maxText = 200000;

/** As browser.Element. @param {Element} el @param {Partial<Query>} query */
export function factsOf(el, query) {
  const { x, y, width, height } = el.getBoundingClientRect();
  const facts = {
    tag: el.localName,
    role: roleOf(el),
    box: { x, y, width, height },
    values: valuesOf(el),
    choices: choicesOf(el),
    options: radiosOf(el).map(nameOf),
    segments: segmentsOf(el).length,
    checked: checkedOf(el),
    selected: selectedOf(el),
    expanded: expandedOf(el),
    focused: isFocused(el),
    disabled: isDisabled(closest(el, (up) => up.matches('button')) ?? el) || wrapsDisabled(el),
    dimming: dimmingOf(el),
    barrier: barrierOf(el),
    mixed: isMixed(el),
    password: isPassword(el),
    attribute: query.attribute ? el.getAttribute(query.attribute) : null,
  };
  return query.text ? { ...facts, ...textFacts(el, query.compare ?? '', !!query.search?.partial) } : facts;
}

/**
 * What el says, to the eye or to a screen reader.
 * @param {Element} el
 * @param {string} wanted
 * @param {boolean} partial Only `contains` matters, so the rest of the text is not worth scrolling to.
 */
function textFacts(el, wanted, partial) {
  // What a field shows is its value.
  if (el.matches('textarea, input') && isField(el) && checkedOf(el) === null) {
    const value = searchable(valuesOf(el)[0]).trim();
    return { text: readable(value).slice(0, maxText), contains: occurrences(value, wanted).length > 0, equals: isEqual(value, wanted) };
  }
  const text = partial ? withoutScrolling(() => seenText(el, true)) : seenText(el, true);
  const left = text === rawText(el) ? [] : piecesOf(el).map(({ node }) => textConcealment(node));
  return {
    text: readable(text).slice(0, maxText),
    contains: showingSeen(wanted, true)(el),
    equals: isEqual(text, wanted) || (!partial && isEqual(withoutScrolling(() => seenText(el, false)), wanted)),
    concealed: left.find((why) => why && why !== readersOnly),
  };
}

/**
 * Says why a target did not match exactly one element. As browser.explanation.
 * @param {Query} query
 */
export function explain({ target, search }) {
  const { elements, missingScope, beforePosition } = resolve(target, search);
  if (elements.length > 0) return { matches: elements.slice(0, 5).map(uniqueTarget) };
  const missing = missingScope ?? target;
  const unseen = search.seen && !missingScope ? resolve(target, { ...search, seen: false }).elements : [];
  const hidden = beforePosition || unseen.length > 0 ? unseen : resolve(missing, { ...search, seen: false, scope: !!missingScope, withHidden: true }).elements;
  const nearest = nearestElements(missing, 3 + unseen.length).filter((el) => !search.seen || !(unseen.includes(el) || isSurelyUnseen(el))).slice(0, 3);
  const scopes = !missingScope && target.within && target.text ? resolve(target.within, { scope: true }).elements : [];
  return {
    hidden: hidden.length,
    concealed: unseen.length > 0 ? whyUnseen(unseen[0], target) : null,
    beforePosition,
    scopeText: scopes.length === 1 ? readable(seenText(scopes[0], false)).slice(0, maxText) : null,
    closest: nearest.map((el) => (search.partial && target.text && !missingScope && textOf(el) ? { name: shorten(wholeWords(el), 120) } : uniqueTarget(el))),
  };
}

/** @param {Element} el A match of target but for being unseen. @param {Target} target */
function whyUnseen(el, target) {
  let why = target.text ? null : concealment(el);
  showing(target.text ?? target.has_text ?? target.name ?? '', false, (place) => !!(why ??= placeConcealment(place)))(el);
  return why;
}

/** el's text, with its neighbours' where a word runs on into them. @param {Element} el */
function wholeWords(el) {
  return textOf(closest(el, (up) => showing(textOf(up))(up)) ?? el);
}

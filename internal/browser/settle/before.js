// Remembers the page as it was when an action began, to tell whether a claim held already.

import { held, look } from '../locate/look.js';
import { resolve } from '../locate/resolve.js';
import { textOf } from '../locate/text.js';
import { focusedElement } from '../locate/tree.js';
import { native } from '../script/native.js';
import { listeners } from './mutations.js';
import { copyShown, hasGone, isOpaque, textIn } from './shown.js';

const maxElements = 30000;
const maxText = 200000;

/** What each state of a control is read from: properties, and then attributes. @type {Record<string, [string[], string[]]>} */
const states = {
  value: [['value'], ['aria-valuenow', 'aria-valuetext']],
  checked: [['checked'], ['aria-checked', 'aria-pressed']],
  selected: [['selected', 'checked'], ['aria-selected']],
  expanded: [[], ['aria-expanded']],
  disabled: [['disabled'], ['aria-disabled']],
  enabled: [['disabled'], ['aria-disabled']],
};

/** @param {any} el @returns {Record<string, unknown>} */
const propertiesOf = (el) => ({ value: el.value, checked: el.checked, selected: el.selected, disabled: el.matches(':disabled') });

/**
 * @typedef {object} Before
 * @property {import('./shown.js').Copy} copy
 * @property {Map<Element, Record<string, unknown>>} properties Of the controls.
 * @property {Map<Element, Map<string, string | null>>} attributes The old values of those that have changed.
 * @property {Element | null} focused
 * @property {string} url
 * @property {string} title
 */

/** Null in a document that has seen no action. @type {Before | null} */
export let before = null;

/** What fades in on scrolling counts as shown, since a look would scroll to it. @param {Element} el */
function wasSeen(el) {
  if (isOpaque(el)) return true;
  const { top, bottom } = el.getBoundingClientRect();
  return el.checkVisibility({ visibilityProperty: true }) && (top >= innerHeight || bottom <= 0);
}

export function remember() {
  const root = document.documentElement;
  if (!root) return;
  const copy = copyShown(root, maxElements, wasSeen);
  const controls = [...copy.spans.keys()].filter((el) => 'value' in el);
  const properties = new Map(controls.map((el) => [el, propertiesOf(el)]));
  before = { copy, properties, attributes: new Map(), focused: focusedElement(), url: location.href, title: document.title };
}

listeners.push((records) => {
  for (const { target, attributeName, oldValue } of records) {
    if (!before || !attributeName || !(target instanceof Element) || !before.copy.spans.has(target)) continue;
    const old = before.attributes.get(target) ?? new Map();
    if (!old.has(attributeName)) before.attributes.set(target, old.set(attributeName, oldValue));
  }
});

/** The text that Go was last given. */
let given = '';

/** What Go keeps of the page, for when the action leads to another. As settle.Before. */
export function handOver() {
  if (!before) return null;
  const { copy, url, title } = before;
  const text = [copy.text, ...copy.labels.values()].join(' ');
  const changed = text !== given;
  given = text;
  return { url, title, text: changed ? text.slice(0, maxText) : null, partial: !copy.whole || text.length > maxText };
}

/** Folds loosely, since to take new text for old costs only time. @param {string} text @param {string} words */
export function mentions(text, words) {
  const loosely = (/** @type {string} */ raw) => raw.normalize('NFKC').toUpperCase().replace(/[\s\u00ad\u200b-\u206f'"-]+/g, '');
  return loosely(text).includes(loosely(words));
}

/**
 * @typedef {object} Subject As settle.Subject.
 * @property {import('../locate/look.js').Query} query
 * @property {string} [words] The text that the claim is about.
 * @property {string} [state] Or a key of states, or "focused".
 * @property {string} [attribute] Or an attribute, which has the words.
 */

/** Whether a state of an element that was there before is another now. @param {Before} was @param {Element} el @param {Subject} subject */
function hasChanged(was, el, { state = '', attribute, words }) {
  const old = was.attributes.get(el);
  const differs = (/** @type {string} */ name) => !!old?.has(name) && old.get(name) !== el.getAttribute(name);
  if (attribute) return differs(attribute) && (old?.get(attribute) === null || (!!words && !mentions(old?.get(attribute) ?? '', words)));
  if (state === 'focused') return was.focused !== focusedElement();
  const [properties, attributes] = states[state] ?? [[], []];
  const [then, now] = [was.properties.get(el), propertiesOf(el)];
  return attributes.some(differs) || (!!then && properties.some((name) => then[name] !== now[name]));
}

/** @param {Subject} subject */
export const elementsOf = ({ query }) => (query.search.single ? (look(query), held ? [held] : []) : resolve(query.target, query.search).elements);

/**
 * Says whether what a claim has found was not so before the action. Where it cannot tell, the answer is no.
 * @param {{subject: Subject, sinceMS: number}} request sinceMS: how long ago the action began.
 * @returns {{isNew?: boolean, words?: string}} In a document that the action loaded, only the words, for Go to judge.
 */
export function isNew({ subject, sinceMS }) {
  // Turbo shows its cached copy of a page until the real one has come.
  if (document.documentElement?.hasAttribute('data-turbo-preview')) return {};
  const { state, attribute } = subject;
  const aboutState = !!(state || attribute);
  const elements = elementsOf(subject);
  if (elements.length === 0) return {};
  const words = (!aboutState && subject.words) || textOf(elements[0]).slice(0, 200);
  const was = before;
  if (!was) return native.now() < sinceMS ? { words } : {};
  if (!was.copy.whole) return {};

  const { copy } = was;
  const kept = elements.filter((el) => copy.spans.has(el));
  if (kept.length > 0 && aboutState) return { isNew: hasChanged(was, kept[0], subject) };
  const worded = !aboutState && !!subject.words;
  // Its name may come from elsewhere, as a field's does; then its own text says nothing.
  const hadWords = (/** @type {Element} */ el) => mentions(`${textIn(copy, el)} ${copy.labels.get(el) ?? ''}`, words) || !mentions(textOf(el), words);
  if (worded ? kept.some(hadWords) : kept.length > 0) return {};

  // A page that draws something anew has not made it new.
  const removed = [...copy.spans.keys()].filter((el) => !el.isConnected);
  const goneText = [...copy.runs.filter(hasGone).map(({ data }) => data), ...removed.map((el) => copy.labels.get(el) ?? '')].join('');
  if (words && mentions(goneText, words)) return {};
  const isAlike = (/** @type {Element} */ old) => elements.some((el) => el.localName === old.localName && el.getAttribute('class') === old.getAttribute('class'));
  return { isNew: (worded && mentions(textOf(elements[0]), words)) || !removed.some(isAlike) };
}

// Finds targets for what a caller describes in a few words.

import { fold } from '../../match/textmatch/textmatch.js';
import { isClickable } from './controls.js';
import { isOffered, likeness } from './describe.js';
import { iconWords } from './icons.js';
import { nameOf, placeholderOf } from './names.js';
import { captionOf, offeredTarget } from './offer.js';
import { wordingOf } from './plainest.js';
import { counts, resolve } from './resolve.js';
import { controlRoles, isField, roleOf, setOf } from './roles.js';
import { textOf } from './text.js';
import { allElements, closest, encloses, outermostBelow, parentOf } from './tree.js';
import { testIdOf } from './testid.js';
/** @import { Target } from './resolve.js' */

const fillers = setOf('a an for of in on at to by with next beside near row');
/** @type {Record<string, string[]>} */
const everydayKinds = { combobox: ['dropdown', 'select'], listbox: ['dropdown', 'select'], checkbox: ['box', 'toggle'], switch: ['toggle', 'checkbox'], textbox: ['box'], searchbox: ['box'], img: ['image'] };

/**
 * The visible elements most like the query, each as a target that matches it alone.
 * @param {{query: string, limit: number}} request
 * @returns {{target: Target, score: number}[]}
 */
export function rankTargets({ query, limit }) {
  const whole = fold(query.replaceAll('"', ' '));
  const words = whole.split(' ').filter((word) => word && word !== 'the');
  const ranked = [];
  for (const el of allElements()) {
    if (!isOffered(el) && !(isClickable(el) && counts(el, {}))) continue;
    const kinds = kindsOf(el);
    const named = words.filter((word) => !kinds.includes(word));
    const ofKind = named.length < words.length;
    const wanted = named.filter((word) => !fillers.has(word));
    const texts = textsOf(el).filter((text) => !whole.includes(text) || text === whole || standsIn(whole, text));
    const own = wanted.length === 0 && ofKind ? 0.5 : Math.max(0, ...texts.flatMap((text) => [likeness(wanted.join(' '), text), likeness(whole, text)]));
    if (own < 0.45 && !ofKind) continue;
    const rest = wanted.filter((word) => !texts.some((text) => hasWord(text, word)));
    const around = sharedWithRow(el, rest);
    // A checkbox with no name of its own is known by its row.
    const alike = ofKind && around === 1 ? 0.7 + 0.3 * own : own;
    if (alike < 0.45) continue;
    const usable = isField(el) || controlRoles.has(roleOf(el));
    const otherNumber = around < 1 && rest.some((word) => /^\d+$/.test(word));
    ranked.push({ el, score: alike + (ofKind ? 0.3 : 0) + (usable ? 0.1 : 0) + 0.3 * around - (otherNumber ? 0.3 : 0) });
  }
  ranked.sort((a, b) => b.score - a.score);

  const found = [];
  for (const { el, score } of ranked.slice(0, 2 * limit)) {
    const target = offeredTarget(el);
    const { elements } = resolve(target, { single: true, byLabel: true });
    if (elements.length === 1 && encloses(el, elements[0]) && found.push({ target, score }) === limit) break;
  }
  return found;
}

/** All that el may be known by. Its icon and its id count only if it has no words. @param {Element} el */
function textsOf(el) {
  const texts = [nameOf(el), wordingOf(el), placeholderOf(el), testIdOf(el) ?? '', isField(el) ? (captionOf(el)?.text ?? '') : textOf(el).slice(0, 300)];
  const isWordless = controlRoles.has(roleOf(el)) && !texts.some((text) => /\p{L}/u.test(text));
  const id = (el.getAttribute('id') ?? '').replace(/(?<=[a-z])(?=[A-Z])|[_-]/g, ' ');
  return [...texts, ...(isWordless ? [...iconWords(el), id] : [])].map(fold);
}

/** Whether a word of the query begins with text: "next page" does not ask for "Age". @param {string} query @param {string} text */
const standsIn = (query, text) => ` ${query}`.split(text).slice(0, -1).some((before) => !/[a-z]$/.test(before));

/** The words by which a query may say what kind of thing el is. @param {Element} el */
function kindsOf(el) {
  const role = roleOf(el);
  return [role, ...(everydayKinds[role] ?? []), ...(isField(el) ? ['field', 'input'] : []), ...(el.matches('input[type=date], input[type=file]') ? [el.getAttribute('type')] : [])];
}

/** A number counts only where it stands alone: "Person 3" is not "Person 30". @param {string} text @param {string} word */
const hasWord = (text, word) => (/^\d+$/.test(word) ? text.split(/\D+/).includes(word) : text.includes(word));

/** The share of words that stand in el's row, so that "remove tea" finds the right button. @param {Element} el @param {string[]} words */
function sharedWithRow(el, words) {
  if (words.length === 0) return 0;
  const row = closest(parentOf(el), (up) => ['row', 'listitem', 'article'].includes(roleOf(up))) ?? plainRow(el);
  const text = row ? fold(textOf(row)) : '';
  // "Person 3" is not the row of Person 1, who has 3 orders.
  const together = words.every((word, i) => i === 0 || !/^\d+$/.test(word) || hasPair(text, words[i - 1], word));
  return (words.filter((word) => hasWord(text, word)).length / words.length) * (together ? 1 : 0.6);
}

/** The nearest box that says more than el does, unless that holds others of el's kind too. @param {Element} el */
function plainRow(el) {
  const box = closest(parentOf(el), (up) => textOf(up) !== textOf(el));
  const isRow = box && textOf(box).length <= 600 && outermostBelow(box, (other) => roleOf(other) === roleOf(el)).length <= 1;
  return isRow ? box : closest(parentOf(el), (up) => roleOf(up) === 'group');
}

/** @param {string} text @param {string} word @param {string} number */
const hasPair = (text, word, number) => text.split(word).slice(1).some((after) => /^\W*(\d+)/.exec(after)?.[1] === number);

// Names an element as a person who writes a step would.

import { hasLetterOrDigit, tidy } from '../../match/textmatch/textmatch.js';
import { hoverPartsOf, restingPlaceholder } from './approach.js';
import { shorten } from './describe.js';
import { plainNameOf } from './hints.js';
import { iconOf } from './icons.js';
import { authorName, labelsOf, nameOf, placeholderOf } from './names.js';
import { resolve } from './resolve.js';
import { checkableRoles, isField, roleOf, setOf } from './roles.js';
import { testIdOf } from './testid.js';
import { piecesOf, textOf } from './text.js';
import { closest, encloses, outermostBelow, parentOf } from './tree.js';
/** @import { Target } from './resolve.js' */

const longestName = 80;
/** Nobody can tell which "the 31st link" is, and any new link moves it. */
const lastCounted = 5;
/** A label that says this many letters more than the control shows is advice for screen readers. */
const longestAddition = 20;
const wordless = setOf('paragraph strong emphasis presentation none generic document');
const holderRoles = setOf('row listitem treeitem article dialog alertdialog form group radiogroup navigation region banner contentinfo complementary main tabpanel menu listbox toolbar table list search');
const repeatedRoles = setOf('row listitem treeitem article');

/**
 * The plainest target that matches el alone: by its own words, then by what it is in, then by its position, and only then by CSS.
 * @param {Element} el
 * @param {boolean} [unworded] Its text is what a step is about, and so must not name it.
 * @returns {Target}
 */
export function plainestTarget(el, unworded = false) {
  const search = { byLabel: isField(el) };
  const isIt = (/** @type {Element} */ found, /** @type {Target} */ target) => found === el || (!target.role && !!(target.name ?? target.text) && encloses(el, found));
  const isUnique = (/** @type {Target} */ target) => {
    const { elements } = resolve(target, { ...search, single: true });
    return elements.length === 1 && isIt(elements[0], target);
  };
  const numbered = (/** @type {Target} */ target) => ({ ...target, position: resolve(target, search).elements.findIndex((found) => isIt(found, target)) + 1 });

  const atRest = unworded ? undefined : restingName(el);
  if (atRest && resolve(atRest, search).elements.every((found) => encloses(el, found))) return atRest;

  const [named, kinds] = [namesOf(el, unworded), wordless.has(roleOf(el) || 'none') ? [] : [{ role: roleOf(el) }]];
  const scopes = scopesOf(el);
  const scoped = (/** @type {Target[]} */ targets) => scopes.flatMap((within) => targets.map((target) => ({ ...target, within })));
  const selectors = selectorsOf(el).map((css) => ({ css }));
  // One of several rows is named even while it is the only one, since `the checkbox` would say nothing.
  const unnamed = scopes[0]?.has_text ? [...scoped(kinds), ...kinds] : [...kinds, ...scoped(kinds)];
  const byPlace = (/** @type {Target[]} */ targets, /** @type {number} */ last) =>
    targets.map(numbered).find((target) => target.position > 0 && target.position <= last && isUnique(target));
  const inNumberedRow = () => {
    const row = closest(parentOf(el), (up) => roleOf(up) === 'row');
    const position = row ? resolve({ role: 'row' }, {}).elements.indexOf(row) + 1 : 0;
    const inRow = position > 0 ? kinds.map((kind) => ({ ...kind, within: { role: 'row', position } })) : [];
    return inRow.find(isUnique) ?? byPlace(inRow, lastCounted);
  };
  const inItem = () => kinds.flatMap((kind) => itemsOf(el).map((within) => ({ ...kind, within })));
  return (
    [...named, ...scoped(named), ...unnamed, ...formNamesOf(el)].find(isUnique) ??
    byPlace(named, Infinity) ??
    (selectors[0].css.startsWith('#') ? undefined : (byPlace(inItem(), lastCounted) ?? inNumberedRow() ?? byPlace(unnamed, lastCounted))) ??
    [...selectors, ...scoped(selectors)].find(isUnique) ??
    selectors.map(numbered).reduce((best, target) => (target.position > 0 && target.position < best.position ? target : best))
  );
}

/** The name of an element that holds the menu which hovering over it has opened. No step will find it with that open. @param {Element} el */
function restingName(el) {
  const parts = isField(el) || repeatedRoles.has(roleOf(el)) || authorName(el) || !isShort(el) ? [] : hoverPartsOf(el);
  const own = parts.length > 0 ? piecesOf(el).filter(({ node }) => !parts.some((part) => encloses(part, parentOf(node)))) : [];
  const name = tidy(own.map(({ node }) => node.nodeValue).join(' ')).trim();
  return name && name.length <= longestName ? { name } : undefined;
}

const isShort = (/** @type {Element} */ el) => el.getBoundingClientRect().height < innerHeight / 4;

/** Whether el is named only by a placeholder that the pointer brought up, as input masks do. @param {Element} el */
const hasFleetingName = (el) => restingPlaceholder(el) !== placeholderOf(el) && nameOf(el) === placeholderOf(el);

/** A field that has no label answers to its name or id. @param {Element} el @returns {Target[]} */
function formNamesOf(el) {
  const words = isField(el) && (!nameOf(el) || hasFleetingName(el)) ? [el.getAttribute('name'), el.getAttribute('id')] : [];
  return words.flatMap((label) => (label && isStable(label.replace(/\[([a-z_]*)\]/gi, '$1')) ? [{ label }] : []));
}

/** @param {Element} el @param {boolean} unworded @returns {Target[]} */
function namesOf(el, unworded) {
  const [role, testId, text] = [roleOf(el), testIdOf(el), isField(el) || unworded ? '' : textOf(el)];
  const fits = (/** @type {string | undefined} */ words) => !!words && words.length <= longestName;
  const [hasRole, name] = [!wordless.has(role || 'none'), nameOf(el)];
  const placeholder = restingPlaceholder(el) === placeholderOf(el) ? placeholderOf(el) : '';
  const label = isField(el) && !checkableRoles.has(role) ? labelsOf(el)[0] || placeholder : '';
  const isOrnament = !hasLetterOrDigit(name) && !authorName(el) && !textOf(el) && labelsOf(el).length === 0 && itemsOf(el).length > 0;
  const wordings = [...(isField(el) ? [withoutSigns(name)] : []), ...(name === wordingOf(el) ? [plainNameOf(el)] : []), wordingOf(el), name];
  const names = hasFleetingName(el) || isOrnament ? [] : wordings.filter((words) => fits(words) && !iconGlyphs.test(words));
  return [
    ...(fits(label) ? [{ label: withoutSigns(label) }, { label }] : []),
    ...(hasRole && role !== 'row' && !(unworded && name === textOf(el)) ? names.map((words) => ({ role, name: words })) : []),
    ...(!hasRole && fits(text) && !iconGlyphs.test(text) ? [{ name: text }, { text }] : []),
    ...(testId ? [{ test_id: testId }] : []),
    ...(hasRole && text ? wordsOf(el).map((has_text) => ({ role, has_text })) : []),
  ];
}

/** An icon font's letters, which show as empty boxes anywhere else. */
export const iconGlyphs = /\p{Co}/u;

/** el's name as a person reads it: without icons, and without what only a style sheet or a screen reader adds. @param {Element} el */
export function wordingOf(el) {
  const [name, text] = [nameOf(el), isField(el) ? '' : textOf(el)];
  const isPadded = hasLetterOrDigit(text) && name.includes(text) && (authorName(el) ? name.length > text.length + longestAddition : roleOf(el) === 'option');
  return tidy((isPadded ? text : name).split(iconGlyphs).join('')).trim();
}

/** A label less the colon or star that ends it. @param {string} label */
const withoutSigns = (label) => label.replace(/[\s:*]+$/, '') || label;

const hasLetter = (/** @type {string} */ text) => Number(/\p{L}/u.test(text));

/** Short texts in el that tell it from its like: headings first, and words before numbers. @param {Element} el @param {Element} [except] */
function wordsOf(el, except) {
  const headings = outermostBelow(el, (inner) => ['heading', 'rowheader'].includes(roleOf(inner))).map((heading) => textOf(heading));
  const pieces = piecesOf(el).slice(0, 12).filter(({ node }) => !except || !encloses(except, parentOf(node))).map(({ node }) => node.nodeValue ?? '');
  const texts = [...new Set([...headings, ...pieces].map((text) => shorten(tidy(text).trim(), 40)))].filter((text) => hasLetterOrDigit(text));
  return texts.sort((a, b) => hasLetter(b) - hasLetter(a)).slice(0, 3);
}

/** Ways to name what el is in, nearest first, and those by a mere number last. @param {Element} el @returns {Target[]} */
function scopesOf(el) {
  /** @type {Target[]} */
  const scopes = [];
  for (let up = parentOf(el); up && scopes.length < 12; up = parentOf(up)) {
    const [role, testId] = [roleOf(up), testIdOf(up)];
    const kind = holderRoles.has(role) ? { role } : testId ? { test_id: testId } : null;
    if (!kind) continue;
    const name = kind.role && role !== 'row' && role !== 'treeitem' ? nameOf(up) : '';
    if (name && name.length <= longestName) scopes.push({ role, name });
    if (!repeatedRoles.has(role)) scopes.push(kind);
    if (!name && role !== 'main') scopes.push(...wordsOf(up, el).map((has_text) => ({ ...kind, has_text })));
  }
  return scopes.sort((a, b) => hasLetter(b.has_text ?? 'a') - hasLetter(a.has_text ?? 'a'));
}

/** Ways to name the row or item that el is in, by words that no other has. @param {Element} el @returns {Target[]} */
export function itemsOf(el) {
  const item = closest(parentOf(el), (up) => repeatedRoles.has(roleOf(up)));
  const targets = item ? wordsOf(item, el).filter(hasLetter).map((has_text) => ({ role: roleOf(item), has_text })) : [];
  return targets.filter((target) => resolve(target, { scope: true }).elements.every((found) => found === item));
}

/** Whether an id or a class does not look generated. @param {string | null} word */
const isStable = (word) => !!word && /^[a-z][a-z_-]*\d?$/i.test(word);

/** Selectors for el, leaving out the ids and classes that look generated. @param {Element} el */
export function selectorsOf(el) {
  const [tag, id, name] = [CSS.escape(el.localName), el.getAttribute('id'), el.getAttribute('name')];
  const icon = textOf(el) ? undefined : iconOf(el) || [...((el.querySelector('i, svg') ?? el.firstElementChild)?.classList ?? [])].findLast(isStable);
  return [
    ...(isStable(id) ? [`#${id}`] : []),
    ...(isStable(name) ? [`${tag}[name=${name}]`] : []),
    ...[...el.classList].filter(isStable).slice(0, 2).map((word) => `${tag}.${word}`),
    ...(icon ? [`${tag}:has(.${icon})`] : []),
    tag,
  ];
}

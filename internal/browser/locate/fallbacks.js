// Reads a name as other tools do, when nothing on the page is called so.

import { wholeMatcher } from '../../match/textmatch/textmatch.js';
import { radiosOf } from './choices.js';
import { segmentsOf } from './editors.js';
import { nameOf } from './names.js';
import { controlRoles, isField, roleOf, setOf } from './roles.js';
import { rawText, showing } from './text.js';
import { closest, innermost } from './tree.js';
/** @import { Search, Target } from './resolve.js' */

/** @type {Map<string, string>} */
const landmarks = new Map([
  ['header', 'banner'], ['footer', 'contentinfo'], ['content', 'main'], ['main', 'main'], ['main content', 'main'],
  ['navigation', 'navigation'], ['sidebar', 'complementary'],
]);
const landmarkRoles = setOf('banner complementary contentinfo form main navigation search');

/**
 * Further ways to read a target, in order. They serve a step that needs the
 * element, and others only for a name that no page would show or a field that has none.
 * @param {Target} target
 * @param {Search} search
 * @param {Element[]} pool
 * @returns {Array<() => Element[]>}
 */
export function fallbackTiers({ role, name, label }, search, pool) {
  const wanted = name ?? label;
  if (!wanted) return [];
  const matches = wholeMatcher(wanted);
  const hasRole = (/** @type {Element} */ el) => roleOf(el) === role || (role === 'combobox' && el.localName === 'select');
  const ofKind = (/** @type {Element} */ el) => (role ? hasRole(el) : isField(el) || (!label && controlRoles.has(roleOf(el))));
  const byIdOrName = () => pool.filter((el) => (el.getAttribute('id') === wanted || el.getAttribute('name') === wanted) && ofKind(el));
  if (!(search.single || search.scope || /^\w+[-_[][\w[\]-]+$/.test(wanted))) return [() => byIdOrName().filter((el) => isField(el) && !nameOf(el))];
  const tiers = [byIdOrName];
  if (search.single && !label) tiers.push(() => pool.filter((el) => !!matches(el.getAttribute('title') ?? '') && ofKind(el)));
  if (search.single && !role && !label) tiers.push(() => pool.filter((el) => !!matches(el.getAttribute('aria-label') ?? '')));
  if (!role && !label && /^[a-z0-9]*[.#[][a-zA-Z_-]/.test(wanted)) tiers.push(() => bySelector(wanted, pool));
  if (search.single && (label || role === 'radiogroup' || role === 'group')) tiers.unshift(() => groupedFields(wanted, pool));
  if (search.scope && role === 'row') tiers.push(() => rowsWithCell(wanted, pool), () => innermost(pool.filter(ofKind).filter(showing(wanted))));
  if (search.scope && (role ?? 'region') === 'region' && !label) {
    const landmark = landmarks.get(wanted.toLowerCase());
    // Drupal marks the region sidebar_first with the class region-sidebar-first.
    const slug = wanted.toLowerCase().replace(/[ _]/g, '-');
    tiers.push(
      () => pool.filter((el) => el.getAttribute('id') === wanted),
      () => pool.filter((el) => roleOf(el) === landmark),
      () => pool.filter((el) => landmarkRoles.has(roleOf(el)) && !!matches(nameOf(el))),
      () => pool.filter((el) => el.getAttribute('id') === slug || el.classList.contains(`region-${slug}`)),
    );
  }
  return tiers;
}

/** @param {string} selector @param {Element[]} pool */
function bySelector(selector, pool) {
  return CSS.supports(`selector(:is(${selector}))`) ? pool.filter((el) => el.matches(`:is(${selector})`)) : [];
}

/** @param {string} text @param {Element[]} pool */
function rowsWithCell(text, pool) {
  const matches = wholeMatcher(text);
  const cells = pool.filter((el) => ['cell', 'gridcell', 'rowheader'].includes(roleOf(el)) && matches(rawText(el)));
  const rows = new Set(cells.map((cell) => closest(cell, (up) => roleOf(up) === 'row')));
  return pool.filter((el) => rows.has(el));
}

/** The groups of that name which act as one field, or else the captions of radio buttons. @param {string} name @param {Element[]} pool */
function groupedFields(name, pool) {
  const matches = wholeMatcher(name);
  const groups = pool.filter((el) => roleOf(el) === 'group' && matches(nameOf(el)) && radiosOf(el).length + segmentsOf(el).length > 0);
  return groups.length > 0 ? groups : innermost(pool.filter((el) => matches(rawText(el)))).filter((el) => radiosOf(el).length > 0);
}

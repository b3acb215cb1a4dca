// Finds the field that a <label> stands by, where the page has not tied the two.

import { aria } from './aria.js';
import { isCombobox } from './combobox.js';
import { labelElements, labellers } from './names.js';
import { checkableRoles, isField, roleOf } from './roles.js';
import { encloses, outermostBelow, parentOf } from './tree.js';
import { isVisible } from './visibility.js';

/** The label by which each such field was last found. @type {WeakMap<Element, Element>} */
export const captions = new WeakMap();

/** How many boxes may lie round a label within the one that holds its field. */
const maxDepth = 3;

/** @param {Element} el */
const isOffered = (el) => isField(el) && isVisible(el) && aria(el, 'hidden') !== 'true';
/** @param {Element} root */
const fieldsIn = (root) => (isOffered(root) ? [root] : outermostBelow(root, isOffered));

/** A combobox may be named by the choice that it shows. @param {Element} field */
const hasOwnLabel = (field) => labelElements(field).length > 0 || labellers(field).some((el) => !encloses(field, el)) || (!!aria(field, 'label') && !isCombobox(field));

/** The only field in the box round the label, or else the one straight after it. @param {Element} label */
function fieldBy(label) {
  for (let up = parentOf(label), depth = 0; up && depth < maxDepth; up = parentOf(up), depth++) {
    if (outermostBelow(up, (el) => el.localName === 'label' && isVisible(el)).length > 1) break;
    const fields = fieldsIn(up);
    if (fields.length > 0) return fields.length === 1 && (depth === 0 || !up.matches('body, main, form')) ? fields[0] : undefined;
  }
  // A checkbox may come before its label or after it, so in a row of them nothing tells which is whose.
  const next = label.nextElementSibling?.localName === 'br' ? label.nextElementSibling.nextElementSibling : label.nextElementSibling;
  const fields = next && !next.matches('label') && !next.querySelector('label') ? fieldsIn(next) : [];
  return fields.length === 1 && !checkableRoles.has(roleOf(fields[0])) ? fields[0] : undefined;
}

/**
 * The fields that have no label but a loose one: it is for nothing, or for a hidden field that the visible one stands in for.
 * @param {Element[]} pool
 * @param {(label: Element) => boolean} isWanted
 */
export function captionedFields(pool, isWanted) {
  const isLoose = (/** @type {Element} */ el) => el instanceof HTMLLabelElement && !(el.control && isVisible(el.control)) && isVisible(el);
  return pool.filter((el) => isLoose(el) && isWanted(el)).flatMap((label) => {
    const field = fieldBy(label);
    if (!field || hasOwnLabel(field)) return [];
    captions.set(field, label);
    return [field];
  });
}

// The accessibility tree of what is visible.

import { hasLetterOrDigit, readable, tidy } from '../../match/textmatch/textmatch.js';
import { aria } from './aria.js';
import { isClickable } from './controls.js';
import { describeFrame } from './frames.js';
import { iconOf } from './icons.js';
import { held, hold, maxText } from './look.js';
import { styleOf } from './memo.js';
import { nameOf } from './names.js';
import { counts } from './resolve.js';
import { withoutScrolling } from './reveal.js';
import { controlRoles, isEditingHost, isField, roleOf, setOf } from './roles.js';
import { seenText } from './seentext.js';
import { checkedOf, expandedOf, isDisabled, isMixed, isPassword, selectedOf, valuesOf } from './states.js';
import { standsApart, textless, textOf } from './text.js';
import { childrenOf, isElement, isText } from './tree.js';
import { isVisible } from './visibility.js';

/**
 * @typedef {object} AriaNode As aria.Node.
 * @property {string} role "text" for a run of text, which is then its name.
 * @property {string} [name]
 * @property {string[]} [states]
 * @property {string} [url]
 * @property {string} [value]
 * @property {number} [frame] Numbers a frame for holdFrame, from 1.
 * @property {AriaNode[]} [children]
 */

const unspokenRoles = setOf('none presentation generic document');
/** One who explores reads these with the text around them. */
const inlineRoles = setOf('strong emphasis code time mark subscript superscript');
const leafRoles = setOf('img textbox searchbox spinbutton slider progressbar meter separator');

/** Ends a run of text. @type {AriaNode} */
const blockEdge = { role: 'none' };

/** The frames of the last tree. @type {Element[]} */
let outlinedFrames = [];

/** @type {WeakSet<Element>} */
const outlined = new WeakSet();

/** Libraries hide the body's other children, or mark what they hide. @param {Element} el */
const isBehindModal = (el) => outlined.has(el) && (el.parentElement === document.body || el.hasAttribute('data-aria-hidden'));

/** @param {Element} el @param {string} role */
function statesOf(el, role) {
  const pressed = aria(el, 'pressed');
  const mixed = isMixed(el);
  const level = aria(el, 'level') ?? (role === 'heading' && /^h(\d)$/.exec(el.localName)?.[1]);
  return [
    pressed === null && (mixed ? 'checked=mixed' : checkedOf(el) && 'checked'),
    (isField(el) || controlRoles.has(role)) && isDisabled(el) && 'disabled',
    el.localName !== 'details' && expandedOf(el) && 'expanded',
    aria(el, 'invalid') === 'true' && 'invalid',
    level && `level=${level}`,
    pressed === 'mixed' ? 'pressed=mixed' : pressed === 'true' && 'pressed',
    selectedOf(el) && 'selected',
  ].flatMap((state) => state || []);
}

/**
 * @param {{ofHeld: boolean, values: boolean, seen: boolean, explore: boolean, backdrop: boolean, room: number}} request
 *   explore: set blocks of text apart, mark what can be clicked, and name the icons of nameless controls.
 *   backdrop: keep the page that a modal has hidden from screen readers since it was last outlined. room: how many nodes may be given.
 * @returns {{nodes: AriaNode[], room: number, text: string} | null} Null when the held element has gone.
 */
export function ariaTree({ ofHeld, values, seen, explore, backdrop, room }) {
  const root = ofHeld ? held : document.documentElement;
  if (ofHeld && !root?.isConnected) return null;
  outlinedFrames = [];

  /** Adds what el amounts to. A string stands for text that its neighbours may continue.
   * @param {Element} el @param {Array<AriaNode | string>} into */
  const visit = (el, into) => {
    const style = styleOf(el);
    if (room <= 0 || style.display === 'none') return;
    if (aria(el, 'hidden') === 'true' && !(backdrop && isBehindModal(el))) return;
    if (backdrop) outlined.add(el);
    if (el.matches('iframe, frame')) {
      if (isVisible(el)) into.push({ role: 'iframe', name: describeFrame(el, '').name, frame: outlinedFrames.push(el) });
      return;
    }
    const role = roleOf(el);
    if (role && !unspokenRoles.has(role) && !(explore && inlineRoles.has(role)) && counts(el, { byLabel: true, options: true })) {
      room--;
      into.push(describe(el, role));
      return;
    }
    if (explore && isClickable(el) && isVisible(el)) {
      room--;
      into.push({ role: 'text', name: textOf(el), states: ['clickable'] });
      return;
    }
    const gap = explore && !/^(inline|contents)/.test(style.display) ? blockEdge : standsApart(el, style) ? ' ' : '';
    into.push(gap);
    visitChildren(el, into);
    into.push(gap);
  };
  /** @param {Element} el @param {Array<AriaNode | string>} into */
  const visitChildren = (el, into) => {
    if (textless.has(el.localName)) return;
    const shut = (el.localName === 'details' && !el.hasAttribute('open')) || styleOf(el).contentVisibility === 'hidden';
    for (const child of childrenOf(el)) {
      if (isElement(child)) visit(child, into);
      else if (isText(child) && (!child.data.trim() || (!shut && isVisible(el)))) into.push(child.data);
    }
  };
  /** @param {Element} el @param {string} role @returns {AriaNode} */
  const describe = (el, role) => {
    /** @type {Array<AriaNode | string>} */
    const parts = [];
    if (!leafRoles.has(role) && !isEditingHost(el) && el.localName !== 'option') visitChildren(el, parts);
    /** @type {AriaNode & {children: AriaNode[]}} */
    const node = { role, name: nameOf(el), states: statesOf(el, role), children: joinRuns(parts) };
    if (node.children.length === 1 && node.children[0].role === 'text' && node.children[0].name === node.name) node.children = [];
    if (role === 'link') node.url = el.getAttribute('href') ?? '';
    if (values && checkedOf(el) === null && !el.matches('input[type=password]')) node.value = valuesOf(el)[0];
    if (explore && values && isPassword(el)) node.value = valuesOf(el)[0] && '[redacted]';
    if (explore && isClickable(el)) node.states?.push('clickable');
    const icon = explore && ['button', 'link'].includes(role) && !hasLetterOrDigit(node.name ?? '') && iconOf(el);
    if (icon) node.states?.push(`icon=${icon}`);
    return node;
  };
  /** @param {Array<AriaNode | string>} parts */
  const joinRuns = (parts) => {
    const nodes = [];
    let run = '';
    for (const part of [...parts, null]) {
      if (typeof part === 'string') {
        run += part;
        continue;
      }
      const name = tidy(run).trim().slice(0, maxText);
      if (name) nodes.push({ role: 'text', name });
      if (part && part !== blockEdge) nodes.push(part);
      run = '';
    }
    return nodes;
  };

  /** @type {Array<AriaNode | string>} */
  const parts = [];
  if (root) visit(root, parts);
  const read = (/** @type {Element} */ el) => (seen ? readable(withoutScrolling(() => seenText(el, false))) : textOf(el));
  return { nodes: joinRuns(parts), room, text: root ? read(root).slice(0, maxText) : '' };
}

/** @param {number} number As AriaNode.frame. */
export function holdFrame(number) {
  hold(outlinedFrames[number - 1] ?? null);
}

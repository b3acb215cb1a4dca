// Controls that a click cannot reach, and controls too small to tap.

import { childrenOf, describe, heightOf, originOf, pathOf, px, rect, REPLACED, scrollerOf, selectorOf, shift, styleOf, widthOf } from './dom.js';
import { locate, otherViews, reveal, stackAt, topAt } from './hit.js';
import { branchOf, coversOnPurpose, descendantsOf, isPainted, namesOf, paintOf } from './intent.js';
import { areaOf, centreOf, floats, Grid, holds, join, meet, reachable, scrollerAround } from './scene.js';

const CONTROL = 'a[href], button, input:not([type=hidden]), select, textarea, summary, ' +
  ['button', 'link', 'checkbox', 'radio', 'switch', 'tab', 'menuitem', 'menuitemcheckbox', 'menuitemradio', 'option', 'combobox', 'slider']
    .map((role) => `[role=${role}]`).join(', ');
const MIN_TARGET = 24;

/** The controls that a person can see and is meant to use, each with the reachable part of its largest fragment. */
function controlsIn(scene) {
  if (scene.controls) return scene.controls;
  const modal = scene.boxes.findLast((box) => box.el.localName === 'dialog' && box.el.matches(':modal'));
  const usable = (box) => box.shown && !box.inert && !box.unsteady && (!modal || holds(modal, box)) && box.el.matches(CONTROL) &&
    !box.el.matches(':disabled, [aria-disabled=true]') && box.style.pointerEvents !== 'none' && !(box.ariaHidden && box.el.tabIndex < 0);
  return (scene.controls = scene.boxes.filter(usable).map((box) => {
    let whole = box.rect, part = box.rect;
    if (box.block !== box) {
      const origin = originOf(box.el.ownerDocument);
      const pieces = descendantsOf(scene, box).filter((b) => b.shown && !floats(b) && b.parent === box).map((b) => b.rect).filter((r) => areaOf(r) > 4);
      whole = pieces.reduce(join, areaOf(whole) ? whole : pieces[0] ?? whole);
      part = [...[...box.el.getClientRects()].map((r) => shift(r, origin.x, origin.y)), ...pieces].reduce((a, b) => (areaOf(b) > areaOf(a) ? b : a), rect(0, 0, 0, 0));
    }
    return { box, clip: box.clip, whole, rect: reachable(part, box.clip) };
  }).filter(({ rect: r }) => widthOf(r) > 2 && heightOf(r) > 2));
}

/** Whether a click on `hit` works a control, or does the same thing. */
function activates(hit, box) {
  if (holds(box, hit)) return true;
  for (let b = hit; b; b = b.parent) {
    if (b.el.localName === 'label' && b.el.control === box.el) return true;
    if (b.el.localName === 'a' && sameDestination(b.el, box.el)) return true;
  }
  return false;
}

const destinationOf = (el) => (el.localName === 'a' && !/^(#?|javascript:.*)$/.test(el.getAttribute('href') ?? '') ? el.href : null);
const sameDestination = (a, b) => destinationOf(a) !== null && destinationOf(a) === destinationOf(b);

/** Reports like faults once, as the first of them. */
function grouped(items, keyOf, report) {
  const groups = new Map();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return [...groups.values()].map(([first, ...rest]) => ({
    report() {
      const path = pathOf(first.box.el), element = describe(first.box.el), { message, marks } = report(first, element);
      return { key: path, path, element, size: 0, marks, spot: first, message: message + (rest.length ? `; likewise ${rest.length} more` : '') };
    },
  }));
}

export function findCovered(scene) {
  const covered = suspects(scene).map((control) => ({ ...control, ...blockerOf(scene, control) })).filter((control) => control.cover);
  return grouped(covered, (control) => control.cover, ({ rect: r, cover, seenAt }, element) => ({
    marks: [scene.mark(r), scene.mark(seenAt)],
    message: `${element} is covered by ${describe(cover.el)}, ${isPainted(scene, cover) ? 'which' : 'which cannot be seen but'} ` +
      `is ${Math.round(widthOf(cover.rect))}×${px(heightOf(cover.rect))} and takes its clicks`,
  }));
}

/** The controls worth a hit test: all of them, or on a large page those that some other box may reach. */
function suspects(scene) {
  const controls = controlsIn(scene);
  if (controls.length <= 200) return controls;
  const grid = new Grid(), found = new Set();
  for (const control of controls) grid.add(control);
  const suspect = (r, box, evenOwn) => {
    for (const control of grid.near(r)) {
      if (holds(control.box, box) || (!evenOwn && holds(box, control.box))) continue;
      if (areaOf(meet(r, control.rect)) > areaOf(control.rect) * 0.3) found.add(control);
    }
  };
  for (const box of scene.boxes) {
    if (box.style.visibility !== 'visible' || box.style.pointerEvents === 'none') continue;
    if (box.block === box || REPLACED.test(box.el.localName)) suspect(box.rect, box, false);
    if (box.position === 'fixed') {
      const root = scrollerOf(box.el.ownerDocument);
      for (const y of [0, root.scrollHeight - root.clientHeight]) suspect(shift(box.rect, 0, y - root.scrollTop), box, false);
    }
    if (box.position === 'static' && box.el.localName !== 'a') continue;
    if (!['::before', '::after'].some((pseudo) => /absolute|fixed/.test(styleOf(box.el, pseudo).position))) continue;
    let anchor = box;
    while (anchor.parent && anchor.position === 'static') anchor = anchor.parent;
    suspect(anchor.rect, box, true);
  }
  return controls.filter((control) => found.has(control));
}

/** What takes the clicks at the centre of a control and over much of the rest, wherever the page is scrolled. */
function blockerOf(scene, { box, clip, rect: r }) {
  const centre = centreOf(r), blocks = (hit) => hit && !activates(hit, box);
  const at = reveal(scene, box, clip, centre, 0.5), cover = topAt(scene, at);
  if (!blocks(cover) || coversOnPurpose(scene, cover, box)) return null;
  const stack = stackAt(scene, at), depth = stack.findIndex((b) => holds(box, b));
  if (depth < 0 || stack.slice(0, depth).some((b) => paintOf(b) > 0.05 && coversOnPurpose(scene, b, box)) || standsIn(cover, box)) return null;
  const around = [[-0.3, 0], [0.3, 0], [0, -0.3], [0, 0.3], [-0.3, -0.3], [0.3, 0.3], [-0.3, 0.3], [0.3, -0.3]];
  if (around.filter(([x, y]) => blocks(topAt(scene, { x: at.x + x * widthOf(r), y: at.y + y * heightOf(r) }))).length < 4) return null;
  const now = cover.el.getBoundingClientRect(), origin = originOf(cover.el.ownerDocument);
  const seenAt = shift(now, origin.x + centre.x - at.x, origin.y + centre.y - at.y);
  if (cover.layer !== box.layer) {
    for (const other of otherViews(scene, box, clip, centre)) {
      const hit = topAt(scene, other);
      if (hit && activates(hit, box)) return null;
    }
  }
  return { cover: cover.layer && cover.layer !== box.layer && !holds(cover.layer, box) ? cover.layer : cover, seenAt };
}

/** Whether a cover is the other half of a custom control: a clear native input over its drawing, or a placeholder. */
function standsIn(cover, box) {
  const close = branchOf(cover, box).length <= 3 && branchOf(box, cover).length <= 3;
  if (!close) return false;
  if (/^(input|select|textarea)$/.test(cover.el.localName) && !cover.shown) return true;
  if (box.el.matches('input[type=range]') && cover.el.matches('input[type=range]')) return true;
  return /^(input|select|textarea)$/.test(box.el.localName) && /placeholder/i.test(namesOf(cover.el));
}

export function findSmallTargets(scene) {
  const targets = controlsIn(scene).map((control) => ({ ...control, rect: control.whole, seen: control.rect }));
  const isSmall = (r) => Math.min(widthOf(r), heightOf(r)) < MIN_TARGET - 0.5;
  const grid = new Grid(), roomy = new Set();
  for (const target of targets) {
    target.small = isSmall(target.rect) && !labelAreas(scene, target).some((r) => !isSmall(r));
    if (!isSmall(target.rect)) roomy.add(destinationOf(target.box.el));
    grid.add(target);
  }
  roomy.delete(null);
  const faults = [];
  for (const target of targets) {
    const { el } = target.box;
    if (!target.small || roomy.has(destinationOf(el)) || isNativeSize(target.box) || inSentence(scene, target.box)) continue;
    const neighbour = crowding(grid, target);
    // Past a few hundred, the hit tests that could excuse a target no longer change the verdict.
    if (neighbour && (faults.length >= 300 || isReallySmall(scene, target, neighbour))) faults.push({ ...target, neighbour });
  }
  return grouped(faults, ({ box }) => selectorOf(box.el), ({ rect: r, neighbour }, element) => ({
    marks: [scene.mark(r), scene.mark(neighbour.rect)],
    message: `${element} is ${Math.round(widthOf(r))}×${px(heightOf(r))} and ${px(gapBetween(r, neighbour.rect))} from ${describe(neighbour.box.el)}; ` +
      `a target needs ${MIN_TARGET}×${MIN_TARGET} px, or that much room around its centre`,
  }));
}

const gapBetween = (a, b) => Math.hypot(Math.max(0, a.left - b.right, b.left - a.right), Math.max(0, a.top - b.bottom, b.top - a.bottom));

/** The areas of a control's labels, each joined with the control when they touch. */
function labelAreas(scene, { box, rect: r }) {
  return [...box.el.labels ?? []].map((label) => scene.byElement.get(label)).filter((label) => label?.shown)
    .map((label) => (gapBetween(label.rect, r) <= 8 ? join(label.rect, r) : label.rect));
}

/** WCAG exempts a control whose size is the browser's own. */
function isNativeSize({ el, style, rect: r }) {
  return el.matches('input[type=checkbox], input[type=radio]') && style.appearance !== 'none' && widthOf(r) >= 12 && widthOf(r) <= 14;
}

/** WCAG exempts a target in a sentence: one that shares its block with words that are not targets. */
function inSentence(scene, box) {
  if (!box.style.display.startsWith('inline') || !box.parent) return false;
  const wordsIn = (el) => [...childrenOf(el)].some((node) => {
    if (node.nodeType === Node.TEXT_NODE) return /\p{L}/u.test(node.data);
    const inner = scene.byElement.get(node);
    return inner?.shown && inner.block !== inner && !node.matches(CONTROL) && wordsIn(node);
  });
  return (box.parent.block.prose ??= wordsIn(box.parent.block.el));
}

/** A target that reaches into the 24 px circle on a small one, or whose own circle does. */
function crowding(grid, target) {
  const { x, y } = centreOf(target.rect), point = rect(x, y, x, y), radius = MIN_TARGET / 2;
  return [...grid.near(rect(x - MIN_TARGET, y - MIN_TARGET, x + MIN_TARGET, y + MIN_TARGET))].find((other) => {
    if (holds(other.box, target.box) || holds(target.box, other.box) || other.box.layer !== target.box.layer) return false;
    if (sameDestination(other.box.el, target.box.el)) return false;
    if (scrollerAround(other.clip) !== scrollerAround(target.clip) && [other, target].some((t) => !areaOf(reachable(t.rect, t.clip, true)))) return false;
    const centre = centreOf(other.rect);
    return gapBetween(point, other.seen) < radius - 0.5 || (other.small && Math.hypot(centre.x - x, centre.y - y) < MIN_TARGET - 0.5);
  });
}

/** Whether both targets can be hit, and nothing, such as a pseudo-element, gives the small one a full-sized area. */
function isReallySmall(scene, { box, clip, seen }, neighbour) {
  const works = (target, at) => {
    const hit = topAt(scene, at);
    return hit && activates(hit, target);
  };
  const at = reveal(scene, box, clip, centreOf(seen), 0.5), reach = MIN_TARGET / 2 - 0.5;
  if (!works(box, at) || !works(neighbour.box, locate(scene, neighbour.box, neighbour.clip, centreOf(neighbour.seen)))) return false;
  // Hit tests round to whole pixels, so only a control with something that could enlarge it is probed.
  const enlarged = ['::before', '::after'].some((pseudo) => styleOf(box.el, pseudo).position === 'absolute') || descendantsOf(scene, box).some(floats);
  return !enlarged || [[-1, -1], [1, -1], [-1, 1], [1, 1]].some(([x, y]) => !works(box, { x: at.x + x * reach, y: at.y + y * reach }));
}

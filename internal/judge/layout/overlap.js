// Text that collides with other text, or that a box hides.

import { causesOf, escapeOf, hasOutgrown, likenessOfPair } from './cause.js';
import { describe, heightOf, pathOf, px, scrollerOf, shift, squash, widthOf } from './dom.js';
import { linesIn } from './figures.js';
import { depthOf, hitEverything, otherViews, reveal, stackWith } from './hit.js';
import { branchOf, coversOnPurpose, hasTwin, isBadge, paintOf } from './intent.js';
import { alphaOf, areaOf, centreOf, encloses, floats, Grid, holds, meet, reachable, scrollerAround } from './scene.js';
import { layerOf } from './veil.js';

/** Hit tests are the costly part, so past this many faults the rest are not looked for. */
const ENOUGH_OVERLAPS = 300;

export function findOverlap(scene) {
  const lines = new Grid(), covers = coversIn(scene), found = new Map(), tried = new Map();
  // One fault for two blocks, and a few tries for each pair of elements, however many of their lines meet.
  const consider = (line, other, confirm) => {
    const pair = [line.box.block.index, other.box.block.index].sort().join(), attempt = `${line.box.index},${other.box.index},${confirm.name}`;
    if (found.has(pair) || tried.get(attempt) >= 3 || found.size >= ENOUGH_OVERLAPS) return;
    tried.set(attempt, (tried.get(attempt) ?? 0) + 1);
    const fault = confirm(scene, line, other);
    if (fault) found.set(pair, fault);
  };
  const all = linesIn(scene);
  for (const line of all) {
    if (found.size >= ENOUGH_OVERLAPS) break;
    for (const other of lines.near(line.rect)) if (textsMeet(line, other)) consider(line, other, confirmCollision);
    lines.add(line);
  }
  for (const line of all) {
    for (const cover of covers.near(line.rect)) if (boxMeets(scene, line, cover)) consider(line, cover, confirmHidden);
  }
  // Text that several boxes hide, such as a card and its picture, is one fault.
  const once = new Map([...found.values()].sort((a, b) => a.size - b.size).map((fault) => [fault.identity, fault]));
  return [...once.values()].reverse().map(({ report }) => ({ report }));
}

/** The opaque boxes. A fixed one is entered where it lies with the page at its top and at its end. */
function coversIn(scene) {
  const covers = new Grid();
  for (const box of scene.boxes) {
    if (box.unsteady || widthOf(box.rect) < 8 || heightOf(box.rect) < 8 || paintOf(box) < 0.85) continue;
    const root = scrollerOf(box.el.ownerDocument), pinned = box.layer?.position === 'fixed';
    const shifts = pinned ? [-root.scrollTop, root.scrollHeight - root.clientHeight - root.scrollTop] : [0];
    const parts = box.block === box || box.el.getClientRects().length < 2 ? [box.rect] : [];
    for (const part of parts) for (const y of new Set(shifts)) covers.add({ box, clip: box.clip, pinned, rect: shift(reachable(part, box.clip), 0, y) });
  }
  return covers;
}

/** Where two things meet. Across scrollers, only what is scrolled into view can meet. */
function sharedPart(a, b) {
  const shared = meet(a.rect, b.rect);
  if (scrollerAround(a.clip) === scrollerAround(b.clip)) return shared;
  return b.pinned ? reachable(shared, a.clip, true) : reachable(reachable(shared, a.clip, true), b.clip, true);
}

function textsMeet(a, b) {
  const shared = sharedPart(a, b), tall = [heightOf(a.rect), heightOf(b.rect)].sort((p, q) => p - q);
  if (widthOf(shared) < Math.max(3, tall[0] * 0.25) || heightOf(shared) <= 0) return false;
  // Tightly set lines may touch by design; a line that has fallen out of its box may not.
  if (heightOf(shared) < Math.max(3, tall[0] * 0.3) && !spills(a, b) && !spills(b, a)) return false;
  if (a.box.layer !== b.box.layer && scrollsApart(a.box, b.box)) return false;
  // An ellipsis makes a browser report a line twice.
  if (a.run === b.run) return Math.abs(a.rect.top - b.rect.top) > 2 && heightOf(shared) > tall[0] * 0.35 && tall[1] < tall[0] * 1.5;
  // A copy of the same words is a shadow, an outline or a fill effect.
  if (squash(a.run.node.data) === squash(b.run.node.data) && areaOf(shared) > Math.min(areaOf(a.rect), areaOf(b.rect)) * 0.6) return false;
  return ![[a, b], [b, a]].some(([p, q]) => (p.box.ariaHidden && !q.box.ariaHidden && heightOf(p.rect) > heightOf(q.rect) * 2) || branchOf(p.box, q.box).some(isBadge));
}

const spills = (line, other) => branchOf(line.box, other.box).some((b) => b.block === b && !floats(line.box.block) && centreOf(line.rect).y > b.rect.bottom);

/** Whether scrolling moves one of two boxes in different layers away from the other. */
function scrollsApart(a, b) {
  if (a.layer?.position === 'fixed' && b.layer?.position === 'fixed') return false;
  const root = scrollerOf(a.el.ownerDocument);
  return root.scrollHeight > root.clientHeight || [a, b].some((box) => scrollerAround(box.clip)?.box);
}

function confirmCollision(scene, a, b) {
  hitEverything(scene);
  const shared = sharedPart(a, b), stack = stackWith(scene, reveal(scene, a.box, a.clip, centreOf(shared), 0.5), a.run, b.run);
  const depths = [depthOf(stack, a.run), depthOf(stack, b.run)], lower = depths[0] > depths[1] ? a : b;
  if (depths.includes(-1)) return null;
  const veils = (box) => !holds(box, lower.box) && (paintOf(box) >= 0.3 || (box.style.backdropFilter ?? 'none') !== 'none');
  if (stack.slice(0, Math.max(...depths)).some(veils)) return null;
  const [first, second] = a.box.block === b.box.block ? [b.box, a.box] : [b.box.block, a.box.block];
  return {
    identity: `${first.index},${second.index}`, size: widthOf(shared),
    report() {
      const element = describe(first.el), by = `${Math.round(widthOf(shared))}×${px(heightOf(shared))}`;
      return {
        key: [pathOf(a.box.block.el), pathOf(b.box.block.el)].sort().join(), path: pathOf(first.el), element, size: Math.round(widthOf(shared)),
        causes: causesOf([first, second], outgrown(a, shared), outgrown(b, shared)), like: likenessOfPair(first, second),
        // A line that has fallen out of its box is at fault as soon as it touches another.
        proof: a.run !== b.run && a.box.layer === b.box.layer && !spills(a, b) && !spills(b, a) ? { claim: 'mingle', area: scene.mark(shared), layers: [layerOf(a), layerOf(b)] } : undefined,
        marks: [scene.mark(b.rect), scene.mark(a.rect)], spot: { ...a, rect: shared },
        message: first === second ? `the lines of ${element} run into each other by ${by}` : `the text of ${element} collides with ${describe(second.el)} over ${by}`,
      };
    },
  };
}

/** The box that one party to an overlap has outgrown to get there, if it has. */
function outgrown({ box }, shared) {
  const escape = escapeOf(box, shared);
  return escape && hasOutgrown(box, escape) ? escape : undefined;
}

function boxMeets(scene, line, cover) {
  if (holds(cover.box, line.box) || (cover.pinned && line.box.layer === cover.box.layer && !encloses(cover.box.rect, cover.rect))) return false;
  const shared = sharedPart(line, cover), em = heightOf(line.rect);
  if (widthOf(shared) < Math.max(4, em * 0.4) || heightOf(shared) < Math.max(3, em * 0.35)) return false;
  if (line.box.ariaHidden || cover.box.layer?.position === 'sticky' && cover.box.layer !== line.box.layer) return false;
  return !branchOf(cover.box, line.box).some(isBadge) && !coversOnPurpose(scene, cover.box, line.box) && !hasTwin(scene, line.run);
}

function confirmHidden(scene, line, cover) {
  hitEverything(scene);
  const shared = sharedPart(line, cover), point = centreOf(shared);
  const above = (at) => {
    const stack = stackWith(scene, at, line.run), depth = depthOf(stack, line.run);
    return depth < 0 ? null : stack.slice(0, depth);
  };
  const over = above(reveal(scene, line.box, line.clip, point, 0.5));
  if (!over?.includes(cover.box) || over.some((box) => paintOf(box) > 0.05 && coversOnPurpose(scene, box, line.box))) return null;
  if (cover.box.layer !== line.box.layer) {
    for (const at of otherViews(scene, line.box, line.clip, point)) if (above(at)?.includes(cover.box) === false) return null;
  }
  // A capture does not show a fixed box where it is a fault.
  const block = line.box.block, capturable = cover.box.layer === line.box.layer;
  if (!capturable && /^(svg|canvas)$/.test(cover.box.el.localName) && alphaOf(cover.box.style.backgroundColor) < 0.85) return null;
  return {
    identity: `${block.index}`, size: widthOf(shared),
    report() {
      const element = describe(block.el), culprit = cover.pinned ? cover.box.layer : cover.box;
      return {
        key: pathOf(block.el), path: pathOf(block.el), element, size: Math.round(widthOf(shared)),
        causes: causesOf([block, culprit], outgrown(line, shared), outgrown(cover, shared)), like: likenessOfPair(block, culprit),
        marks: [scene.mark(line.rect), scene.mark(cover.rect)], spot: { ...line, rect: shared, cover: cover.box },
        message: `${element} has ${Math.round(widthOf(shared))}×${px(heightOf(shared))} of its text hidden under ${describe(culprit.el)}` +
          (cover.pinned ? ', however the page is scrolled' : ''),
        proof: capturable ? { claim: 'hides', area: scene.mark(shared), layers: [layerOf(line), layerOf(cover)] } : undefined,
      };
    },
  };
}

// Text that is cut off with no way to read the rest.

import { causesOf, escapeOf, isSideways, likenessOf, wayOut } from './cause.js';
import { describe, heightOf, linesOf, nounOf, originOf, pathOf, px, rect, scrollerOf, selectorOf, widthOf } from './dom.js';
import { depthOf, hitEverything, reveal, stackWith } from './hit.js';
import { branchOf, fadesOut, hasExpander, hasTwin, isSlider, namesOf, paintOf, POPUP_NAME, SLIDER_NAME } from './intent.js';
import { areaOf, centreOf, floats, holds, join, meet, reachable } from './scene.js';

export function findClipped(scene) {
  const worst = new Map();
  for (const run of scene.runs) {
    const cut = run.box.ariaHidden || run.box.inert ? null : cutOf(scene, run);
    if (!cut || cut.size <= (worst.get(run.box.block)?.size ?? 0)) continue;
    worst.set(run.box.block, cut);
  }
  const cuts = [...worst.values()].sort((a, b) => b.size - a.size).filter((cut) => isOnTop(scene, cut));
  return [...cuts.map((cut) => ({ report: () => report(scene, cut) })), ...clippedButtons(scene)];
}

function report(scene, { run, line, extent, clip, side, size }) {
  const { block } = run.box, by = clip.box, escape = escapeOf(run.box, extent);
  const culprit = escape?.side === side ? escape.culprit : block, element = describe(culprit.el);
  const cause = !by ? 'the edge of the page' : by === culprit ? `its own ${Math.round(widthOf(by.rect))}×${px(heightOf(by.rect))} box` : selectorOf(by.el);
  return {
    key: pathOf(block.el), path: pathOf(culprit.el), element, size: Math.round(size), atEdge: isPageEdge({ clip, side }),
    ...kinOfCut(block, culprit, escape, { clip, side }),
    marks: [extent, lineOfCut({ clip, side }, extent)].map(scene.mark), spot: { box: run.box, clip: run.box.inner, rect: line },
    message: `${element} has ${px(size)} of its text cut off at the ${side} by ${cause}`,
  };
}

/** What ties a cut to the others that one box makes. The page cuts many things, each for a reason of its own. */
export function kinOfCut(own, culprit, escape, cut) {
  const frame = isPageEdge(cut) ? undefined : cut.clip.box;
  return { causes: [...causesOf([own], escape), ...(frame ? [wayOut(frame, cut.side)] : [])], like: likenessOf(culprit.el, frame?.el) };
}

/** The line along which a rectangle is cut, made a little longer to be seen. */
export function lineOfCut({ clip, side }, r) {
  const at = clip.rect[side];
  return isSideways(side) ? rect(at, r.top - 30, at, r.bottom + 30) : rect(r.left - 30, at, r.right + 30, at);
}

/** Whether a cut is made at the side of the viewport, by the page or by a box that reaches it. */
export function isPageEdge({ clip: { box, rect: r }, side }) {
  return isSideways(side) && (!box || Math.abs(r[side] + scrollX - (side === 'left' ? 0 : scrollerOf(document).clientWidth)) <= 1);
}

/** The first clip that hides a part of a run that can otherwise be seen, unless it does so on purpose. */
function cutOf(scene, run) {
  const extent = run.lines.reduce(join), em = heightOf(run.lines[0]);
  let x = true, y = true, rest = extent;
  for (let clip = run.box.inner; clip && (x || y); clip = clip.next) {
    const r = clip.rect, losses = [];
    if (x && clip.x === 'cut') losses.push(['right', rest.right - r.right], ['left', r.left - rest.left]);
    if (y && clip.y === 'cut') losses.push(['bottom', rest.bottom - r.bottom], ['top', r.top - rest.top]);
    for (const [side, size] of losses) {
      const sideways = isSideways(side);
      if (size <= Math.max(2, em * (sideways ? 0.2 : 0.25))) continue;
      const seen = visibleLine(scene, run, clip, sideways);
      if (!seen) return null;
      if (sideways && !wordsCross(run, r)) continue;
      if (!cutsOnPurpose(scene, run, clip, sideways)) return { ...seen, clip, side, size, extent: join(extent, seen.line) };
      rest = meet(rest, sideways ? rect(r.left, -Infinity, r.right, Infinity) : rect(-Infinity, r.top, Infinity, r.bottom));
    }
    x &&= clip.x !== 'scroll';
    y &&= clip.y !== 'scroll';
  }
  return null;
}

/** A line that can be seen, of the run or, if it is cut off below, of the rest of its paragraph. */
function visibleLine(scene, run, clip, sideways) {
  const seenIn = (r) => r.lines.map((line) => reachable(line, r.box.inner)).filter((l) => widthOf(l) >= 4 && heightOf(l) >= 3).map((line) => ({ run: r, line }))[0];
  const own = seenIn(run);
  if (own || sideways || !clip.box || !holds(clip.box, run.box.block) || floats(run.box)) return own;
  const before = scene.runs[(scene.order ??= new Map(scene.runs.map((r, i) => [r, i]))).get(run) - 1];
  return before?.box.block === run.box.block ? seenIn(before) : undefined;
}

/** Whether more than preserved white space crosses the sides of a rectangle. */
function wordsCross({ node, box }, r) {
  if (!/pre|break-spaces/.test(box.style.whiteSpace) || node.length > 5000) return true;
  const { x } = originOf(node.ownerDocument);
  return [...node.data.matchAll(/\S+/g)].some((word) => linesOf(node, word.index, word.index + word[0].length)
    .some((line) => line.right + x > r.right + 2 || line.left + x < r.left - 2));
}

export function cutsOnPurpose(scene, run, clip, sideways) {
  const frame = clip.box, block = run.box.block;
  if (!frame) {
    // A panel that slides in from an edge may leave a part of itself showing.
    const panel = run.box.layer ?? block;
    return branchOf(run.box, scene.boxes[0]).some((b) => SLIDER_NAME.test(namesOf(b.el))) ||
      (panel.position === 'fixed' && POPUP_NAME.test(namesOf(panel.el)) && areaOf(meet(panel.rect, clip.rect)) < areaOf(panel.rect) / 2);
  }
  if (sideways && frame === block && frame.style.textOverflow !== 'clip' && !/flex|grid/.test(frame.style.display)) return true;
  if (frame.style.webkitLineClamp !== 'none' && !sideways) return true;
  if (hasTwin(scene, run) || (!sideways && (showsWholeLines(run, frame) || isReel(run, clip)))) return true;
  return fadesOut(frame) || (!sideways && hasExpander(frame)) || isSlider(scene, frame, run.box) || slidesIn(run.box, frame);
}

/** Whether a box is limited to an exact number of lines, the old way to clamp them. */
function showsWholeLines(run, frame) {
  const lines = parseFloat(frame.style.maxHeight) / parseFloat(run.box.block.style.lineHeight);
  return frame === run.box.block && Math.abs(lines - Math.round(lines)) < 0.05;
}

/** Whether lines are shifted through a window that cuts none of them in two, as in a rolling counter. */
function isReel(run, { box: frame, rect: r }) {
  const halved = (line) => [r.top, r.bottom].some((edge) => line.top < edge - 1 && line.bottom > edge + 1);
  const shifted = ({ style }) => style.transform !== 'none' || style.translate !== 'none' || /transform/.test(style.transitionProperty);
  return branchOf(run.box, frame).some(shifted) && !run.lines.some(halved);
}

/** Whether text belongs to a caption that waits, pushed aside, to slide into its frame. */
const slidesIn = (box, frame) => branchOf(box, frame).some((b) => floats(b) && b.style.transform !== 'none' && b.style.transitionDuration !== '0s');

/** Whether the visible part of a cut text is not itself under something opaque. */
function isOnTop(scene, { run, line }) {
  if ((scene.confirmed = (scene.confirmed ?? 0) + 1) > 200) return true;
  hitEverything(scene);
  const stack = stackWith(scene, reveal(scene, run.box, run.box.inner, centreOf(line), 0.5), run), depth = depthOf(stack, run);
  return depth >= 0 && !stack.slice(0, depth).some((b) => paintOf(b) > 0.85 && !holds(b, run.box));
}

/** Input buttons have no text node, but they do report the width of their label. */
function clippedButtons(scene) {
  return scene.boxes.filter((box) => box.el.localName === 'input' && box.shown && nounOf(box.el) === 'button' && box.el.value &&
    box.el.scrollWidth - box.el.clientWidth > 3 && box.style.textOverflow === 'clip' && parseFloat(box.style.textIndent) === 0 &&
    areaOf(reachable(box.rect, box.clip)) > 100).map((box) => ({
    report() {
      const { el, rect: r, clip } = box, path = pathOf(el), element = describe(el), size = el.scrollWidth - el.clientWidth;
      return { key: path, path, element, size, marks: [scene.mark(r)], spot: { box, clip, rect: r }, message: `${element} is ${px(size)} too narrow for its text` };
    },
  }));
}

// The picture of the app, live or at a past step, and the browser's bar above it.

import { byId, draw, field, h, say, show } from './dom.js';
import { act, onChange, state, stepInQuestion, update } from './state.js';

const [screen, canvas] = [byId('screen'), /** @type {HTMLCanvasElement} */ (byId('live'))];

/** The newest frame that is not drawn yet. @type {Blob | null} */
let waiting = null;
let drawing = false;

/** @param {Blob} jpeg */
export async function showFrame(jpeg) {
  waiting = jpeg;
  if (drawing) return;
  for (drawing = true; waiting; ) {
    const decoding = createImageBitmap(waiting).catch(() => null);
    waiting = null;
    const frame = await decoding;
    if (!frame) continue;
    if (canvas.width !== frame.width || canvas.height !== frame.height) [canvas.width, canvas.height] = [frame.width, frame.height];
    canvas.getContext('2d')?.drawImage(frame, 0, 0);
    frame.close();
  }
  drawing = false;
}

/** The moment that the user is looking back at, once it has come. */
export function shownPast() {
  const step = stepInQuestion();
  return step?.past && (step.id === state.chosen || !state.studio.draft?.live) && step.past === state.past?.id ? state.past : null;
}

export const isLive = () => !!state.studio.draft?.live && !!state.studio.page && !shownPast();

/** Chromium's own, which is blank when it has no window. @param {string | undefined} url */
const isErrorPage = (url) => !!url?.startsWith('chrome-error:');

function caption() {
  const { draft, page, activity } = state.studio;
  const past = shownPast();
  if (past) return `The page ${past.before ? 'just before' : 'after'} step ${(draft?.steps.findIndex((step) => step === stepInQuestion()) ?? 0) + 1}${past.marks ? ', with its target marked' : ''}.`;
  if (activity) return page ? `Running “${page.of}”.` : 'Starting the browser…';
  if (isErrorPage(page?.url)) return 'Once the app answers, press Continue or Run.';
  if (!isLive()) return 'Choose a step that has run to see the page as it was.';
  if (state.pointing) return state.pointed?.target ?? 'Point at an element, and click it. Escape cancels.';
  return `${draft?.recording ? 'What you do here becomes steps.' : 'The page is live, and what you do is not recorded.'} Shift+Escape takes the keyboard back.`;
}

onChange(() => {
  const { draft, page, activity } = state.studio;
  const past = shownPast();
  const size = past?.viewport ?? page?.viewport;
  const isUnloaded = isErrorPage(past?.url ?? page?.url);
  const isShown = !isUnloaded && (past ? past.hasPicture : page);
  show({ screen: isShown, blank: !isShown, live: !past, picture: past?.hasPicture, 'to-live': past && page, assert: !past || !page });
  say('blank', isUnloaded ? 'The page did not load.' : past ? 'There is no picture of this step.' : activity ? '' : draft?.live ? 'No page is open. Type an address above.' : 'Run or record the scenario to see the app here.');
  say('caption', caption());
  if (size?.height) screen.style.setProperty('--ratio', String(size.width / size.height));
  if (past?.hasPicture && byId('picture').getAttribute('src') !== `past/${past.id}/picture`) byId('picture').setAttribute('src', `past/${past.id}/picture`);
  screen.classList.toggle('recording', !!draft?.recording && !past);
  screen.classList.toggle('pointing', state.pointing);
  byId('assert').ariaPressed = String(state.pointing);
  for (const id of ['back', 'forward', 'reload', 'assert']) field(id).disabled = !isLive() || !!activity;
  field('address').readOnly = !draft?.live || !!past;
  if (document.activeElement !== byId('address') || past) field('address').value = isUnloaded ? '' : past?.url ?? page?.url ?? '';

  const pointed = state.pointing ? state.pointed : state.picked;
  const marks = (past ? past.marks : activity ? [] : pointed ? [pointed.box] : state.hints?.marks) ?? [];
  draw(byId('marks'), [marks, size], () =>
    marks.map((box) => {
      const [mark, { width = 1, height = 1 } = {}] = [h('div'), size];
      const [left, top, wide, high] = [box.X / width, box.Y / height, box.Width / width, box.Height / height].map((share) => `${100 * share}%`);
      Object.assign(mark.style, { left, top, width: wide, height: high });
      return mark;
    }),
  );

  const tabs = isLive() && page && page.tabs > 1 ? page : null;
  const tab = (/** @type {number} */ n) => h('button', { type: 'button', 'data-key': `${n}`, 'aria-pressed': n === tabs?.tab, click: () => step(`I switch to browser tab ${n}`) }, `Tab ${n}`);
  draw(byId('tabs'), [tabs?.tabs, tabs?.tab], () =>
    tabs ? [...Array.from({ length: tabs.tabs }, (_, i) => tab(i + 1)), h('button', { type: 'button', click: () => step('I close the browser tab') }, 'Close tab')] : [],
  );
});

/** @param {string} text */
const step = (text) => act({ do: 'try', text });

byId('back').onclick = () => step('I go back');
byId('forward').onclick = () => step('I go forward');
byId('reload').onclick = () => step('I reload the page');
byId('to-live').onclick = () => update({ chosen: 0 });
byId('assert').onclick = () => {
  update({ pointing: !state.pointing, pointed: null, picked: null });
  if (state.pointing) byId('keys').focus();
};
byId('toolbar').onsubmit = (event) => {
  event.preventDefault();
  const address = field('address');
  if (address.readOnly || !address.value.trim()) return;
  act({ do: 'go', text: address.value.trim() });
  byId('keys').focus();
  address.blur();
};

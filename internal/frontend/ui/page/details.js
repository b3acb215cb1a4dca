// What lies below the picture: a past step's logs, or the assertions on offer.

import { byId, draw, h, phrase } from './dom.js';
import { shownPast } from './screen.js';
import { act, onChange, state, stepInQuestion, update } from './state.js';

/** The moment that was last asked for, and when. */
let asked = '';

async function lookBack() {
  const { draft, activity } = state.studio;
  const id = stepInQuestion()?.past ?? '';
  // Requests may still end while the run goes on.
  if (asked === (asked = id && `${id} ${activity} ${draft?.next}`) || !id) return;
  const wanted = asked;
  /** @type {Past | null} */
  const past = await fetch(`past/${id}`).then((response) => response.json(), () => null);
  if (past && asked === wanted) update({ past: { ...past, id } });
}

/** @param {string} title @param {LogLine[] | null} lines @param {string} none */
const log = (title, lines, none) => h('div.log', {},
  h('h3', {}, title),
  lines ? h('ul', { 'aria-label': title }, ...lines.map((line) => h('li', {}, h('pre', { 'data-tone': line.fault ? 'failed' : '' }, line.text, line.detail && `\n${line.detail}`)))) : h('p.note', {}, none),
);

/** @param {Past} past */
const logs = (past) => [
  log('Requests', past.requests, 'None.'),
  log('Console', past.console, 'Nothing.'),
  log('Server log', past.server, 'Nothing. The log is known only if Verifyflow starts the app, as with --package.'),
];

/** @param {string} title @param {string[]} steps */
const offers = (title, steps) => [
  h('h3', {}, title),
  h('div.offers', {}, ...steps.map((text) => h('button.offer', { 'data-key': text, click: () => act({ do: 'try', text, on: true }) }, ...phrase(text)))),
];

onChange(() => {
  lookBack();
  const { draft, proposals } = state.studio;
  const [past, { picked }] = [shownPast(), state];
  const failure = state.past?.id === stepInQuestion()?.past ? state.past : null;
  const changed = draw(byId('details'), [past, failure, picked, proposals, draft?.recording], () => {
    if (past) return logs(past);
    if (picked?.offers) return offers(`About ${picked.target}`, picked.offers);
    if (proposals) return offers('Your last action changed this. Assert it:', proposals);
    if (failure) return logs(failure);
    return [h('p.note', {}, draft?.recording ? 'After each action, assertions about what it changed are proposed here. For any other, press Assert and point at an element.' : 'Requests, console lines and server logs of the chosen step show here.')];
  });
  if (changed && picked && !past) byId('details').querySelector('button')?.focus();
});

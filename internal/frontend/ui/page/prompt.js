// The prompt in which a step is tried or edited, with its completions.

import { byId, draw, field, h, phrase, say, show } from './dom.js';
import { act, onChange, send, state, update } from './state.js';

const text = field('step-text');
/** The step that is being edited, or 0. */
let editing = 0;
/** The completion that the arrow keys have reached, or -1. */
let active = -1;
let listing = false;
/** What the prompt held when it was last tried, until the outcome has come. */
let trying = '';

/** @param {string} value @param {boolean} list */
function type(value, list) {
  if (text.value !== value) text.value = value;
  [active, listing] = [-1, list];
  send({ do: 'typed', text: value, step: editing });
  if (value || list) send({ do: 'prompt', text: value });
  update(value || list ? {} : { hints: null });
}

/** Puts a step into the prompt. @param {Step} step */
export function edit(step) {
  editing = step.id;
  state.chosen = 0;
  type(step.text, false);
  text.focus();
}

function reset() {
  editing = 0;
  type('', false);
}

const hints = () => (state.hints?.for === text.value ? state.hints : null);
const completions = () => (listing ? (hints()?.completions ?? []).filter((offer) => offer.text !== text.value) : []);

/** @param {boolean} keep */
function submit(keep) {
  if (!text.value.trim()) return;
  act(editing ? { do: 'edit', step: editing, text: text.value } : { do: 'try', text: text.value, on: keep });
  if (editing) return reset();
  [trying, listing] = [text.value, false];
  update();
}

let wasBusy = false;

onChange(() => {
  const { draft, tried, activity } = state.studio;
  if (state.typed && !text.value) [text.value, editing] = [state.typed.text, state.typed.editing];
  state.typed = null;
  if (!draft) return;
  const at = draft.steps.findIndex(({ id }) => id === editing);
  if (editing && at < 0) editing = 0;
  const hasEnded = wasBusy && !activity;
  wasBusy = !!activity;
  if (hasEnded && trying) {
    const isDone = trying === text.value && (!tried || tried.status === 'passed');
    trying = '';
    if (isDone) return reset();
  }
  say('prompt-label', editing ? `Edit step ${at + 1}` : draft.recording ? 'Add a step' : 'Try a step');
  say('try', editing && !(draft.live && draft.next === at) ? 'Apply' : draft.recording && !editing ? 'Add' : 'Try');
  show({ 'cancel-edit': editing, completions: completions().length > 0 });
  const count = hints()?.marks?.length ?? 0;
  say('matches', !hints()?.hasTarget ? '' : count === 1 ? '1 match' : `${count || 'No'} matches`);

  draw(byId('completions'), [completions(), active], () =>
    completions().map((offer, i) => {
      const mousedown = (/** @type {Event} */ event) => (event.preventDefault(), type(offer.text, true));
      return h('li', { id: `completion-${i}`, role: 'option', 'aria-selected': i === active, mousedown }, ...phrase(offer.label), !!offer.help && h('p.note', {}, offer.help));
    }),
  );
  if (active < 0) text.removeAttribute('aria-activedescendant');
  else text.setAttribute('aria-activedescendant', `completion-${active}`);
  byId('completions').children[active]?.scrollIntoView({ block: 'nearest' });

  draw(byId('tried'), [tried, draft.readOnly], () => {
    if (!tried?.status || tried.status === 'running') return [];
    const keep = tried.status === 'passed' && !draft.readOnly && h('button', { type: 'button', click: () => (send({ do: 'keep' }), text.focus()) }, 'Add to scenario');
    const outcome = h('p.grow', {}, h('b', {}, tried.status === 'passed' ? 'It works: ' : 'It did not work: '), tried.message ?? tried.text);
    return [h('div.box.bar', { 'data-tone': tried.status }, outcome, keep)];
  });
});

text.oninput = () => type(text.value, !!text.value);
text.onblur = () => ((listing = false), update());
text.onkeydown = (event) => {
  const offers = completions();
  const isOneLine = !text.value.includes('\n');
  if (event.isComposing) return;
  if (event.key === 'ArrowDown' && offers.length === 0 && isOneLine) type(text.value, true);
  else if (event.key === 'ArrowDown' && offers.length > 0) active = (active + 1) % offers.length;
  else if (event.key === 'ArrowUp' && offers.length > 0) active = (Math.max(active, 0) + offers.length - 1) % offers.length;
  else if ((event.key === 'Tab' && !event.shiftKey && offers.length > 0) || (event.key === 'Enter' && offers[active])) type(offers[Math.max(active, 0)].text, true);
  else if (event.key === 'Enter' && !event.shiftKey) submit(event.ctrlKey || event.metaKey);
  else if (event.key === 'Escape' && offers.length > 0) [listing, active] = [false, -1];
  else if (event.key === 'Escape') reset();
  else return;
  event.preventDefault();
  update();
};
byId('prompt').onsubmit = (event) => (event.preventDefault(), submit(false));
byId('cancel-edit').onclick = reset;

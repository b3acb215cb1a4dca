// The open scenario: its steps, and running, pausing and mending them.

import { arrowKeys, byId, draw, field, h, phrase, say, show, statusMark } from './dom.js';
import { edit } from './prompt.js';
import { act, hasFailed, onChange, send, state, update } from './state.js';

/** @param {Step} step @param {number} at @param {Draft} draft */
function row(step, at, draft) {
  const { id, status, ms } = step;
  const [isChosen, isIdle] = [id === state.chosen, !state.studio.activity];
  const isNext = !!draft.live && isIdle && at === draft.next;
  // Remove does not come up by itself under a pointer that has just mended the step before.
  const isAtIssue = isChosen || hasFailed(step);
  const button = (/** @type {string} */ name, /** @type {() => void} */ click) => h('button', { 'data-key': `${name} ${id}`, click }, name);
  const mend = (/** @type {{target: string, text: string}} */ { target, text }) =>
    h('button.offer.mend', { 'data-key': `${text} ${id}`, click: () => act({ do: 'edit', step: id, text }) }, 'Use ', ...phrase(target));
  return h(
    `li${isChosen ? '.chosen' : ''}${isNext ? '.next' : ''}`,
    { 'data-tone': status ?? '' },
    h('button.breakpoint', {
      'data-key': `breakpoint ${id}`, 'aria-label': `Pause before step ${at + 1}`, title: 'Pause before this step', 'aria-pressed': !!step.breakpoint,
      click: () => send({ do: 'breakpoint', step: id, on: !step.breakpoint }),
    }),
    h(
      'button.line',
      { 'data-key': `step ${id}`, 'aria-current': isChosen, click: () => update({ chosen: isChosen ? 0 : id, pointing: false }) },
      statusMark(status),
      h('span.grow', {}, h('span.keyword', {}, step.keyword), ...phrase(step.text)),
      step.background ? h('span.note', {}, 'background') : !!ms && ms >= 1000 && h('span.note', {}, `${(ms / 1000).toFixed(1)} s`),
    ),
    !!step.message && h('p.box', {}, step.message),
    isIdle && !draft.readOnly && (isAtIssue || isNext) &&
      h('div.bar', {}, ...(step.mends ?? []).map(mend), button('Edit', () => edit(step)), isAtIssue && button('Remove', () => send({ do: 'remove', step: id }))),
  );
}

const verdicts = { passed: 'Passed', failed: 'Failed', error: 'Could not be judged', incomplete: 'Incomplete', skipped: 'Skipped', running: '' };

/** The step that was last scrolled to. */
let followed = '';

onChange(() => {
  const { draft, activity } = state.studio;
  if (!draft) return;
  say('name', draft.name);
  say('where', [draft.isNew ? 'Not saved' : `${draft.path}:${draft.line}`, draft.unsaved && !draft.isNew && 'unsaved', draft.readOnly && 'read-only', draft.live && 'draft run'].filter(Boolean).join(' · '));
  const isPaused = draft.live && !activity && draft.next < draft.steps.length;
  show({
    run: !activity || activity === 'batch', pause: activity === 'running', stop: activity === 'running' || activity === 'replaying' || (draft.live && !draft.unsaved),
    record: !draft.readOnly, save: draft.unsaved, discard: draft.unsaved, paused: isPaused,
  });
  for (const id of ['record', 'save', 'discard']) field(id).disabled = activity === 'batch' || activity === 'replaying';
  byId('run').classList.toggle('primary', !draft.unsaved && !isPaused);
  byId('save').classList.toggle('primary', !isPaused);
  byId('record').title = draft.recording ? 'Stop recording' : 'Add steps by using the app';
  byId('record').ariaPressed = String(!!draft.recording);

  draw(byId('steps'), [draft.steps, draft.next, draft.live, activity, state.chosen], () => draft.steps.map((step, at) => row(step, at, draft)));
  const running = draft.steps.findIndex(({ status }) => status === 'running');
  const at = running >= 0 ? running : draft.live ? Math.min(draft.next, draft.steps.length - 1) : -1;
  if (followed !== (followed = `${draft.id} ${at} ${draft.steps[at]?.status} ${activity}`)) byId('steps').children[at]?.scrollIntoView({ block: 'nearest' });

  const { status, message } = draft.verdict;
  const isTold = draft.steps.some(hasFailed);
  draw(byId('verdict'), [draft.verdict, isTold], () => [
    status && verdicts[status] && !(isTold && draft.live) && h('p.box', { 'data-tone': status }, h('b', {}, verdicts[status]), message && !isTold && ` ${message}`),
  ]);
});

for (const name of ['run', 'pause', 'stop', 'continue', 'step', 'skip']) byId(name).onclick = () => act({ do: name });
byId('record').onclick = () => act({ do: 'record', on: !state.studio.draft?.recording });
byId('discard').onclick = () => confirm('Discard the unsaved steps of this scenario?') && act({ do: 'discard' });
arrowKeys(byId('steps'), '.line');

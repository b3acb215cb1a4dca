// The list of scenarios, and running several.

import { arrowKeys, byId, draw, field, h, say, show, statusMark } from './dom.js';
import { act, onChange, send, state, update } from './state.js';

/** The files with the scenarios that have every word of the filter. */
function filtered() {
  const words = field('filter').value.toLowerCase().split(/\s+/).filter(Boolean);
  return (state.suite?.files ?? [])
    .map((file) => {
      const fits = (/** @type {Scenario} */ { name, tags = [] }) => words.every((word) => [file.path, file.title, name, ...tags].join(' ').toLowerCase().includes(word));
      return { ...file, scenarios: (file.scenarios ?? []).filter(fits) };
    })
    .filter((file) => file.scenarios.length > 0 || (file.problems && words.length === 0));
}

const runnable = () => filtered().flatMap((file) => (file.path ? file.scenarios : []));
const failed = () => runnable().filter(({ status }) => status === 'failed' || status === 'error' || status === 'incomplete');

/** @param {Scenario} scenario */
function item({ id, name, status, unsaved }) {
  const attributes = { 'data-key': id, 'aria-current': id === state.studio.draft?.id, click: () => act({ do: 'open', text: id }) };
  return h('li', {}, h('button.plain', attributes, statusMark(status), h('span.grow', {}, name), unsaved && h('span.unsaved', {}, 'unsaved')));
}

onChange(() => {
  const { suite, studio } = state;
  const files = filtered();
  draw(byId('files'), [files, studio.draft?.id, !suite], () => [
    ...files.flatMap((file) => [
      h('h2', { title: file.path }, file.title),
      ...(file.problems ?? []).map((problem) => h('p.box', { 'data-tone': 'error' }, problem)),
      file.scenarios.length > 0 && h('ul', { 'aria-label': file.title }, ...file.scenarios.map(item)),
    ]),
    !!suite && files.length === 0 && h('p.note', {}, suite.files.length > 0 ? 'No scenario matches.' : 'No scenarios yet.'),
  ]);
  const inBatch = studio.activity === 'batch';
  show({ summary: suite?.summary, report: suite?.report, 'run-all': !inBatch, 'run-failed': !inBatch, 'stop-all': inBatch });
  say('counts', suite?.summary ?? '');
  field('report').value = field('report').title = suite?.report ?? '';
  say('run-all', field('filter').value.trim() ? `Run ${runnable().length} shown` : 'Run all');
  field('run-all').disabled = runnable().length === 0;
  field('run-failed').disabled = failed().length === 0;
});

/** @param {boolean} folded */
function fold(folded) {
  byId('toggle-list').ariaExpanded = String(!folded);
  byId('suite').hidden = folded;
}

let wasRecording = false;

// On a laptop, the app needs the list's room while it is being used.
onChange(() => {
  const recording = !!state.studio.draft?.recording;
  if (recording !== wasRecording && matchMedia('(900px < width < 1700px)').matches) fold(recording);
  wasRecording = recording;
});

byId('report').onfocus = () => field('report').select();
byId('filter').oninput = () => update();
byId('run-all').onclick = () => act({ do: 'runMany', scenarios: runnable().map(({ id }) => id) });
byId('run-failed').onclick = () => act({ do: 'runMany', scenarios: failed().map(({ id }) => id) });
byId('stop-all').onclick = () => send({ do: 'stop' });
byId('toggle-list').onclick = () => fold(!byId('suite').hidden);
arrowKeys(byId('files'), 'button');

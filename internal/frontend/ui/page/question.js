// Stands in for what a browser draws outside its page: dialogs, the list of a drop-down, and the file chooser.

import { arrowKeys, byId, draw, h } from './dom.js';
import { onChange, send, state } from './state.js';

const dialog = /** @type {HTMLDialogElement} */ (byId('question'));
const isDialog = (/** @type {Question} */ { kind }) => !(kind in fieldForms);
const cancel = () => send(state.studio.question && isDialog(state.studio.question) ? { do: 'answer' } : { do: 'dismiss' });

const takesInput = (/** @type {import('./dom.js').Child} */ part) => part instanceof HTMLInputElement;

/** @param {string} title @param {(data: FormData) => void} submit @param {import('./dom.js').Child[]} content @param {string} [confirm] @param {boolean} [cancels] */
function form(title, submit, content, confirm, cancels = true) {
  const onSubmit = (/** @type {Event} */ event) => (event.preventDefault(), submit(new FormData(/** @type {HTMLFormElement} */ (event.target))));
  const buttons = h('div.bar.end', {}, cancels && h('button.plain', { type: 'button', click: cancel }, 'Cancel'), confirm && h('button.primary', { autofocus: content.some(takesInput) ? undefined : true }, confirm));
  return h('form', { submit: onSubmit }, h('h2', { id: 'question-title' }, title), ...content, buttons);
}

/** @param {Question} question */
function options({ message, options = [], default: present }) {
  const option = (/** @type {string} */ text) =>
    h('button.offer.plain', { type: 'button', autofocus: text === present || undefined, 'aria-current': text === present, click: () => send({ do: 'choose', text }) }, text || '(empty)');
  return form(`Choose from ${message}`, () => {}, [h('div.choices', {}, ...options.map(option))]);
}

/** @param {Question} question */
function picker({ message, picker: type, default: value }) {
  return form(`Set ${message}`, (data) => send({ do: 'choose', text: String(data.get('value')) }), [h('input', { type, value, name: 'value', 'aria-label': 'Value' })], 'OK');
}

/** @param {Question} question */
function files({ message: folder, options = [], multiple }) {
  const problem = h('p.box', { 'data-tone': 'failed', role: 'alert', hidden: true });
  const submit = async (/** @type {FormData} */ data) => {
    const names = data.getAll('fixture').map(String);
    for (const file of data.getAll('own')) {
      if (!(file instanceof File) || !file.name) continue;
      const response = await fetch(`fixtures/${encodeURIComponent(file.name)}`, { method: 'POST', body: file });
      if (!response.ok) return Object.assign(problem, { hidden: false, textContent: await response.text() });
      names.push(file.name);
    }
    if (names.length === 0) return Object.assign(problem, { hidden: false, textContent: 'Choose a file first.' });
    return send({ do: 'choose', files: multiple ? names : names.slice(-1) });
  };
  return form('The app asks for a file', submit, [
    options.length > 0 && h('p.note', {}, `From ${folder}:`),
    h('div.choices', {}, ...options.map((name) => h('label', {}, h('input', { type: multiple ? 'checkbox' : 'radio', name: 'fixture', value: name }), name))),
    h('label', { for: 'own-file' }, 'From your computer'),
    h('input', { id: 'own-file', type: 'file', name: 'own', multiple: multiple || undefined }),
    h('p.note', {}, `It is copied to ${folder}, where every later run finds it.`),
    problem,
  ], 'Upload');
}

/** @param {Question} question */
function browserDialog({ kind, message, default: value = '' }) {
  const content = [h('p', {}, message || 'Leave this page?'), kind === 'prompt' && h('input', { name: 'text', 'aria-label': 'Answer', value, autocomplete: 'off' })];
  return form(kind === 'alert' ? 'The app says' : 'The app asks', (data) => send({ do: 'answer', on: true, text: String(data.get('text') ?? '') }), content, 'OK', kind !== 'alert');
}

/** @type {Record<string, (question: Question) => HTMLElement>} */
const fieldForms = { options, picker, files };

/** Puts the dialog below the app's field, as far as the window lets it. @param {Box} box */
function hang(box) {
  const screen = byId('screen').getBoundingClientRect();
  const scale = screen.width / (state.studio.page?.viewport.width ?? screen.width);
  dialog.style.left = `${Math.max(8, Math.min(screen.left + box.X * scale, innerWidth - dialog.offsetWidth - 8))}px`;
  dialog.style.top = `${Math.max(8, Math.min(screen.top + (box.Y + box.Height) * scale, innerHeight - dialog.offsetHeight - 8))}px`;
}

onChange(() => {
  const { question } = state.studio;
  if (!question) dialog.close();
  const isNew = draw(dialog, question, () => [question && (fieldForms[question.kind] ?? browserDialog)(question)]);
  if (!question || (dialog.open && !isNew)) return;
  dialog.close();
  dialog.style.left = dialog.style.top = '';
  const isList = dialog.classList.toggle('list', question.box.Width > 0);
  dialog.showModal();
  if (isList) hang(question.box);
});

dialog.oncancel = (event) => (event.preventDefault(), cancel());
dialog.onmousedown = ({ clientX: x, clientY: y, target }) => {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  if (target === dialog && dialog.matches('.list') && (x < left || x > right || y < top || y > bottom)) cancel();
};
arrowKeys(dialog, '.offer');

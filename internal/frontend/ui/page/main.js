// Starts the page, and draws its frame: the notices and the first screen.

import { byId, draw, h, say, show } from './dom.js';
import { showFrame } from './screen.js';
import { act, connect, onChange, send, state } from './state.js';

import './details.js';
import './hand.js';
import './prompt.js';
import './question.js';
import './save.js';
import './scenario.js';
import './suite.js';

const activities = { running: 'Running…', batch: 'Running scenarios…', replaying: 'Replaying from a clean start…' };

onChange(() => {
  const { suite, studio, connected } = state;
  const { draft, saving } = studio;
  const isEmpty = suite?.files.length === 0;
  const watching = !!draft || studio.activity === 'batch';
  show({ welcome: suite && !watching, scenario: draft, browser: watching });
  byId('new').classList.toggle('primary', !draft);
  say('activity', studio.activity ? activities[studio.activity] : draft?.recording ? 'Recording' : (studio.app ?? ''));
  say('welcome-title', isEmpty ? 'Write your first scenario by using your app' : 'Choose a scenario, or record a new one');
  say('welcome-text', isEmpty ? `The folder “${suite.folder}” has no scenarios yet. Files that you add there appear by themselves.` : 'A run stops at a failure or a breakpoint with the page alive, so that you can mend the step and go on.');

  const saved = saving?.state === 'saved' && !studio.notice && !draft?.unsaved && `Saved to ${saving.path}.${saving.secrets ? ` To run it elsewhere, set ${saving.secrets.join(' and ')}.` : ''}`;
  /** @type {[string | false | undefined, Status, boolean][]} */
  const notices = [
    [!connected && 'Verifyflow does not answer. If you have stopped it, start it again and open the address that it prints.', 'failed', false],
    [connected && studio.appDown && `The app is down: nothing answers at ${studio.app}. Start it, and this notice goes away.`, 'incomplete', false],
    [draft?.stale && `${draft.path} has changed on disk, and will not be overwritten. Save your steps as a new scenario, or discard them.`, 'incomplete', false],
    [studio.notice && studio.notice[0].toUpperCase() + studio.notice.slice(1), 'failed', true],
    [saved, 'passed', true],
  ];
  draw(byId('notices'), notices, () =>
    notices.map(([text, tone, closes]) => !!text && h('div.bar', { 'data-tone': tone }, h('p.grow', {}, text), closes && h('button.plain', { click: () => send({ do: 'dismiss' }) }, 'Close'))),
  );
});

for (const id of ['new', 'first']) byId(id).onclick = () => act({ do: 'new' });

connect(showFrame);

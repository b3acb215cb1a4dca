// Sends the mouse and the keyboard to the app. Keys go through an unseen field, where an input method can compose them.

import { byId, field } from './dom.js';
import { isLive } from './screen.js';
import { shortcutOf } from './shortcuts.js';
import { act, send, state, update } from './state.js';

const [screen, keys] = [byId('screen'), field('keys')];

/** Where an event is in the app's viewport. @param {MouseEvent} event */
function placeOf(event) {
  const [box, { width, height }] = [screen.getBoundingClientRect(), state.studio.page?.viewport ?? { width: 0, height: 0 }];
  return { x: ((event.clientX - box.left) / box.width) * width, y: ((event.clientY - box.top) / box.height) * height };
}

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf(event) {
  const command = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
  return [command && 'ControlOrMeta', event.altKey && 'Alt', event.shiftKey && 'Shift'].filter(Boolean);
}

let isDown = false;

screen.onmousedown = (event) => {
  if (!isLive() || event.button === 1) return;
  event.preventDefault();
  keys.focus();
  if (state.pointing) return act({ do: 'pick', ...placeOf(event) });
  isDown = true;
  Object.assign(keys.style, { left: `${event.offsetX}px`, top: `${event.offsetY}px` }); // an input method lists its choices there
  send({ do: 'down', ...placeOf(event), right: event.button === 2, count: event.detail, text: modifiersOf(event).join('+') });
  if (state.picked || state.hints || state.chosen) update({ picked: null, hints: null, chosen: 0 });
};
document.addEventListener('mouseup', (event) => {
  if (isDown) send({ do: 'up', ...placeOf(event), right: event.button === 2, count: event.detail });
  isDown = false;
});
document.addEventListener('mousemove', (event) => {
  if (isLive() && (isDown || event.target === screen)) send({ do: state.pointing ? 'point' : 'move', ...placeOf(event) });
});
screen.oncontextmenu = (event) => event.preventDefault();
screen.addEventListener('wheel', (event) => {
  if (!isLive()) return;
  event.preventDefault();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40;
  send({ do: 'wheel', ...placeOf(event), by: { x: event.deltaX * unit, y: event.deltaY * unit } });
}, { passive: false });

/** A key as a step names it; a character stands for itself, however it was typed. @param {KeyboardEvent} event */
function chordOf(event) {
  const held = modifiersOf(event);
  if ([...event.key].length === 1 && !held.includes('ControlOrMeta') && !(event.altKey && /^[a-z]$/i.test(event.key))) return event.key;
  return [...held, event.key === ' ' ? 'Space' : event.key].join('+');
}

/** Keys that mean nothing by themselves, and those that are for the user's own browser. */
const unsent = ['Shift', 'Control', 'Alt', 'Meta', 'AltGraph', 'CapsLock', 'Dead', 'Process', 'Unidentified', 'F5'];
/** The key code of whatever an input method takes. */
const composing = 229;

keys.onkeydown = (event) => {
  const chord = chordOf(event);
  if (!isLive() || event.isComposing || event.keyCode === composing || shortcutOf(event)) return;
  if (unsent.includes(event.key) || ['ControlOrMeta+v', 'ControlOrMeta+r'].includes(chord)) return;
  event.preventDefault();
  if (chord === 'Shift+Escape') byId('step-text').focus();
  else if (state.pointing && chord === 'Escape') update({ pointing: false });
  else if (state.pointing && chord === 'Enter') act({ do: 'pick', on: true });
  else send({ do: 'key', text: chord });
};

/** Sends what was pasted or composed. */
function sendText() {
  if (keys.value && isLive()) send({ do: 'paste', text: keys.value });
  keys.value = '';
}
keys.addEventListener('input', (event) => event instanceof InputEvent && !event.isComposing && sendText());
keys.addEventListener('compositionend', sendText);

// The keys that press the page's buttons.

import { byId } from './dom.js';

/** @type {Record<string, string>} */
const buttons = { KeyR: 'run', KeyC: 'continue', KeyS: 'save', KeyA: 'assert', KeyN: 'new' };

/** The id of a key's button. In a field, a key that writes a character such as "ç" has none. @param {KeyboardEvent} event */
export function shortcutOf(event) {
  const writes = (event.target instanceof HTMLInputElement || event.target instanceof HTMLTextAreaElement) && !/^[a-z]$/.test(event.key);
  return event.altKey && !event.ctrlKey && !event.metaKey && !writes ? buttons[event.code] : undefined;
}

document.addEventListener('keydown', (event) => {
  const button = shortcutOf(event);
  if (!button || !byId(button).checkVisibility() || document.querySelector(':modal')) return;
  event.preventDefault();
  byId(button).click();
});

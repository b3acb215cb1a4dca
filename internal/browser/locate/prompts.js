// Tells by its words a prompt that stands in a drop-down like any choice.

import { fold, hasLetterOrDigit } from '../../match/textmatch/textmatch.js';
import { nameOf } from './names.js';

const request = /^\W*(?:please )?(?:select|choose|pick|bitte (?:aus)?wählen|sélectionne[rz]|choisi(?:r|ssez)|selecciona?r?|seleccione|selecione)(?![\p{L}-])\s*(.*)$/iu;

/** Whether text asks for a choice, as "Select a size", "Choose…" or "-- Pick colour --" do, and "Pick up" does not. @param {string} text @param {Element} field */
export function asksForChoice(text, field) {
  const rest = request.exec(text.trim())?.[1];
  if (rest === undefined) return false;
  const isCaption = () => fold(nameOf(field).replace(text, '')).split(/[^\p{L}]+/u).some((word) => word.length > 2 && fold(rest).includes(word));
  return !hasLetterOrDigit(rest) || /^\W*please|(…|\.\.\.|[-–—:)])$/i.test(text.trim()) || /^(an?|one|your|the|from|option|une?|una)\b/i.test(rest) || isCaption();
}

/** Whether a drop-down shows a first option that stands for no choice. @param {HTMLSelectElement} select */
export function showsPrompt(select) {
  const [first] = select.options;
  if (select.multiple || !first?.selected) return false;
  return /^[-–—_.\s]+$/.test(first.label) || (select.length > 1 && (first.disabled || asksForChoice(first.label, select)));
}

// Rendered text, and how wanted text is matched against it.

/** Stands between two boxes where a reader may or may not see a space, as in "$" "5". */
const seam = '\0';

/**
 * A test for a class of Unicode characters. Such a class takes milliseconds to
 * compile, in every document, so ASCII text does without it.
 * @param {RegExp} ascii The class's ASCII members.
 * @param {string} source The whole class.
 * @returns {(text?: string) => boolean} Whether text holds a member.
 */
function characterClass(ascii, source) {
  let whole;
  return (text = '') => ascii.test(text) || (/[^\0-\x7f]/.test(text) && (whole ??= new RegExp(source, 'u')).test(text));
}

const hasLetterOrDigit = characterClass(/[A-Za-z0-9]/, '[\\p{L}\\p{N}\\p{M}]');
const isUnspaced = characterClass(/[]/, '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}\\p{sc=Tibetan}\\u30fc]');

/** Whether a character is part of a word, in a script that spaces its words. @param {string} [char] */
const isWordChar = (char) => hasLetterOrDigit(char) && !isUnspaced(char);

/** Splits off the symbols at either end. @param {string} text @returns {[string, string, string]} */
function splitSymbols(text) {
  const chars = [...text];
  const [start, end] = [chars.findIndex((char) => hasLetterOrDigit(char)), chars.findLastIndex((char) => hasLetterOrDigit(char)) + 1];
  return start < 0 ? [text, '', ''] : [chars.slice(0, start).join(''), chars.slice(start, end).join(''), chars.slice(end).join('')];
}

/** Evens out white space and drops what is not drawn. @param {string} text */
const tidy = (text) =>
  text.normalize('NFC').replace(/[\0\u00ad\u200b\u200e\u200f\u2060\u202a-\u202e\u2066-\u2069\ufeff]/g, '').replace(/\s+/g, ' ');

/** The form in which names are compared. @param {string} text */
const fold = (text) => tidy(text).trim().toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

const textless = new Set(['head', 'script', 'style', 'template', 'noscript', 'iframe', 'textarea', 'datalist', 'title', 'desc', 'canvas', 'video', 'audio']);

/**
 * @typedef {object} Rendering The text of the whole document.
 * @property {string} text
 * @property {Map<Element, [number, number]>} spans Where each element's text starts and ends.
 */

/**
 * @param {boolean} [withHidden] Also read what is not visible, to explain a failure.
 * @returns {Rendering}
 */
function rendering(withHidden = false) {
  return (memo.renderings[+withHidden] ??= render(withHidden));
}

/** @param {boolean} withHidden @returns {Rendering} */
function render(withHidden) {
  const parts = [];
  const spans = new Map();
  let length = 0;
  let last = ' ';
  let gap = '';
  let tight = true; // the gap is only between boxes that a word may run across

  const write = (/** @type {string} */ raw) => {
    const text = tidy(raw);
    const core = text.trim();
    if (text.startsWith(' ')) gap = ' ';
    if (!core) return;
    if (gap === seam && isWordChar(last) && isWordChar(core[0]) && (!tight || /\d\d/.test(last + core[0]))) gap = ' ';
    tight = true;
    const piece = (length > 0 ? gap : '') + core;
    parts.push(piece);
    length += piece.length;
    last = core.at(-1);
    gap = text.endsWith(' ') ? ' ' : '';
  };
  const visit = (/** @type {Element} */ el) => {
    const style = styleOf(el);
    if (textless.has(el.localName) || (!withHidden && style.display === 'none')) return;
    const apart = standsApart(el, style);
    const part = () => {
      gap ||= seam;
      tight &&= mayJoin(el, style);
    };
    if (apart) part();
    const start = length;
    const own = controlText(el);
    if (own !== null) {
      if (withHidden || isVisible(el)) write(own);
    } else {
      const shut = (el.localName === 'details' && !el.open) || style.contentVisibility === 'hidden';
      for (const child of childrenOf(el)) {
        if (child.nodeType === Node.ELEMENT_NODE) visit(child);
        else if (child.nodeType !== Node.TEXT_NODE) continue;
        else if (withHidden || !child.data.trim() || (!shut && isVisible(el))) write(child.data);
      }
    }
    spans.set(el, [start, length]);
    if (apart) part();
  };
  if (document.documentElement) visit(document.documentElement);
  return { text: parts.join(''), spans };
}

/** Whether el's text is set off from its neighbours'. @param {Element} el @param {CSSStyleDeclaration} style */
function standsApart(el, style) {
  if (['a', 'br', 'button', 'img', 'input', 'label', 'output', 'select', 'sup', 'svg'].includes(el.localName)) return true;
  if (style.display === 'contents') return false;
  if (!style.display.startsWith('inline')) return true;
  // A highlight with a little padding does not split its word.
  return el.localName !== 'mark' && hasRoom(style);
}

/** @param {CSSStyleDeclaration} style */
const hasRoom = (style) => ['Left', 'Right'].some((side) => parseFloat(style['margin' + side]) + parseFloat(style['padding' + side]) >= 3);

/** Whether a word may run across el's edge, as in 1<sup>st</sup> or a heading with a box for each letter. @param {Element} el @param {CSSStyleDeclaration} style */
function mayJoin(el, style) {
  const letter = style.display === 'inline-block' && el.localName !== 'button' && el.textContent.length === 1;
  return (letter || (style.display === 'inline' && (el.localName === 'a' || el.localName === 'sup'))) && !hasRoom(style);
}

/** The text that a control draws in place of its children, or null. @param {Element} el */
function controlText(el) {
  if (el instanceof HTMLInputElement) return buttonCaption(el);
  if (isDropDown(el)) return el.selectedOptions[0]?.label ?? '';
  return null;
}

/** @param {Element} el @returns {el is HTMLSelectElement} */
const isDropDown = (el) => el instanceof HTMLSelectElement && !el.multiple && el.size <= 1;

/** @param {HTMLInputElement} input */
function buttonCaption(input) {
  const fallback = { submit: 'Submit', reset: 'Reset', button: '' }[input.type];
  return fallback === undefined ? '' : input.value || fallback;
}

/** el's rendered text, seams included. @param {Element} el @param {boolean} [withHidden] */
function rawText(el, withHidden) {
  const { text, spans } = rendering(withHidden);
  const [start, end] = spans.get(el) ?? [0, 0];
  return text.slice(start, end).replace(/^[ \0]/, '');
}

/** el's rendered text, for a person to read. @param {Element} el @param {boolean} [withHidden] */
const textOf = (el, withHidden) => rawText(el, withHidden).replaceAll(seam, ' ');

/** The source of a regular expression that matches wanted in rendered text. @param {string} wanted */
function textPattern(wanted) {
  const special = { ' ': '[ \\x00]', "'": "['‘’]", '‘': "['‘’]", '’': "['‘’]", '"': '["“”]', '“': '["“”]', '”': '["“”]' };
  const literal = (/** @type {string} */ char) => special[char] ?? `\\u{${char.codePointAt(0).toString(16)}}`;
  return [...tidy(wanted).trim()].map(literal).join('\\x00?');
}

/** Whether a word or number runs on across a position. @param {string} text @param {number} at */
function splitsToken(text, at) {
  const left = text.slice(Math.max(0, at - 2), at);
  const right = text.slice(at, at + 3);
  if (isWordChar(left.at(-1)) && isWordChar(right[0])) return true;
  if (/\d$/.test(left) && /^[.,]\d/.test(right)) return true;
  if (/(\d[.,]|(^|[ \0(:])[-−])$/.test(left) && /^\d/.test(right)) return true;
  // The sign of "-$5" belongs to its number too.
  if (/(^|[ \0(:])[-−]$/.test(left) && /^[$€£¥₹]\d/.test(right)) return true;
  if (/(^|[ \0(:])[-−][$€£¥₹]$/.test(text.slice(Math.max(0, at - 3), at)) && /^\d/.test(right)) return true;
  // "can" is not in "can't", but "Ann" is in "Ann's".
  return isWordChar(left.at(-1)) && /^['’]/.test(right) && isWordChar(right[1]) && (!/s/i.test(right[1]) || isWordChar(right[2]));
}

/**
 * Where wanted stands in text, never starting or ending inside a word or number.
 * @param {string} text
 * @param {string} wanted
 * @returns {Array<[number, number]>}
 */
function occurrences(text, wanted) {
  const source = textPattern(wanted);
  if (!source) return [];
  const pattern = new RegExp(source, 'giu');
  const found = [];
  for (let match; (match = pattern.exec(text)); ) {
    const end = match.index + match[0].length;
    if (!splitsToken(text, match.index) && !splitsToken(text, end)) found.push([match.index, end]);
    else pattern.lastIndex = match.index + String.fromCodePoint(text.codePointAt(match.index)).length;
  }
  return found;
}

/**
 * A test of whether an element shows wanted as a part of its text.
 * @param {string} wanted
 * @param {boolean} [withHidden]
 * @returns {(el: Element) => boolean}
 */
function showing(wanted, withHidden) {
  const { text, spans } = rendering(withHidden);
  const places = occurrences(text, wanted);
  return (el) => {
    const [start, end] = spans.get(el) ?? [0, 0];
    let low = 0;
    for (let high = places.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (places[middle][0] < start) low = middle + 1;
      else high = middle;
    }
    return low < places.length && places[low][1] <= end;
  };
}

/** How well a name matches. */
const noMatch = 0;
const symbolsAside = 1;
const exactMatch = 2;

/**
 * A test of whether a name is wanted as a whole, symbols at either end aside.
 * Symbols that are part of what is wanted must be there: "C++" is not "C".
 * @param {string} wanted
 * @returns {(name: string) => number}
 */
function wholeMatcher(wanted) {
  const plain = tidy(wanted).trim();
  const [before, core, after] = splitSymbols(plain);
  const bare = before.replace(/^.* /, '') + core + after.replace(/( .*|[*:…?!.]+)$/, '');
  const [findWhole, findBare] = [finder(plain), finder(bare)];
  return (name) => {
    if (!name) return noMatch;
    const whole = findWhole(name);
    if (whole?.[0] === 0 && whole[1] === name.length) return exactMatch;
    const place = core ? findBare(name) : null;
    if (!place || splitsToken(name, place[0])) return noMatch;
    return hasLetterOrDigit(name.slice(0, place[0])) || hasLetterOrDigit(name.slice(place[1])) ? noMatch : symbolsAside;
  };
}

/** @param {string} text */
const isPlainASCII = (text) => /^[ -~]*$/.test(text);

/**
 * Compiling a regular expression costs more than the rest of a look, so plain text is searched without one.
 * @param {string} wanted
 * @returns {(text: string) => [number, number] | null} Where wanted first stands in text.
 */
function finder(wanted) {
  const lower = isPlainASCII(wanted) ? wanted.trim().toLowerCase() : null;
  let pattern;
  return (text) => {
    if (lower !== null && isPlainASCII(text)) {
      const start = text.toLowerCase().indexOf(lower);
      return start < 0 ? null : [start, start + lower.length];
    }
    const match = (pattern ??= new RegExp(textPattern(wanted), 'iu')).exec(text);
    return match && [match.index, match.index + match[0].length];
  };
}

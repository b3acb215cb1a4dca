// Roles, names and states, after the HTML accessibility mappings and the
// accessible name computation.

/** @param {string} words */
const setOf = (words) => new Set(words.split(' '));

/** @type {Record<string, string>} */
const tagRoles = Object.assign(Object.create(null), {
  article: 'article', aside: 'complementary', blockquote: 'blockquote', button: 'button', caption: 'caption', code: 'code',
  datalist: 'listbox', dd: 'definition', del: 'deletion', details: 'group', dfn: 'term', dialog: 'dialog', dt: 'term',
  em: 'emphasis', fieldset: 'group', figure: 'figure', form: 'form', h1: 'heading', h2: 'heading', h3: 'heading',
  h4: 'heading', h5: 'heading', h6: 'heading', hr: 'separator', html: 'document', ins: 'insertion', li: 'listitem',
  main: 'main', mark: 'mark', math: 'math', menu: 'list', meter: 'meter', nav: 'navigation', ol: 'list', optgroup: 'group',
  option: 'option', output: 'status', p: 'paragraph', progress: 'progressbar', search: 'search', strong: 'strong',
  sub: 'subscript', summary: 'button', sup: 'superscript', svg: 'img', table: 'table', tbody: 'rowgroup',
  textarea: 'textbox', tfoot: 'rowgroup', thead: 'rowgroup', time: 'time', tr: 'row', ul: 'list',
});

/** @type {Record<string, string>} */
const inputRoles = {
  button: 'button', checkbox: 'checkbox', file: 'button', hidden: '', image: 'button', number: 'spinbutton', radio: 'radio',
  range: 'slider', reset: 'button', search: 'searchbox', submit: 'button',
};

const namedByContent = setOf('button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem');
const fieldRoles = setOf('checkbox combobox listbox radio radiogroup searchbox slider spinbutton switch textbox');
const controlRoles = setOf('button link menuitem menuitemcheckbox menuitemradio option tab treeitem');
const checkableRoles = setOf('checkbox menuitemcheckbox menuitemradio radio switch');

/** @param {Element} el @returns {string} The role, or "" for none. */
function roleOf(el) {
  return remembered(memo.role, el, () => {
    const stated = el.getAttribute('role')?.trim().toLowerCase().split(/\s+/)[0];
    if (stated === 'image') return 'img';
    const erased = stated === 'none' || stated === 'presentation';
    return stated && !(erased && el.tabIndex >= 0) ? stated : implicitRole(el);
  });
}

/** @param {Element} el @returns {string} */
function implicitRole(el) {
  switch (el.localName) {
    case 'a':
    case 'area':
      return el.hasAttribute('href') ? 'link' : '';
    case 'img':
      return el.getAttribute('alt') === '' && !authorName(el) ? 'presentation' : 'img';
    case 'input':
      return el.list && el.type !== 'range' ? 'combobox' : (inputRoles[el.type] ?? 'textbox');
    case 'select':
      return isDropDown(el) ? 'combobox' : 'listbox';
    case 'section':
      return el.matches('[aria-label], [aria-labelledby], [title]') ? 'region' : '';
    case 'header':
    case 'footer':
      if (closest(el, (up) => up.matches('article, aside, main, nav, section'))) return '';
      return el.localName === 'header' ? 'banner' : 'contentinfo';
    case 'td':
      return el.closest('table')?.matches('[role=grid], [role=treegrid]') ? 'gridcell' : 'cell';
    case 'th':
      if (el.scope) return el.scope.startsWith('row') ? 'rowheader' : 'columnheader';
      return !el.closest('thead') && el.parentElement?.querySelector(':scope > td') ? 'rowheader' : 'columnheader';
  }
  return tagRoles[el.localName] ?? (isEditingHost(el) ? 'textbox' : '');
}

/** @param {Element} el */
const isEditingHost = (el) => el.isContentEditable === true && !parentOf(el)?.isContentEditable;

/** Whether el takes a value from the user. @param {Element} el */
function isField(el) {
  if (el instanceof HTMLInputElement) return !['button', 'submit', 'reset', 'image', 'hidden'].includes(el.type);
  return fieldRoles.has(roleOf(el));
}

/** The name that aria-labelledby or aria-label gives. @param {Element} el */
function authorName(el) {
  const root = el.getRootNode();
  const ids = el.getAttribute('aria-labelledby')?.trim().split(/\s+/) ?? [];
  const sources = ids.map((id) => root.getElementById?.(id)).filter(Boolean);
  const joined = sources.map((source) => source.getAttribute('aria-label') || contentName(source, el)).join(' ');
  return tidy(joined).trim() || tidy(el.getAttribute('aria-label') ?? '').trim();
}

/** @param {Element} el @returns {HTMLLabelElement[]} */
const labelElements = (el) => (el.labels instanceof NodeList ? [...el.labels] : []);

/** Every text that labels a field, placeholder aside. @param {Element} el */
function labelsOf(el) {
  const texts = [authorName(el), ...labelElements(el).map((label) => contentName(label, el))].filter(Boolean);
  return texts.length > 0 ? texts : [tidy(el.getAttribute('title') ?? '').trim()].filter(Boolean);
}

/** @param {Element} el */
const placeholderOf = (el) => tidy(el.getAttribute('placeholder') ?? el.getAttribute('aria-placeholder') ?? '').trim();

/** The accessible name. @param {Element} el @returns {string} */
function nameOf(el) {
  return remembered(memo.name, el, () => {
    const name =
      authorName(el) ||
      labelElements(el).map((label) => contentName(label, el)).join(' ').trim() ||
      nativeName(el) ||
      (namedByContent.has(roleOf(el)) ? contentName(el, el) : '') ||
      el.getAttribute('title') ||
      placeholderOf(el);
    return tidy(name).trim();
  });
}

/** The name that HTML itself gives some elements. @param {Element} el @returns {string} */
function nativeName(el) {
  if (el.matches('img, area, input[type=image]')) return el.getAttribute('alt') ?? '';
  if (el instanceof HTMLInputElement) return buttonCaption(el);
  if (el.matches('optgroup, option')) return el.label;
  if (el.localName === 'svg') return el.querySelector(':scope > title')?.textContent ?? '';
  if (!el.matches('fieldset, table, figure, details')) return '';
  const caption = el.querySelector(':scope > :is(legend, caption, figcaption, summary)');
  return caption ? contentName(caption, el) : '';
}

/**
 * The text alternative of what root holds. Hidden parts count only if root is hidden too.
 * @param {Element} root
 * @param {Element} owner The element being named, which adds nothing to its own label.
 * @returns {string}
 */
function contentName(root, owner) {
  const rootShown = isVisible(root);
  const read = (/** @type {Node} */ node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.nodeType !== Node.ELEMENT_NODE || textless.has(node.localName)) return '';
    const style = styleOf(node);
    if (node !== root) {
      if (node === owner || node.getAttribute('aria-hidden') === 'true') return ' ';
      if (rootShown && (style.display === 'none' || style.visibility !== 'visible')) return '';
      if (node.matches('select, input:not([type=button], [type=submit], [type=image])')) return ' ';
      const own = node.getAttribute('aria-label')?.trim() || (node.matches('img, svg, input') && nativeName(node));
      if (own) return ` ${own} `;
    }
    const inner = generated(node, '::before') + [...childrenOf(node)].map(read).join('') + generated(node, '::after');
    const text = inner.trim() || node === root ? inner : (node.getAttribute('title') ?? inner);
    return standsApart(node, style) ? ` ${text} ` : text;
  };
  return tidy(read(root)).trim();
}

/** The plain text that a style sheet adds. @param {Element} el @param {string} pseudo */
function generated(el, pseudo) {
  const { content, display } = getComputedStyle(el, pseudo);
  return (display !== 'none' && /"([^"\\]*)"$/.exec(content)?.[1]) || '';
}

/** @param {Element} el */
function isDisabled(el) {
  return el.matches(':disabled') || closest(el, (up) => up.hasAttribute('aria-disabled'))?.getAttribute('aria-disabled') === 'true';
}

/** Whether el is only a wrapper round controls, all of them disabled. @param {Element} el */
function wrapsDisabled(el) {
  const isControl = (/** @type {Element} */ inner) => isField(inner) || controlRoles.has(roleOf(inner));
  if (isControl(el) || !(el.shadowRoot || el.querySelector(':disabled, [aria-disabled="true"]'))) return false;
  const controls = outermostBelow(el, isControl).filter(isVisible);
  if (controls.length === 0 || !controls.every(isDisabled)) return false;
  // With text of its own, such as a card's, it may be there to be clicked.
  const parts = outermostBelow(el, (inner) => isControl(inner) || inner.matches('label, legend'));
  return !hasLetterOrDigit(parts.reduce((text, part) => text.replace(rawText(part), ''), rawText(el)));
}

/** @param {Element} el @param {string} name @returns {boolean | null} Null when el has no such state. */
const ariaFlag = (el, name) => (el.hasAttribute(name) ? el.getAttribute(name) === 'true' : null);

/** @param {Element} el @returns {boolean | null} Null when el cannot be checked. */
function checkedOf(el) {
  if (el.matches('input[type=checkbox], input[type=radio]')) return el.checked;
  return ariaFlag(el, 'aria-checked') ?? ariaFlag(el, 'aria-pressed') ?? (checkableRoles.has(roleOf(el)) ? false : null);
}

/** @param {Element} el @returns {boolean | null} */
function selectedOf(el) {
  if (el instanceof HTMLOptionElement) return el.selected;
  return ariaFlag(el, 'aria-selected') ?? (['option', 'tab', 'treeitem', 'row', 'gridcell'].includes(roleOf(el)) ? false : null);
}

/** @param {Element} el @returns {boolean | null} */
function expandedOf(el) {
  const details = el.localName === 'summary' ? el.parentElement : el;
  return ariaFlag(el, 'aria-expanded') ?? (details instanceof HTMLDetailsElement ? details.open : null);
}

/** @param {Element} el @returns {string[]} A field's value, then any other way to say it. Empty when el has none. */
function valuesOf(el) {
  if (el instanceof HTMLSelectElement) {
    const chosen = [...el.selectedOptions];
    return [chosen.map((option) => option.label).join(', '), chosen.map((option) => option.value).join(', ')];
  }
  if (el.matches('input, textarea, output, progress, meter')) return [String(el.value)];
  const stated = ['aria-valuetext', 'aria-valuenow'].map((name) => el.getAttribute(name)).filter((value) => value !== null);
  if (stated.length > 0) return stated;
  if (el.isContentEditable) return [el.innerText.replace(/\n$/, '')];
  return ['textbox', 'combobox', 'searchbox'].includes(roleOf(el)) ? [textOf(el)] : [];
}

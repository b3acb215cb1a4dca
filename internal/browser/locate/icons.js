// Reads what an icon shows from its class, for a control that has no other name.

/** Classes that size, colour, space or animate an icon. */
const modifiers = /-(fw|xs|sm|md|lg|xl|\dx|spin|pulse|solid|regular|light|brands|root|icon)$|^(text|bg|[mp][setblrxy]?|[wh]|size|align|float|pull|nav|btn)-/;

/** The class that names el's icon, such as "fa-trash" of "fa fa-trash fa-fw", or "". @param {Element} el */
export function iconOf(el) {
  const classes = [...el.querySelectorAll('i, svg, span:empty')].slice(0, 2).map((icon) => [...icon.classList]);
  return classes.map((words) => words.findLast((word) => /^[a-z]+(-[a-z\d]+)+$/.test(word) && !modifiers.test(word))).find(Boolean) ?? '';
}

/** What people call the controls that have these icons. @type {Array<[RegExp, string]>} */
const meanings = [
  [/trash|\bbin\b/, 'delete remove'], [/pen(cil)?\b/, 'edit'], [/\b(times|x|xmark)\b/, 'close remove'], [/plus/, 'add new'],
  [/bell/, 'notifications alerts'], [/envelope/, 'mail messages'], [/\b(cogs?|gear)\b/, 'settings'], [/\bbars\b/, 'menu'],
  [/magnif/, 'search'], [/sync|rotate|redo/, 'refresh reload'], [/ellipsis|dots/, 'more'], [/\beye\b/, 'view show'],
  [/(chevron|angle|arrow)-right/, 'next'], [/(chevron|angle|arrow)-left/, 'previous back'],
];

/** The words by which someone may ask for el, going by its icon. @param {Element} el */
export function iconWords(el) {
  const icon = iconOf(el);
  return icon ? [icon.slice(icon.indexOf('-') + 1), ...meanings.flatMap(([shows, words]) => (shows.test(icon) ? words.split(' ') : []))] : [];
}

// Tells from its words that a page, or an answer, speaks of work that has not ended.

/** An ellipsis, a percentage, a word for waiting, or a first or last word such as "Saving". */
const working = /…|\.\.\.|\d\s*%|^\W*\w+(ing|ndo)\b|\b\w+ing\W*$|\b(wait|moment|queued|progress|busy|warten|wird|laden|lädt|en cours|chargement|patient\w*|espere|aguarde)\b|中\W*$/i;

/** @param {string} text */
export const isProgress = (text) => text.length < 80 && working.test(text.trim());

const unfinished = /"(status|state|phase)"\s*:\s*"(pending|queued|waiting|started|running|working|processing|in.?progress)"|"(done|ready|finished|completed?)"\s*:\s*false/i;

/** Whether an answer is about one job, and says that it goes on. A list of things may have such fields too. @param {unknown} body Text or parsed JSON. */
export function saysUnfinished(body) {
  if (typeof body === 'string') return body.length < 2000 && (body.includes('<') ? /<progress|role=.?progressbar|\w(…|\.\.\.)\s*</.test(body) : !body.includes('[{') && unfinished.test(body));
  const fields = (/** @type {unknown} */ value) => (value && Object.getPrototypeOf(value) === Object.prototype ? Object.entries(value).slice(0, 50) : []);
  const own = fields(body);
  return [...own, ...own.flatMap(([, value]) => fields(value))].some(([name, value]) => typeof value !== 'object' && unfinished.test(`"${name}":${typeof value === 'string' ? `"${value}"` : value}`));
}

// Watches fetch and XMLHttpRequest, and the bodies that the page reads.

import { keepIfError } from '../diagnose/unread.js';
import { native } from '../script/native.js';
import { enter, latest, owners, renew } from './cause.js';
import { expectReply, openChannel } from './channels.js';
import { saysUnfinished } from './progress.js';
import { begin, cancel, counts, end, underWay, until, wrap } from './work.js';

/**
 * A request, or the reading of its answer. chained is as for renew, and heir is the action that takes over what follows from it.
 * @typedef {import('./work.js').Work & {signature: string, chained?: boolean, heir?: import('./cause.js').Cause}} Exchange
 */

/** How many of an action's writes the server has refused, and the last of them. */
export const refusals = { count: 0, method: '', url: '' };

export let requestsSent = 0;

/** A poll's rounds differ in numbers and in the values of their query. @param {string} method @param {string} url @param {unknown} [body] */
export const signatureOf = (method, url, body) =>
  `${method} ${url.replace(/=[^&]*/g, '')} ${typeof body === 'string' ? body.slice(0, 300) : ''}`.replace(/\d+/g, '');

/** @param {string} method */
export const isWrite = (method) => !['GET', 'HEAD', 'OPTIONS'].includes(method);

/** The long poll whose answer the latest action has just taken over. Its next round is not that action's. @type {Exchange | null} */
let lent = null;

/** @param {unknown} method @param {unknown} address @param {unknown} body @returns {Exchange} */
function send(method, address, body) {
  requestsSent++;
  const verb = String(method ?? 'GET').toUpperCase();
  const url = URL.canParse(String(address), document.baseURI) ? new URL(String(address), document.baseURI).href.split('#')[0] : '';
  const signature = signatureOf(verb, url, body);
  const poll = lent?.heir === latest && lent.signature === signature ? lent : null;
  if (poll) lent = null;
  const work = begin({ kind: 'request', method: verb, label: url, cause: poll?.cause });
  const { cause } = work;
  if (isWrite(verb)) cause.wroteAt = work.since;
  else work.repeats = cause.load && cause.seen.has(`${pathOf(url)} twice`);
  const chained = isExchange({ kind: cause.endedKind });
  if (!chained && cause.seen.has(work.kind + signature)) cause.repeated = { method: verb, url };
  return Object.assign(work, { signature, chained });
}

/** @param {string} url */
const pathOf = (url) => url.split('?')[0];

/** Keeps a cause's last answer. A body adds to what its status has said. @param {Exchange} work @param {boolean} refused @param {boolean} unfinished */
function noteAnswer({ cause, kind, method = 'GET', label: url = '' }, refused, unfinished) {
  const isStatus = kind === 'request';
  cause.answer = { method, url, at: native.now() };
  if (isStatus || unfinished) cause.unfinished = unfinished;
  if (isWrite(method) && (isStatus || refused)) cause.failing = refused ? { method, url } : null;
}

/** @param {Exchange} work @param {boolean} refused @param {boolean} unfinished */
function answered(work, refused, unfinished) {
  noteAnswer(work, refused, unfinished);
  const { cause, kind, method = 'GET', label = '', signature, since, chained } = work;
  const counted = counts(work);
  // A long poll that was open when the action wrote may bring the real answer, and then what follows is the action's.
  if (cause !== latest && (cause.load || !counted) && since < latest.wroteAt) work.heir = latest;
  if (work.heir) lent = work;
  else if (cause === latest) lent = null;
  end(work);
  if (work.heir) enter(work.heir);
  renew(cause, kind + signature, since, chained);
  if (!counted) return;
  cause.answeredAt = native.now();
  // The load's third read of one path is taken for a poll.
  if (kind === 'request' && !isWrite(method)) cause.seen.add(pathOf(label) + (cause.seen.has(pathOf(label)) ? ' twice' : ''));
  if (refused && isWrite(method)) {
    if (!cause.refused) [cause.refused, cause.refusalsBefore] = [true, refusals.count];
    Object.assign(refusals, { count: refusals.count + 1, method, url: label });
  }
  // The real answer may come by a way that was open before.
  const longPoll = [...underWay].some((other) => isExchange(other) && other.cause !== cause && (other.since < since || other.repeats));
  const channel = openChannel() || (longPoll && 'a request that was already open');
  if (channel) expectReply(channel, cause);
}

/** @param {{kind: string}} work */
export const isExchange = (work) => work.kind === 'request' || work.kind === 'body';

/** Whether an answer says that it failed, as GraphQL and many APIs do with status 200. @param {any} body @returns {boolean} */
function isRefusal(body) {
  if (typeof body === 'string') return body.length < 5000 && /^\s*\{/.test(body) && (/"errors"\s*:\s*\[\s*[^\s\]]|"(ok|success)"\s*:\s*false/.test(body) || isRefusal(parsed(body)));
  return hasContent(body?.errors) || hasContent(body?.error) || body?.ok === false || body?.success === false;
}

/** @param {unknown} value */
const hasContent = (value) => !!value && (typeof value !== 'object' || Object.keys(value).length > 0);

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** A React server action answers with rows such as 1:{"error":"No"}. Row 1 is its result, and E marks one that threw. @param {string} rows */
function isRefusedAction(rows) {
  const [, threw, result] = /^1:(E?)(\{.*)$/m.exec(rows.replaceAll('"$undefined"', 'null')) ?? [];
  return !!threw || isRefusal(result);
}

/** The request behind each response or XMLHttpRequest, and each stream that comes of one. @type {WeakMap<object, Exchange>} */
const sources = new WeakMap();

wrap(window, 'fetch', (call, [resource, init]) => {
  const promise = call();
  const request = resource instanceof Request ? resource : null;
  const work = send(init?.method ?? request?.method, request?.url ?? resource, init?.body);
  return until(promise, (/** @type {Response | undefined} */ response, /** @type {any} */ error) => {
    if (response) sources.set(response, work);
    if (response) keepIfError(response);
    answered(work, response ? response.status >= 400 : error?.name !== 'AbortError', response?.status === 202);
    if (response?.ok && isWrite(work.method ?? '') && response.headers.get('content-type')?.startsWith('text/x-component')) readActionResult(response);
  });
});

/** React reads such an answer piece by piece, so a copy is read here. @param {Response} response */
function readActionResult(response) {
  const ended = read(response);
  response.clone().text().then((rows) => ended({ ok: !isRefusedAction(rows) }), () => ended());
}

/** @param {object} source A response or a stream. @returns {(body?: unknown) => void} Ends the reading. */
function read(source) {
  const { method, label, cause, repeats, signature = '', chained, heir } = sources.get(source) ?? {};
  const work = Object.assign(begin({ kind: 'body', method, label, cause, repeats }), { signature, chained, heir });
  return (body) => void (underWay.has(work) && answered(work, isRefusal(body), saysUnfinished(body)));
}

/** @param {object} from @param {object[]} derived */
function inherit(from, ...derived) {
  const request = sources.get(from);
  if (request) for (const each of derived) if (each) sources.set(each, request);
}

for (const name of ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text']) wrap(Response.prototype, name, (call, _, response) => until(call(), read(response)));

/** @param {any} owner @param {string} name A method whose results carry on what its object came of. */
function passOn(owner, name) {
  wrap(owner, name, (call, _, self) => {
    const result = call();
    inherit(self, ...[result].flat());
    return result;
  });
}
const bodyProperty = Object.getOwnPropertyDescriptor(Response.prototype, 'body');
passOn(bodyProperty, 'get');
Object.defineProperty(Response.prototype, 'body', bodyProperty ?? {});
passOn(Response.prototype, 'clone');
passOn(ReadableStream.prototype, 'pipeThrough');
passOn(ReadableStream.prototype, 'tee');

wrap(ReadableStream.prototype, 'pipeTo', (call, _, stream) => (sources.has(stream) ? until(call(), read(stream)) : call()));
wrap(ReadableStream.prototype, 'getReader', (call, _, stream) => {
  const reader = call();
  if (sources.has(stream)) until(reader.closed, read(stream)).catch(() => {}); // the page hears of a failure as it reads
  return reader;
});
for (const name of ['values', Symbol.asyncIterator]) {
  wrap(ReadableStream.prototype, name, (call, _, stream) => {
    const iterator = call();
    if (!sources.has(stream)) return iterator;
    const ended = read(stream);
    for (const step of ['next', 'return']) wrap(iterator, step, (advance) => until(advance(), (/** @type {any} */ result) => result?.done !== false && ended()));
    return iterator;
  });
}

/** @type {WeakMap<XMLHttpRequest, unknown[]>} */
const opened = new WeakMap();
wrap(XMLHttpRequest.prototype, 'open', (call, args, xhr) => {
  cancel(sources.get(xhr)); // opening it again drops a request, with no event
  opened.set(xhr, args);
  return call();
});
wrap(XMLHttpRequest.prototype, 'send', (call, [body], /** @type {XMLHttpRequest} */ xhr) => {
  const [method, url, async = true] = opened.get(xhr) ?? [];
  if (!async || xhr.readyState !== xhr.OPENED) return call();
  const work = send(method, url, body);
  owners.set(xhr, work.cause);
  sources.set(xhr, work);
  const ended = (/** @type {Event} */ { type }) => {
    if (!underWay.has(work)) return;
    const text = ['', 'text', 'json'].includes(xhr.responseType) ? xhr.response : null;
    answered(work, type !== 'abort' && (type !== 'load' || xhr.status >= 400 || isRefusal(text)), xhr.status === 202 || saysUnfinished(text));
    if (work.heir) owners.set(xhr, work.heir);
  };
  // Before the page's own listeners, so that what those start belongs to the new horizon.
  for (const type of ['load', 'error', 'timeout', 'abort']) xhr.addEventListener(type, ended, { once: true, capture: true });
  xhr.addEventListener('readystatechange', () => xhr.readyState === xhr.DONE && xhr.status > 0 && ended(new Event('load')), true);
  return call();
});

// Watches the document from before its own scripts run: what changed, and which
// timers are due. The files of this folder share one function scope, in the
// order of their names.

/** The page, or a faked clock, may replace these later. */
const native = {
  setTimeout: window.setTimeout.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
  now: performance.now.bind(performance),
  parse: JSON.parse,
  stringify: JSON.stringify,
};

/** What Go may call, by name. Each file adds its own. @type {Record<string, (request: any) => unknown>} */
const methods = {};

/** Counts batches of DOM changes. */
let mutations = 0;
/** @type {Array<() => void>} */
let wakers = [];

/** When something last happened that can move an element. */
let stirredAt = native.now();
const stir = () => (stirredAt = native.now());

const observer = new MutationObserver(() => {
  mutations++;
  stir();
  for (const wake of wakers) wake();
  wakers = [];
});
/** @type {WeakSet<Node>} */
const observed = new WeakSet();

/** @param {Document | ShadowRoot} root */
function observe(root) {
  if (observed.has(root)) return;
  observed.add(root);
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}
observe(document);

/**
 * Has a function report its calls, and otherwise behave and print as before.
 * @param {object} owner
 * @param {string} name
 * @param {(result: any, args: any[], self: any) => void} after
 */
function spy(owner, name, after) {
  owner[name] = new Proxy(owner[name], {
    apply(original, self, args) {
      const result = Reflect.apply(original, self, args);
      after(result, args, self);
      return result;
    },
  });
}

/** When each timer is due that had not fired as the last action began. @type {Map<number, number>} */
const timers = new Map();
const maxTimers = 1000;
/** Those of them that were set before that action. @type {Set<number>} */
let earlierTimers = new Set();

spy(window, 'setTimeout', (id, [, delay]) => {
  if (timers.size >= maxTimers) timers.delete(timers.keys().next().value);
  if (typeof delay === 'number' && delay > 1) timers.set(id, native.now() + delay);
});
spy(window, 'clearTimeout', (_, [id]) => timers.delete(id));
spy(Element.prototype, 'attachShadow', (root) => observe(root));

/** When each socket last sent a message that nothing has come in reply to. @type {Map<WebSocket, number>} */
const unansweredSockets = new Map();
spy(WebSocket.prototype, 'send', (_, __, socket) => {
  if (!unansweredSockets.has(socket)) socket.addEventListener('message', () => unansweredSockets.delete(socket), { once: true });
  unansweredSockets.set(socket, native.now());
});

/** Whether a reply may be on its way. Not every message gets one, so an old one does not count. */
const awaitsSocket = () => [...unansweredSockets.values()].some((sentAt) => native.now() - sentAt < 2000);

/** When the page began to wait for each body that has not ended. @type {Set<{since: number}>} */
const bodyReads = new Set();

/** Whether the page has asked for any response's body since the last action began, and whether as a stream. */
let bodyAsked = false;
let streamAsked = false;

/** @returns {() => void} Ends the wait. */
function beginBodyRead() {
  bodyAsked = true;
  const read = { since: native.now() };
  if (bodyReads.size < maxTimers) bodyReads.add(read);
  return () => void bodyReads.delete(read);
}

// The page gets a promise derived from the real one, so a rejection that it drops is still reported.
for (const name of ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text']) {
  if (!Response.prototype[name]) continue;
  Response.prototype[name] = new Proxy(Response.prototype[name], {
    apply: (original, self, args) => Reflect.apply(original, self, args).finally(beginBodyRead()),
  });
}
const bodyProperty = Object.getOwnPropertyDescriptor(Response.prototype, 'body');
if (bodyProperty) {
  spy(bodyProperty, 'get', () => (bodyAsked = streamAsked = true));
  Object.defineProperty(Response.prototype, 'body', bodyProperty);
}
spy(XMLHttpRequest.prototype, 'send', (_, __, request) => {
  // Until it has a status, the browser reports it as unanswered.
  const onAnswer = () => request.readyState === request.HEADERS_RECEIVED && request.addEventListener('loadend', beginBodyRead(), { once: true });
  request.addEventListener('readystatechange', onAnswer, { once: true });
});

/** Whether the page is waiting for a frame, in which it may move something. */
let frameAsked = false;
let askedAgain = false;
function awaitAskedFrame() {
  [frameAsked, askedAgain] = [true, false];
  native.requestAnimationFrame(() => {
    stir();
    if (askedAgain) awaitAskedFrame();
    else frameAsked = false;
  });
}
spy(window, 'requestAnimationFrame', () => (frameAsked ? (askedAgain = true) : awaitAskedFrame()));
for (const type of ['scroll', 'resize', 'load', 'pointermove', 'wheel']) window.addEventListener(type, stir, { capture: true, passive: true });

/** Whether nothing that moves elements has happened for the length of two frames, or is under way. */
function isCalm() {
  const loaded = document.readyState === 'complete' && document.fonts.status === 'loaded';
  return loaded && !frameAsked && native.now() - stirredAt > 34 && document.getAnimations().length === 0;
}

/** The page as it was when an action began; null in a document that has seen none.
 * @type {{action: number, mutations: number, url: string} | null} */
let before = null;

/** @param {number} action Numbers the actions of a flow. */
function mark(action) {
  before = { action, mutations, url: location.href };
  bodyAsked = streamAsked = false;
  for (const [id, due] of timers) if (due <= native.now()) timers.delete(id);
  earlierTimers = new Set(timers.keys());
}

/** @param {number} ms @returns {Promise<void>} */
const delay = (ms) => new Promise((resolve) => native.setTimeout(resolve, ms));

/**
 * Waits for a frame. Hidden pages and frames draw none, hence the timer.
 * @returns {Promise<boolean>} Whether a frame was drawn.
 */
const nextFrame = () =>
  new Promise((resolve) => {
    native.requestAnimationFrame(() => resolve(true));
    native.setTimeout(() => resolve(false), document.hidden || window !== window.top ? 250 : 1200);
  });

/** How many pixels the page is wider than its window, once it has loaded. */
function excessWidth() {
  const root = document.scrollingElement;
  return root && document.readyState === 'complete' ? root.scrollWidth - root.clientWidth : 0;
}

/**
 * Lets the next timer that is due within timersMS fire, then waits a frame and a
 * timer tick.
 * @param {{action: number, timersMS: number, readsMS: number}} request
 * @returns {Promise<{busy: boolean, reacted: boolean, reading: boolean, bodyAsked: boolean, streamAsked: boolean, excess: number}>}
 *   busy: something happened meanwhile. reacted: the page is not as it was before that action. reading: it
 *   awaits the end of a body, and has for less than readsMS.
 */
async function quiet({ action, timersMS, readsMS }) {
  const seen = mutations;
  const dueSoon = () => [...timers].filter(([, due]) => timersMS > 0 && due <= limit);
  const limit = native.now() + timersMS;
  const due = dueSoon();
  if (due.length > 0) {
    const first = Math.min(...due.map(([, at]) => at));
    await delay(Math.max(0, first - native.now()) + 1);
    for (const [id, at] of due) if (at <= first) timers.delete(id);
  }
  await nextFrame();
  await delay(0);
  return {
    busy: mutations !== seen || due.length > 0 || dueSoon().length > 0 || (timersMS > 0 && awaitsSocket()) || document.readyState === 'loading',
    reacted: before?.action !== action || before.mutations !== mutations || before.url !== location.href,
    reading: [...bodyReads].some(({ since }) => native.now() - since < readsMS),
    bodyAsked,
    streamAsked,
    excess: excessWidth(),
  };
}

/** The count of mutations at the last look. */
let looked = -1;

/**
 * Waits for the DOM to differ from what the last look saw. Styles and properties
 * change without a mutation, so it gives up after a while.
 * @param {{maxMS: number}} request
 */
async function changed({ maxMS }) {
  if (mutations !== looked) await nextFrame();
  else await Promise.race([delay(maxMS), new Promise((resolve) => (wakers = [() => resolve(null)]))]);
  looked = mutations;
}

Object.assign(methods, { changed, quiet, mark: ({ action }) => mark(action) });

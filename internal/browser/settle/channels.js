// Watches the ways by which a reply may come at any time, or never: WebSockets,
// event streams, workers and message ports.

import { native } from '../script/native.js';
import { currentCause, isWithin, latest, latestRanAt, limits, owners } from './cause.js';
import { allowForStall, waits, watchForStalls } from './stalls.js';
import { begin, cancel, counts, noteActivity, onNew, wrap } from './work.js';

/** @typedef {import('./cause.js').Cause} Cause */
/** @typedef {import('./work.js').Work} Work */

/** @type {Set<WebSocket | EventSource>} */
const connections = new Set();

/** Names a connection on which the server could push something, or gives "". */
export function openChannel() {
  for (const connection of connections) {
    if (connection.readyState <= connection.OPEN) return 'send' in connection ? 'a WebSocket' : 'an event stream';
    connections.delete(connection);
  }
  return '';
}

/** The causes that may yet get a reply. @type {Set<Cause>} */
const waiting = new Set();

/** @param {string} from @param {Cause} [cause] */
export function expectReply(from, cause = currentCause()) {
  // A heartbeat is no action's work, nor is a conversation that goes on and on.
  if (!isWithin(cause, native.now())) return;
  [cause.sentAt, cause.sentTo] = [native.now(), from];
  waiting.add(cause);
  watchForStalls();
}

waits.push({
  isOn: () => awaitedReplies().length > 0,
  prolong(lostMS, now) {
    for (const cause of waiting) cause.sentAt = Math.min(cause.sentAt + lostMS, now);
  },
});

/** The whole of the settle time is allowed, since a first reply may only be a receipt. @returns {Work[]} */
export function awaitedReplies() {
  allowForStall();
  for (const cause of waiting) if (cause.sentAt + limits.settleMS < native.now()) waiting.delete(cause);
  return [...waiting].map((cause) => ({ kind: 'reply', cause, since: cause.sentAt, due: cause.sentAt + limits.settleMS, label: cause.sentTo }));
}

/** Tells a development server's own connection by its address or protocol, such as vite-hmr. @param {string} words */
const isForReloading = (words) => /\b(hmr|livereload)\b/.test(words);

for (const [name, label] of [['WebSocket', 'a WebSocket'], ['EventSource', 'an event stream']]) {
  onNew(name, (connection, args) => {
    const cause = currentCause();
    openChannel(); // which forgets those that have closed
    if (isForReloading(`${connection.url} ${args[1]}`)) return;
    connections.add(connection);
    expectReply(label, cause);
    connection.addEventListener('open', () => expectReply(label, cause), { once: true });
  });
}
onNew('Worker', () => expectReply('a worker'));

for (const [name, method, label] of [
  ['WebSocket', 'send', 'a WebSocket'],
  ['Worker', 'postMessage', 'a worker'],
  ['ServiceWorker', 'postMessage', 'a service worker'],
  ['BroadcastChannel', 'postMessage', 'a broadcast channel'],
  ['RTCDataChannel', 'send', 'a data channel'],
]) {
  wrap(/** @type {any} */ (window)[name]?.prototype, method, (call) => (expectReply(label), call()));
}

// Some scripts put a task off by posting to their own window. A wrapper would change the source of such messages.
window.addEventListener('message', ({ source }) => {
  const now = native.now();
  if (source !== window || !isWithin(latest, now)) return;
  noteActivity();
  if (!latest.load && now < latest.startedAt + limits.horizonMS) latest.anchor = now;
});

// Frameworks such as React schedule their own tasks by posting to a port of the same page.

/** The messages that each port has posted, and its peer has yet to get. @type {WeakMap<MessagePort, Work[]>} */
const posted = new WeakMap();

onNew('MessageChannel', (/** @type {MessageChannel} */ { port1, port2 }) => {
  for (const [from, to] of [[port1, port2], [port2, port1]]) {
    /** @type {Work[]} */
    const queue = [];
    posted.set(from, queue);
    to.addEventListener('message', () => {
      const work = queue.shift();
      if (cancel(work) && work && counts(work) && work.cause === latest) noteActivity();
      // One task may serve several causes, and then the latest has it.
      owners.set(to, work && work.since > Math.max(latestRanAt, latest.anchor) ? work.cause : latest);
    });
  }
});

wrap(MessagePort.prototype, 'postMessage', (call, _, port) => {
  const queue = posted.get(port);
  // A port whose peer has gone to a worker or a frame never gets its messages here.
  for (const lost of queue?.filter((work) => work.since + limits.settleMS < native.now()) ?? []) cancel(queue?.splice(queue.indexOf(lost), 1)[0]);
  if (queue) queue.push(begin({ kind: 'message', label: 'a message port' }));
  else expectReply('a message port');
  return call();
});

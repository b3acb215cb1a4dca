// The browser's own functions, saved before the page's scripts run, and what is built on them.

/** In a sandbox that allows no scripts, Chromium calls back no listener, timer or observer. It still settles promises. */
export const callsBack = (() => {
  const probe = new EventTarget();
  let heard = false;
  probe.addEventListener('probe', () => (heard = true));
  probe.dispatchEvent(new Event('probe'));
  return heard;
})();

/** A timer for such a sandbox, which fires with a frame. @param {() => void} callback */
function afterAnimation(callback, ms = 0) {
  const clock = new Animation(new KeyframeEffect(null, null, Math.max(ms, 1)));
  clock.play();
  void clock.finished.then(callback);
}

/** The page, or a faked clock, may replace these later. */
export const native = {
  /** @type {(callback: () => void, ms?: number) => void} */
  setTimeout: callsBack ? window.setTimeout.bind(window) : afterAnimation,
  /** @type {(callback: () => void) => void} */
  requestAnimationFrame: callsBack ? window.requestAnimationFrame.bind(window) : afterAnimation,
  now: performance.now.bind(performance),
  parse: JSON.parse,
  stringify: JSON.stringify,
};

/**
 * Has a function report its calls, and otherwise behave and print as before.
 * @param {Record<string, any>} owner
 * @param {string} name
 * @param {(result: any, args: any[], self: any) => void} after
 */
export function spy(owner, name, after) {
  owner[name] = new Proxy(owner[name], {
    apply(original, self, args) {
      const result = Reflect.apply(original, self, args);
      after(result, args, self);
      return result;
    },
  });
}

/** @param {number} ms @returns {Promise<void>} */
export const delay = (ms) => new Promise((resolve) => native.setTimeout(resolve, ms));

/**
 * Waits for a frame. Hidden pages and frames draw none, hence the timer.
 * @returns {Promise<boolean>} Whether a frame was drawn.
 */
export const nextFrame = () =>
  new Promise((resolve) => {
    native.requestAnimationFrame(() => resolve(true));
    native.setTimeout(() => resolve(false), document.hidden || window !== window.top ? 250 : 1200);
  });

const { port1, port2 } = new MessageChannel();
const post = port2.postMessage.bind(port2);
/** @type {Array<() => void>} */
const tasks = [];
port1.onmessage = () => tasks.shift()?.();

/** Runs a task next, without the 4 ms that a nested timer takes. @param {() => void} task */
export function runSoon(task) {
  tasks.push(task);
  post(null);
}

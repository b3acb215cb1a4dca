// What the page knows, and its line to the server, which keeps all that must outlast a reload.

export const state = {
  /** @type {Suite | null} */ suite: null,
  /** @type {Studio} */ studio: {},
  connected: true,
  /** The step that the user is looking back at, or 0. */
  chosen: 0,
  /** @type {(Past & {id: string}) | null} */ past: null,
  /** @type {Hints | null} */ hints: null,
  /** What the prompt held before a reload, until it is put back. @type {{text: string, editing: number} | null} */ typed: null,
  pointing: false,
  /** @type {Pointed | null} */ pointed: null,
  /** @type {Pointed | null} */ picked: null,
};

/** @param {Step} step */
export const hasFailed = ({ status }) => status === 'failed' || status === 'error';

/** The step whose logs are shown: the chosen one, or else that at which the run has stopped. */
export function stepInQuestion() {
  const { draft, activity } = state.studio;
  return draft?.steps.find(({ id }) => id === state.chosen) ?? (activity ? undefined : draft?.steps.find(hasFailed));
}

/** @type {Array<() => void>} */
const painters = [];
/** @param {() => void} paint */
export const onChange = (paint) => painters.push(paint);

/** @param {Partial<typeof state>} changes */
export function update(changes = {}) {
  Object.assign(state, changes);
  for (const paint of painters) paint();
}

/** @type {WebSocket} */
let socket;
/** @type {string[]} */
const early = [];

/** @param {Command} command */
export function send(command) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
  else if (state.connected) early.push(JSON.stringify(command));
}

/** @param {(jpeg: Blob) => void} onFrame */
export function connect(onFrame) {
  socket = new WebSocket(new URL('socket', location.href).href.replace(/^http/, 'ws'));
  socket.onopen = () => {
    for (const command of early.splice(0)) socket.send(command);
    update({ connected: true });
  };
  socket.onmessage = ({ data }) => {
    if (data instanceof Blob) return onFrame(data);
    /** @type {Partial<typeof state>} */
    const message = JSON.parse(data);
    update(message.pointed?.offers ? { picked: message.pointed, pointed: null } : message);
  };
  socket.onclose = () => {
    update({ connected: false });
    setTimeout(connect, 1000, onFrame);
  };
}

/** Sends a command that moves the live page on, and shows that page. @param {Command} command */
export function act(command) {
  send(command);
  update({ chosen: 0, pointing: false, pointed: null, picked: null });
}

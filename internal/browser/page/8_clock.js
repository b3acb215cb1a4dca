// A controlled clock replaces the timer functions, and with them the watch on timers.

let watchedSetTimeout = window.setTimeout;

function watchFakeTimers() {
  if (window.setTimeout === watchedSetTimeout) return;
  spy(window, 'setTimeout', (id, [, ms]) => {
    if (typeof ms === 'number' && ms > 1 && timers.size < maxTimers) timers.set(id, native.now() + ms);
  });
  spy(window, 'clearTimeout', (_, [id]) => timers.delete(id));
  watchedSetTimeout = window.setTimeout;
}

Object.assign(methods, { watchFakeTimers });

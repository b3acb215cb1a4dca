/**
 * Says whether a timer that was set since the last action is still to fire, or fired lately.
 * @param {{lastMS: number}} request
 * @returns {boolean}
 */
methods.timersDue = ({ lastMS }) => [...timers].some(([id, due]) => !earlierTimers.has(id) && due > native.now() - lastMS);

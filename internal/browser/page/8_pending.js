/**
 * Says whether a timer that was set since the last action is still to fire, or fired lately.
 * @param {{lastMS: number}} request
 * @returns {boolean}
 */
methods.timersDue = ({ lastMS }) => [...timers.values()].some((due) => due > native.now() - lastMS);

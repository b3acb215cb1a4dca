// The one name that the page can see, through which Go calls the methods.

Object.defineProperty(window, '__verifyflow', {
  value: Object.freeze({
    /**
     * @param {string} method
     * @param {string} request JSON.
     * @returns {Promise<string>} JSON: {value}, or {bad} for a target that cannot work.
     */
    async call(method, request) {
      memo = newMemo();
      try {
        return native.stringify({ value: await methods[method](native.parse(request)), cuts: takeCuts() });
      } catch (error) {
        if (error instanceof BadTarget) return native.stringify({ bad: error.message });
        throw error;
      } finally {
        memo = newMemo();
      }
    },
    /** @param {HTMLIFrameElement} el @param {string} wanted */
    frame(el, wanted) {
      memo = newMemo();
      return native.stringify(describeFrame(el, wanted));
    },
    held: () => held,
    nextFrame,
  }),
});

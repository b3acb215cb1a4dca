// The script that runs first in every document. `make scripts` bundles it.

import { pageInfo } from '../capture/info.js';
import { boxes, nameAt, stage } from '../capture/pinned.js';
import { vitals } from '../capture/vitals.js';
import { likelyExcess, steadyExcess } from '../capture/width.js';
import { answerClipboard, asksClipboard, clipboardDone } from '../clipboard/clipboard.js';
import { loadedForm } from '../diagnose/fields.js';
import { notices } from '../diagnose/notices.js';
import { drainUnread } from '../diagnose/unread.js';
import { advanced, advancing } from '../emulate/advance.js';
import { heldFacts, prepare, sliderFacts } from '../input/actionability.js';
import { dwell } from '../input/drag.js';
import { finish } from '../input/guard.js';
import { scrollPage } from '../input/scroll.js';
import { holdSegments } from '../input/segments.js';
import { beginChoice, choiceState, findOption, seekOption } from '../input/select.js';
import { holdFileInput } from '../input/upload.js';
import { endReading, readItems, readTable } from '../locate/contents.js';
import { controls } from '../locate/controls.js';
import { describeFrame } from '../locate/frames.js';
import { explain, held, lookAround } from '../locate/look.js';
import { forget } from '../locate/memo.js';
import { ariaTree, holdFrame } from '../locate/outline.js';
import { hasSelection, placesOf, pointAt, pointedValue, shortTexts, watchHand, wholeText } from '../locate/point.js';
import { rankTargets } from '../locate/rank.js';
import { BadTarget } from '../locate/resolve.js';
import { seek } from '../locate/seek.js';
import { gated } from '../settle/action.js';
import { recall } from '../settle/history.js';
import { changed } from '../settle/mutations.js';
import { expectPush } from '../settle/push.js';
import { isNewSince, markAction, survey } from '../settle/survey.js';
import { watchFakeTimers } from '../settle/timers.js';
import { storage } from '../storage/storage.js';
import { takeCuts } from './cuts.js';
import { delay, native, nextFrame } from './native.js';

import '../driver/lasting.js';
import '../console/flood.js';

/** What Go may call, by name. @type {Record<string, (request: any) => unknown>} */
const methods = {
  // locate
  look: lookAround,
  explain,
  ariaTree,
  holdFrame,
  rankTargets,
  controls,
  readTable,
  readItems,
  endReading,
  seek,
  watchHand,
  pointAt,
  pointedValue,
  hasSelection,
  placesOf,
  shortTexts,
  wholeText,
  // input
  prepare: gated(prepare),
  finish: async () => (await clipboardDone(), finish()),
  heldFacts,
  sliderFacts,
  findOption,
  beginChoice,
  choiceState,
  seekOption,
  holdSegments,
  dwell,
  holdFileInput,
  scrollPage,
  // settle
  changed,
  survey,
  mark: markAction,
  isNew: isNewSince,
  recall,
  expectPush,
  watchFakeTimers,
  wait: delay,
  // emulate
  advancing,
  advanced,
  // capture
  pageInfo,
  stage,
  boxes,
  nameAt,
  vitals,
  excess: likelyExcess,
  steadyExcess,
  // clipboard
  asksClipboard,
  answerClipboard,
  // diagnose
  notices,
  loadedForm,
  drainUnread,
  // storage
  storage,
};

// The one name that the page can see.
Object.defineProperty(window, '__verifyflow', {
  value: Object.freeze({
    /**
     * @param {string} method
     * @param {string} request JSON.
     * @returns {Promise<string>} JSON: {value}, or {bad} for a target that cannot work.
     */
    async call(method, request) {
      forget();
      try {
        return native.stringify({ value: await methods[method](native.parse(request)), cuts: takeCuts() });
      } catch (error) {
        if (error instanceof BadTarget) return native.stringify({ bad: error.message });
        throw error;
      } finally {
        forget();
      }
    },
    /** @param {HTMLIFrameElement} el @param {string} wanted */
    frame(el, wanted) {
      forget();
      return native.stringify(describeFrame(el, wanted));
    },
    held: () => held,
    nextFrame,
  }),
});

// Says why a flow did not pass, once and before all else.

import { bad, capital, data, el, facts } from "./dom.js";
import { event, isAppLog, isFault, userTag } from "./events.js";
import { comparisons } from "./media.js";
/** @import { Evidence, Flow, Step } from "./dom.js" */

/** How many events stand with the cause. The others are folded under their steps. */
const maxCited = 3;

/** @param {Flow} flow */
export const firstBad = (flow) => flow.steps.find((step) => bad(step.status));

/** @param {Step} step @param {number} index */
export const stepTitle = (step, index) => [el("span.number", {}, `${index + 1} `), userTag(step), step.keyword && el("b", {}, step.keyword.trim() + " "), step.text];

/** A step's table, with the cells that differ marked, or its doc string. @param {Step} step */
export function argument(step) {
  const cell = (/** @type {string} */ text, /** @type {number} */ row, /** @type {number} */ column) => {
    const difference = step.differences?.find((d) => d.row === row && d.column === column);
    if (!difference) return el("td", {}, text);
    const found = difference.found === undefined ? "not on the page" : difference.found === text ? "is on the page" : `found: ${difference.found || "nothing"}`;
    return el("td", { "data-tone": "failed" }, el("mark", {}, text), " ", el("span.found", {}, found));
  };
  return [
    step.table && el("div.argument", { tabindex: 0, role: "group", "aria-label": "The step's table" },
      el("table", {}, el("tbody", {}, step.table.map((cells, y) => el("tr", {}, cells.map((text, x) => cell(text, y, x))))))),
    step.doc_string && el("pre.argument", { tabindex: 0 }, step.doc_string),
  ];
}

/** @param {Flow} flow @param {string} [id] */
const afterStep = (flow, id) => ((number) => number > 0 && `After step ${number}: `)(flow.steps.findIndex((step) => step.id === id) + 1);

/** A step's message, and what may explain it. @param {Flow} flow @param {Step} step */
export function explanation(flow, step) {
  const unsaid = (/** @type {string} */ text) => text !== "none" && !step.message?.includes(text) && text;
  return [
    el("p", {}, step.message || capital(step.status)),
    facts({ Wanted: unsaid(step.wanted), Found: unsaid(step.found) }),
    step.causes && el("ul.causes", { "aria-label": "Causes" }, step.causes.map((cause) => el("li", {}, afterStep(flow, cause.step_id), cause.message))),
  ];
}

/** @param {Step} step */
export const whereabouts = (step) => facts({ Page: step.page?.url, Title: step.page?.title, At: step.source, Via: step.via?.join("\n") });

/** @param {Evidence} e */
const gravity = (e) => (e.kind === "page_error" || e.status >= 500 ? 3 : isAppLog(e) ? 2 : e.kind === "console_error" ? 0 : 1);

/** The gravest of the events that the failure cites. @param {Flow} flow */
export function cited(flow) {
  if (!bad(flow.status)) return [];
  const ids = [firstBad(flow), ...flow.checks.filter((check) => check.enforced && bad(check.status))].flatMap((citer) => citer?.evidence_ids ?? []);
  // Many pages complain in the console whenever they load.
  const isNoise = (/** @type {Evidence} */ e) => e.kind === "console_error" && e.step_id === flow.steps[0]?.id && firstBad(flow);
  const faults = flow.evidence.filter((e) => ids.includes(e.id) && isFault(e) && !isNoise(e));
  const steps = [firstBad(flow)?.id, ...faults.map((e) => e.step_id)];
  const logged = flow.evidence.filter((e) => isAppLog(e) && !e.shared && e.level?.startsWith("error") && (ids.includes(e.id) || steps.includes(e.step_id)));
  return [...faults, ...logged].sort((a, b) => gravity(b) - gravity(a)).slice(0, maxCited);
}

/** @param {Flow} flow */
function setupLink({ failed_setup: named }) {
  const setup = named && data.flows.find((other) => other.suite === named.suite && other.name === named.name);
  return setup && el("div", {}, el("a", { href: "#" + setup.key }, `Open the setup: ${setup.name}`));
}

/** @param {Flow} flow */
export function failure(flow) {
  const step = firstBad(flow);
  if (!step && !flow.message) return null;
  // With no failed step, the flow's message is the first fault of the first check that failed.
  const quoted = step ? step.quoted_ids : flow.checks.find((check) => check.enforced && check.status === "failed")?.evidence_ids?.slice(0, 1);
  return el("div.problem", { "data-tone": step?.status ?? flow.status, role: "group", "aria-label": "Why it did not pass" },
    step ? [el("div.culprit", {}, stepTitle(step, flow.steps.indexOf(step))), explanation(flow, step), argument(step)] : el("p", {}, flow.message),
    step && flow.message && step.status !== flow.status && el("div.note", {}, flow.message),
    setupLink(flow),
    cited(flow).map((e) => event(e, afterStep(flow, e.step_id), quoted?.includes(e.id))),
    step && [comparisons(flow.evidence.filter((e) => e.step_id === step.id)), whereabouts(step)]);
}

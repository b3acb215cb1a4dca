/**
 * The data is result.json, with what html.go adds to each flow.
 * @typedef {{id?: string, kind: string, step_id?: string, user?: string, at_ms?: number, message?: string, detail?: string,
 *   count?: number, level?: string, method?: string, url?: string, status?: number, duration_ms?: number, body?: string, path?: string,
 *   handler_ms?: number, shared?: boolean, box?: Box}} Evidence
 * @typedef {{x: number, y: number, width: number, height: number, shows?: string}} Box
 * @typedef {{id: string, keyword?: string, text: string, user?: string, source?: string, via?: string[], status: string,
 *   message?: string, wanted?: string, found?: string, start_ms?: number, duration_ms?: number,
 *   table?: string[][], doc_string?: string, differences?: Array<{row: number, column: number, found?: string}>, evidence_ids?: string[], quoted_ids?: string[],
 *   page?: {url: string, title?: string}, causes?: Array<{kind: string, step_id?: string, message: string}>}} Step
 * @typedef {{name: string, status: string, enforced: boolean, message?: string, evidence_ids?: string[]}} Check
 * @typedef {{id: string, description?: string, status: string, message?: string, step_ids: string[]}} Criterion
 * @typedef {{id: string, title: string, expected?: string, actual?: string, verdict: string, reason?: string, criteria: Criterion[],
 *   proven: boolean, reproduction?: {run_id: string, revision: string, message?: string, screenshot?: string, video?: string}}} Ticket
 * @typedef {{run: number, status: string, flaky?: boolean, ms: number}} Recent
 * @typedef {{step_id: string, seconds: number, text: string}} Chapter
 * @typedef {{key: string, name: string, suite?: string, feature?: string, source?: string, tags?: string[], status: string,
 *   outcome: string, label: string, headline?: string, message?: string, notes?: string[], flaky?: boolean, score: number|null,
 *   browser?: string, viewport?: string, duration_ms: number, page?: {url: string}, rerun?: string, screenshot?: string, outline?: string,
 *   steps: Step[], checks: Check[], evidence: Evidence[], log?: Evidence[], left_out?: number, chapters?: Chapter[], chapters_before?: Chapter[],
 *   tries?: Flow[], recent?: Recent[], ticket?: Ticket, failed_setup?: {suite?: string, name: string}}} Flow
 * @typedef {{id: string, name: string, time: string, revision: string, verdict: string, fresh: boolean, message?: string,
 *   reference_hash?: string, capture_hash?: string}} Audit
 * @typedef {{run_id: string, status: string, verdict?: string, name?: string, summary?: string, revision: string,
 *   revision_source?: string, started?: string, interrupted?: boolean, shard?: string, warnings?: string[]}} Run
 * @typedef {Node|string|false|0|null|undefined|Child[]} Child
 */

/** @type {{run: Run, summary: string, flows: Flow[], audits: Audit[], earlier?: {id: string, started: string, revision?: string}[]}} */
export const data = JSON.parse(document.getElementById("data").textContent);

/** Spells out characters that would hide or reorder text. @param {string} text */
function visible(text) {
  return text.replace(/[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\p{Bidi_Control}]/gu, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

/**
 * Makes an element. This is the only way in which data reaches the page, and
 * strings always become text.
 * @param {string} spec a tag and its classes, such as "p.note"
 * @param {Object<string, string|number|boolean|((event: any) => unknown)|undefined>} [attributes] a function listens to the event of that name
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(node, children);
}

/** @param {HTMLElement} node @param {...Child} children */
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of /** @type {any[]} */ (children).flat(Infinity)) {
    if (child) node.append(typeof child === "string" ? visible(child) : child);
  }
  return node;
}

/** The URL of a file below the report's folder; undefined for any other path. @param {string} [path] */
export function fileURL(path) {
  const parts = (path ?? "").split("/");
  if (parts.some((part) => part === "" || part === ".." || part.includes("\\"))) return undefined;
  return parts.map(encodeURIComponent).join("/");
}

/** @param {string} name */
export const words = (name) => name.replaceAll("_", " ");
/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** @param {string} status */
export const bad = (status) => status !== "passed" && status !== "skipped";
/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
/** @param {string} time */
export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function duration(ms = 0) {
  if (ms < 1000) return `${ms}ms`;
  if (ms < 59950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}m${seconds % 60}s`;
}

/** Shows an outcome by shape as well as by colour. @param {string} tone */
export const mark = (tone, label = tone) => el("span.mark", { "data-tone": tone, role: "img", "aria-label": label });
/** @param {string} tone @param {string} label */
export const pill = (tone, label) => el("span.pill", { "data-tone": tone }, label);
/** A long hash, shortened. @param {string} [hash] */
export const hashText = (hash) => hash && el("code", { title: hash }, /^(\w+:)?[0-9a-f]{24,}$/.test(hash) ? hash.replace(/([0-9a-f]{12})[0-9a-f]+$/, "$1") : hash);

/** Lists the facts that have a value. @param {Object<string, Child>} values */
export function facts(values) {
  const known = Object.entries(values).filter(([, value]) => value);
  return known.length > 0 && el("dl.facts", {}, known.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))));
}

/** @param {string} title @param {...Child} children */
export const block = (title, ...children) => el("div.block", { role: "group", "aria-label": title }, el("h3", {}, title), children);

/** A disclosure whose content is made when it is first opened. @param {Child} summary @param {() => Child} content */
export function lazily(summary, content) {
  const body = el("div");
  return el("details", { toggle: () => body.firstChild || fill(body, content()) }, el("summary", {}, summary), body);
}

/** @param {string[]} [lines] */
export const warnings = (lines) => lines?.length && el("ul.warnings", { "aria-label": "Warnings" }, lines.map((line) => el("li", {}, line)));

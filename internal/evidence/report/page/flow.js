import { bad, block, capital, count, data, duration, el, facts, fileURL, fill, hashText, lazily, mark, pill, warnings, words } from "./dom.js";
import { pageOf } from "./events.js";
import { failure } from "./failure.js";
import { screenshot, video } from "./media.js";
import { recentBars, recentResults } from "./recent.js";
import { checks, timeline } from "./timeline.js";
/** @import { Flow } from "./dom.js" */

/** @param {Flow} flow */
const videosOf = (flow) => flow.evidence.filter((e) => e.kind === "video" && e.path).map((e) => e.path);

/** @param {Flow} flow */
function ticket(flow) {
  const { id, title, expected, actual, verdict, reason, proven, criteria } = flow.ticket;
  const numbers = (ids) => ids.map((id) => flow.steps.findIndex((step) => step.id === id) + 1 || id).join(", ");
  return block(`Ticket ${id}`,
    el("p.verdict", {}, el("strong", {}, title), " ", pill(flow.outcome, capital(words(verdict))), " ",
      verdict === "fixed" && (proven ? pill("passed", "Proven") : pill("warning", "Unproven"))),
    facts({ Expected: expected, Reported: actual, Reason: reason }),
    el("ul.checks", { "aria-label": "Acceptance criteria" }, criteria.map((c) => el("li", {}, mark(c.status),
      el("div.grow", {}, el("b", {}, c.id), " ", c.description, el("span.note", {}, ` (step${c.step_ids.length === 1 ? "" : "s"} ${numbers(c.step_ids)})`),
        c.message && el("p.note", {}, c.message))))),
    flow.ticket.reproduction && beforeAndAfter(flow));
}

/** @param {Flow} flow */
function beforeAndAfter(flow) {
  const before = flow.ticket.reproduction;
  const side = (name, tone, revision, caption, film, picture, chapters, steps) => el("div.side", { role: "group", "aria-label": name, "data-tone": tone },
    el("h4", {}, name, " ", hashText(revision)),
    film && video(film, `Video: ${name}`, chapters, steps, picture),
    picture && el(film ? "div.thumbs" : "div", {}, screenshot(picture, `Screenshot: ${name}`)),
    el("p.note", {}, caption));
  return el("div.sides", {},
    side("Before", "failed", before.revision, [before.message && before.message + "\n", `Run ${before.run_id}`], before.video, before.screenshot, flow.chapters_before),
    side("After", flow.outcome, data.run.revision, `Run ${data.run.run_id}`, videosOf(flow)[0], flow.screenshot, flow.chapters, flow.steps));
}

/** @param {string} command */
function rerun(command) {
  const text = el("pre", {}, command);
  const button = el("button", {
    type: "button", "aria-live": "polite",
    click: async () => {
      try {
        await navigator.clipboard.writeText(command);
        button.textContent = "Copied";
      } catch {
        getSelection().selectAllChildren(text); // no clipboard here: leave it ready to copy by hand
      }
    },
  }, "Copy");
  return block("Run it again", el("div.command", {}, text, button));
}

/** @param {Flow} flow */
function files(flow) {
  const pictures = ["screenshot", "full_page", "baseline", "actual", "diff", "finding"];
  const linked = flow.evidence.filter((e) => fileURL(e.path) && !pictures.includes(e.kind));
  return linked.length && block("Files",
    el("ul.files", {}, linked.map((e) => el("li", {}, el("a", { href: fileURL(e.path), download: true }, e.path.split("/").at(-1)), e.user && ` (${e.user})`))),
    linked.some((e) => e.kind === "trace") && el("p.note", {}, "Open a trace with ", el("code", {}, "npx playwright show-trace"), "."));
}

/** The flow's screenshot, or the full page if only that shows the element concerned. @param {Flow} flow */
function picture(flow) {
  const own = flow.evidence.findLast((e) => e.path === flow.screenshot && e.box) ?? flow.evidence.find((e) => e.path && e.path === flow.screenshot);
  const shown = (!own?.box && flow.evidence.find((e) => e.kind === "full_page" && e.box && e.step_id === own?.step_id)) || own;
  return flow.screenshot && block(shown?.user ? `Screenshot of ${pageOf(shown)}` : "Screenshot",
    screenshot(shown?.path ?? flow.screenshot, `${pageOf(shown)} at the ${bad(flow.status) ? "failure" : "end"}`, shown?.box),
    shown?.box && el("p.note", {}, `The frame marks ${shown.box.shows}.`));
}

/** All that is known of one try of a flow. @param {Flow} flow */
function flowBody(flow) {
  const compared = Boolean(flow.ticket?.reproduction);
  const [film] = videosOf(flow);
  // A failure comes first, so its warnings stand below the checks and need not repeat them.
  const otherNotes = flow.notes?.filter((note) => !flow.checks.some((check) => note.startsWith(check.name + ": ")));
  return [
    !bad(flow.status) && warnings(flow.notes),
    flow.ticket && ticket(flow),
    el("div.columns", {},
      el("div", {}, failure(flow), timeline(flow), checks(flow), bad(flow.status) && warnings(otherNotes), flow.rerun && rerun(flow.rerun)),
      el("div", {},
        !compared && el("div.picture", {}, picture(flow)),
        flow.outline && block("Outline", lazily("The page's roles and names", () => el("pre", {}, flow.outline))),
        !compared && film && block("Video", video(film, `Video of ${flow.name}`, flow.chapters, flow.steps)),
        block("About", facts({
          Feature: flow.feature, Source: flow.source, Tags: flow.tags?.join(" "), "Last page": flow.page?.url,
          Browser: [flow.browser, flow.viewport].filter(Boolean).join(", "), Score: flow.score !== null && `${flow.score} of 100`,
          Link: el("a", { href: "#" + flow.key }, "Link to this flow"),
        })),
        recentResults(flow),
        files(flow))),
    flow.tries && block("Earlier tries", flow.tries.map((attempt, i) =>
      lazily(`Try ${i + 1}: ${attempt.headline ?? attempt.status}`, () => flowBody(attempt)))),
  ];
}

/** A flow's row, whose body is made when it is first opened. @param {Flow} flow @param {boolean} open */
export function flowRow(flow, open) {
  const body = el("div.body", { id: `${flow.key}-body` });
  const show = (shown) => {
    if (shown && !body.firstChild) fill(body, flowBody(flow));
    if (!shown) body.querySelectorAll("video").forEach((player) => player.pause());
    body.hidden = !shown;
    toggle.setAttribute("aria-expanded", shown);
  };
  const toggle = el("button", { type: "button", "aria-controls": body.id, click: () => show(body.hidden) }, flow.name || "Unnamed flow");
  show(open);
  return el("article.flow", { id: flow.key, tabindex: -1, "aria-label": flow.name },
    el("div.head", {},
      mark(flow.outcome, flow.label),
      el("div.grow", {}, el("h2", {}, toggle), " ", el("span.suite", {}, flow.suite), flow.headline && el("p.headline", {}, flow.headline)),
      (flow.ticket || bad(flow.outcome)) ? pill(flow.outcome, capital(flow.label))
        : flow.flaky ? pill("warning", "Flaky") : flow.notes && pill("warning", count(flow.notes.length, "warning")),
      recentBars(flow),
      flow.outcome !== "skipped" && el("span.time", {}, duration(flow.duration_ms))),
    body);
}

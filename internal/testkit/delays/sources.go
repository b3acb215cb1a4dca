package main

// A source is one way in which a page puts off its reaction.
type source struct {
	name string
	// longest is the greatest delay to try, in milliseconds.
	longest int
	// script is the body of later(ms, done), which calls done after that long.
	script string
	// setup runs as the page loads. If it is set, the flow waits for it to call connected.
	setup string
}

// The longest delays keep inside the bounds of docs/matching.md, with the default settings.
const (
	withinTimeout = 2500
	withinHorizon = 1150
	// A chain's links each start a little late.
	chainWithinHorizon = 900
	withinSettle       = 300
)

var sources = []source{
	{name: "timer", longest: withinHorizon, script: `setTimeout(done, ms)`},
	{name: "chained timers", longest: chainWithinHorizon, script: `setTimeout(() => setTimeout(() => setTimeout(done, ms / 3), ms / 3), ms / 3)`},
	{name: "awaited timers", longest: chainWithinHorizon, script: `(async () => { await sleep(ms / 4); await null; await sleep(ms * 3 / 4); done() })()`},
	{name: "debounce", longest: withinHorizon, script: `const first = setTimeout(done, ms); queueMicrotask(() => { clearTimeout(first); setTimeout(done, ms) })`},
	{name: "interval", longest: chainWithinHorizon, script: `let left = 4; const id = setInterval(() => { if (--left === 0) { clearInterval(id); done() } }, ms / 4)`},
	{name: "animation frames", longest: chainWithinHorizon, script: `repeat(requestAnimationFrame, ms, done)`},
	{name: "idle callback", longest: chainWithinHorizon, script: `setTimeout(() => requestIdleCallback(done, {timeout: 100}), ms)`},
	{name: "scheduler task", longest: withinHorizon, script: `scheduler.postTask(done, {delay: ms})`},
	{name: "message channel", longest: chainWithinHorizon, script: `const {port1, port2} = new MessageChannel(); let hops = 20;
		port1.onmessage = () => --hops ? port2.postMessage(0) : setTimeout(done, ms); port2.postMessage(0)`},
	{name: "window message", longest: chainWithinHorizon, script: `let hops = 20;
		onmessage = () => --hops ? postMessage(0) : setTimeout(done, ms); postMessage(0)`},

	{name: "fetch", longest: withinTimeout, script: `fetch('/answer?ms=' + ms).then(done)`},
	{name: "write", longest: withinTimeout, script: `fetch('/answer?ms=' + ms, {method: 'POST'}).then(r => r.json()).then(done)`},
	{name: "XHR", longest: withinTimeout, script: `const x = new XMLHttpRequest(); x.open('POST', '/answer?ms=' + ms); x.onload = done; x.send()`},
	{name: "slow body", longest: withinTimeout, script: `fetch('/body?ms=' + ms).then(r => r.text()).then(done)`},
	{name: "stream", longest: withinTimeout, script: `fetch('/body?ms=' + ms).then(async r => {
		for (const reader = r.body.pipeThrough(new TextDecoderStream()).getReader(); !(await reader.read()).done;); done() })`},
	{name: "chain of requests", longest: withinTimeout, script: `(async () => {
		for (const name of ['a', 'b', 'c']) await (await fetch('/answer/' + name + '?ms=' + Math.round(ms / 3))).json(); done() })()`},
	{name: "request for each item", longest: withinTimeout, script: `(async () => {
		for (const item of [1, 2, 3, 4]) await fetch('/answer/' + item + '?ms=' + Math.round(ms / 4)); done() })()`},
	{name: "timer, request, timer", longest: withinTimeout, script: `sleep(ms / 4).then(() => fetch('/answer?ms=' + Math.round(ms / 2))).then(() => sleep(ms / 4)).then(done)`},
	{name: "late script", longest: withinTimeout, script: `window.arrived = done; add('script').src = '/script?ms=' + ms`},
	{name: "dynamic import", longest: withinTimeout, script: `window.arrived = () => {}; import('/script?ms=' + ms).then(done)`},
	{name: "frame", longest: withinTimeout, script: `const frame = document.createElement('iframe'); frame.onload = done; frame.src = '/frame?ms=' + ms; document.body.append(frame)`},
	{name: "request in a frame", longest: withinTimeout, script: `onmessage = done; frames[0].postMessage(ms)`,
		setup: `const frame = document.createElement('iframe'); frame.onload = connected; frame.src = '/frame'; document.body.append(frame)`},
	{name: "timer in a frame", longest: withinHorizon, script: `onmessage = () => setTimeout(done, 50); frames[0].postMessage(ms)`,
		setup: `const frame = document.createElement('iframe'); frame.onload = connected;
		frame.srcdoc = '<script>onmessage = ({data}) => setTimeout(() => parent.postMessage(0), data)<\/script>'; document.body.append(frame)`},
	{name: "aria-busy", longest: withinTimeout, script: `main.setAttribute('aria-busy', 'true'); setTimeout(() => { main.removeAttribute('aria-busy'); done() }, ms)`},

	{name: "CSS transition", longest: withinHorizon, script: `main.ontransitionend = done; main.style.transition = 'opacity ' + (ms + 1) + 'ms'; main.style.opacity = 0.2`,
		setup: `main.offsetWidth; connected()`},
	{name: "CSS animation", longest: withinHorizon, script: `main.onanimationend = done; main.style.animation = 'fade ' + ms + 'ms'`},
	{name: "Web Animations", longest: withinHorizon, script: `main.animate({opacity: [1, 0]}, ms).finished.then(done)`},
	{name: "request, animation", longest: withinTimeout, script: `fetch('/answer?ms=' + Math.round(ms * 3 / 4)).then(() => main.animate({opacity: [1, 0]}, ms / 4).finished).then(done)`},

	{name: "WebSocket", longest: withinSettle, script: `socket.onmessage = done; socket.send(ms)`,
		setup: `window.socket = new WebSocket('ws://' + location.host + '/socket'); socket.onopen = connected`},
	{name: "event stream", longest: withinSettle, script: `events.onmessage = done; fetch('/push/' + topic + '?ms=' + ms, {method: 'POST'})`,
		setup: `window.events = new EventSource('/events/' + topic); events.onopen = connected`},
	{name: "long poll", longest: withinSettle, script: `window.pushed = done; fetch('/push/' + topic + '?ms=' + ms, {method: 'POST'})`,
		setup: `(async () => { for (;;) { await fetch('/wait/' + topic); pushed() } })().catch(() => {}); connected()`},
	{name: "worker", longest: withinSettle, script: `worker.onmessage = done; worker.postMessage(ms)`,
		setup: `window.worker = new Worker('/worker'); worker.onmessage = connected`},
	{name: "IndexedDB", longest: chainWithinHorizon, script: `const open = indexedDB.open('db'); open.onupgradeneeded = () => open.result.createObjectStore('s');
		open.onsuccess = () => { const t = open.result.transaction('s', 'readwrite'); t.objectStore('s').put(1, 1); t.oncomplete = () => setTimeout(done, ms / 2) }`},
}

// A variant is a named piece of a page's script.
type variant struct{ name, script string }

// noises run from the load on, and have nothing to do with the action.
var noises = []variant{
	{"no noise", ``},
	{"no noise", ``},
	{"a clock", `setInterval(() => noise.textContent = Date.now(), 250)`},
	{"a clock of timers", `(function tick() { noise.textContent = Date.now(); setTimeout(tick, 1000 - Date.now() % 1000) })()`},
	{"a poll", `(async () => { for (;;) { await fetch('/answer/poll?ms=50&at=' + Date.now()); noise.textContent = Date.now(); await sleep(600) } })().catch(() => {})`},
	{"a clock that moves a bar", `noise.style.cssText = 'width: 0; transition: width 400ms'; setInterval(() => noise.style.width = Date.now() % 99 + 'px', 500)`},
	{"an endless animation", `noise.textContent = '*'; noise.style.animation = 'fade 1s steps(2) infinite'`},
}

// A trigger is the step that sets the delay off.
type trigger struct{ name, step string }

var triggers = []trigger{
	{"click", `I click "Go"`},
	{"click", `I click "Go"`},
	{"fill", `I fill "Search" with "tea"`},
	{"key", `I press "Enter" in "Search"`},
}

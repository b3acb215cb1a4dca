package browser_test

import (
	"fmt"
	"testing"

	"github.com/verifyflow/verifyflow/flows"
)

func TestWorkAfterALongTaskIsStillTheActions(t *testing.T) {
	t.Parallel()
	page := func(onclick string) string {
		return `<button id=go>Go</button><button id=pay>Pay</button><script>
			function longTask() { for (const end = performance.now() + 1400; performance.now() < end;); }
			const disable = () => setTimeout(() => pay.disabled = true, 300);
			go.onclick = () => { ` + onclick + ` }</script>`
	}
	const claim, lapsed = `I click "Go"; the "Pay" button is enabled within 3s`, "disabled"
	tell(t, []story{
		{"a timer that is held up", page(`setTimeout(disable); longTask()`), claim, flows.Failed, lapsed},
		{"a slow render", page(`const {port1, port2} = new MessageChannel(); port1.onmessage = () => { longTask(); disable() }; port2.postMessage(0)`), claim, flows.Failed, lapsed},
		{"an answer that is slow to draw", page(`fetch('/job').then(() => { longTask(); disable() })`), claim, flows.Failed, lapsed},
		{"a long task that changes nothing", page(`setTimeout(longTask)`), claim, flows.Passed, ""},
	})
}

func TestAStateThatChangesJustAfterItIsReadWasNotNew(t *testing.T) {
	t.Parallel()
	// The click leaves work under way, and the first look at the box makes the change.
	page := func(change string) string {
		return `<button id=go>Go</button><label><input id=box type=checkbox checked>Gift</label><script>
			go.onclick = () => {
				setTimeout(() => {}, 1000);
				box.getAttribute = function (name) {
					queueMicrotask(() => { ` + change + ` });
					return Element.prototype.getAttribute.call(this, name);
				};
			}</script>`
	}
	claim := func(state string) string { return `I click "Go"; the "Gift" checkbox is ` + state + ` within 2s` }
	tell(t, []story{
		{"enabled", page(`box.disabled = true`), claim("enabled"), flows.Failed, "it held only until"},
		{"checked", page(`box.checked = false`), claim("checked"), flows.Failed, "it held only until"},
		{"another state changes", page(`box.checked = false`), claim("enabled"), flows.Passed, ""},
	})
}

func TestWorkThatPassesThroughAFrameIsFollowed(t *testing.T) {
	t.Parallel()
	// The frame answers a message after that long, and the page then takes a moment of its own.
	relay := func(readyMS, answerMS int) story {
		html := fmt.Sprintf(`<button id=go disabled>Go</button><button id=pay>Pay</button>
			<iframe srcdoc="<script>onmessage = () => setTimeout(() => parent.postMessage(0, '*'), %d)</script>"></iframe><script>
			onload = () => setTimeout(() => go.disabled = false, %d);
			go.onclick = () => frames[0].postMessage(0, '*');
			onmessage = () => setTimeout(() => pay.disabled = true, 150)</script>`, answerMS, readyMS)
		name := fmt.Sprintf("asked after %d ms, answered after %d ms", readyMS, answerMS)
		return story{name, html, `I click "Go"; the "Pay" button is enabled within 1s`, flows.Failed, "disabled"}
	}
	input := relay(0, 600)
	input.name, input.html = "input waits for it", input.html+`<script>onmessage = () => pay.onclick = () => pay.after('Paid')</script>`
	input.steps, input.want, input.says = `I click "Go"; I click "Pay"; I see "Paid"`, flows.Passed, ""
	tell(t, []story{relay(0, 60), relay(0, 85), relay(0, 110), relay(0, 135), relay(800, 550), relay(0, 1150), input})
}

package browser_test

import (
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

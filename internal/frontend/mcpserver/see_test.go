package mcpserver_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
	"github.com/verifyflow/verifyflow/internal/testkit/mcptest"
)

const bookingPage = `<!doctype html><h1>Book</h1><p id=tip>Nothing is booked</p>
<form onsubmit="event.preventDefault(); if (zip.value.length == 5) { tip.remove(); done.showModal() } else { bad.textContent = 'Give five digits'; zip.focus() }">
<label>Postcode <input id=zip required></label><div role=alert id=bad></div><label>Day <input type=date value=2030-01-31></label>
<label>Seats <input type=range max=9 value=4></label><label>Key <input type=password value=grey-heron-71></label>
<label>API token <input value=walrus5521></label><label>Fruit <input role=combobox autocomplete=new-password value=Pear></label><button>Send</button></form>
<dialog id=done aria-label=Booked><button onclick="done.close()">Fine</button></dialog>
<div style="cursor: pointer"><span class=size>Small</span> <span class=size>Large</span></div><div><div>Red</div><div>Blue</div></div>`

func TestSeeing(t *testing.T) {
	t.Parallel()
	var people strings.Builder
	for n := 1; n <= 40; n++ {
		fmt.Fprintf(&people, `<tr><td><input type=checkbox><td>Person %d<td>3 orders<td><button>Edit</button>`, n)
	}
	client := mcptest.Serve(t, config.Config{Video: "off", Trace: "off", Screenshots: "off", Handler: flowtest.Site(map[string]string{
		"/": bookingPage, "/people": "<!doctype html><button>New</button><table>" + people.String(),
	})}, "")
	opened := client.Call("open_url", `{"url": "/"}`)
	id := opened.Get("session_id")
	act := func(steps string, values ...string) mcptest.Reply {
		reply := client.Call("act", `{"session_id": %s, "steps": [`+steps+`]}`, append([]string{id}, values...)...)
		assert.Equal(t, "passed", reply.Get("status"), reply.Text)
		return reply
	}
	assert.Contains(t, opened.Get("outline"), "- text [clickable]: Small\n- text [clickable]: Large\n- text: Red\n- text: Blue")
	assert.NotContains(t, client.Call("get_page_snapshot", `{"session_id": %s}`, id).Text, "2030")
	values := client.Call("get_page_snapshot", `{"session_id": %s, "values": true}`, id).Get("outline")
	for _, line := range []string{`"Day" [value="2030-01-31"]`, `"Seats" [value="4"]`, `"Key" [value="[redacted]"]`, `"API token" [value="[redacted]"]`, `"Fruit" [value="Pear"]`} {
		assert.Contains(t, values, line)
	}
	read := act(`"I remember the value of \"Day\" as \"day\"", "I remember the value of \"Key\" as \"k\""`)
	assert.JSONEq(t, `{"day": "2030-01-31", "k": "[redacted]"}`, read.Get("remembered"))
	assert.Equal(t, "{}", read.Get("changes"))

	assert.Contains(t, act(`"I click \"Send\""`).Get("changes.notices.0"), "the browser did not submit the form: Postcode")
	wrong := act(`"I fill \"Postcode\" with \"1\"", "I click \"Send\""`)
	assert.Equal(t, 1, strings.Count(wrong.Get("changes"), "Give five digits"), wrong.Text)
	right := act(`"I fill \"Postcode\" with \"12345\"", "I click \"Send\""`)
	assert.Equal(t, `dialog "Booked"`, right.Get("changes.came.0"), right.Text)
	assert.Contains(t, right.Get("changes.went"), "Nothing is booked")
	assert.Equal(t, `the "Fine" button`, right.Get("changes.focus"))
	assert.Contains(t, act(`{"action": "click", "target": %s}`, right.Get("changes.controls.0")).Get("changes.went"), "Booked")

	listed := act(`"I open \"/people\""`)
	assert.Contains(t, listed.Get("changes.url"), "/people")
	assert.LessOrEqual(t, len(listed.Get("changes")), 1024)
	assert.NotEmpty(t, listed.Get("changes.omitted"))
	found := client.Call("get_page_snapshot", `{"session_id": %s, "query": "checkbox for Person 3"}`, id)
	assert.Less(t, len(found.Text), 1000, found.Text)
	assert.Contains(t, act(`{"action": "check", "target": %s}`, found.Get("targets.0.phrase")).Get("changes.states"), "[checked]")
	act(`"the element \"tr:nth-child(3) input\" is checked"`)
	edit := client.Call("get_page_snapshot", `{"session_id": %s, "query": "edit button of Person 12"}`, id)
	assert.Equal(t, `the "Edit" button in the row containing "Person 12"`, edit.Get("targets.0.phrase"), edit.Text)

	failed := client.Call("verify_flow", `{"url": "/", "steps": ["I click \"Small\"", "I see \"Tea\" within 100ms"]}`)
	assert.Equal(t, "0", failed.Get("flows.0.score"), failed.Text)
	assert.NotContains(t, failed.Text, "dead")

	index := client.Call("list_steps", `{}`).Text
	assert.LessOrEqual(t, len(index), 4096)
	assert.Contains(t, index, "I click {target}")
	for query, action := range map[string]string{
		"dropdown": "select_option", "slider": "fill", "pick from a drop-down": "select_option", "mock an API": "stub_route", "refresh": "reload", "uploading files": "upload_file",
		"log in": "fill", "check the title": "expect_title", "run javascript": "",
	} {
		assert.Equal(t, action, client.Call("list_steps", `{"query": %s}`, query).Get("steps.0.action"), query)
	}
}

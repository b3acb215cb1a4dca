package mcpserver_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
	"github.com/verifyflow/verifyflow/internal/testkit/mcptest"
)

// adminPage is built as admin templates and component libraries build theirs.
var adminPage = `<!doctype html><title>Admin</title><div id=app><aside><ul>` + strings.Repeat(`<li><a href="#"><p>Some report or other</p></a>`, 80) + `</ul></aside>
<h1>Orders</h1><p id=count><strong>2</strong> orders left</p>
<div class=form-group><label>Date:</label><div><input></div></div><div class=form-group><label>Phone:</label><div><input></div></div>
<input aria-hidden=true tabindex=-1><label><input type=radio style="width: 0; height: 0; margin: 0">Weekly</label>
<button onclick="count.firstChild.textContent = 1; fetch('/')"><i class="fa fa-trash fa-fw"></i></button><button><i class="fa fa-print"></i></button>
<button onclick="app.ariaHidden = true; menu.hidden = false">Sort</button></div><ul id=menu role=menu hidden><li role=menuitem>Newest</ul>`

func TestExploringAPageWithFewNames(t *testing.T) {
	t.Parallel()
	client := mcptest.Serve(t, config.Config{Video: "off", Trace: "off", Screenshots: "off", Handler: flowtest.Site(map[string]string{
		"/": adminPage, "/empty": "<!doctype html>Nothing",
	})}, "")
	opened := client.Call("open_url", `{"url": "/", "brief": true}`)
	assert.Contains(t, opened.Get("outline"), "- complementary: # 81 lines are left out\n- heading \"Orders\" [level=1]\n- paragraph: 2 orders left\n")
	assert.Equal(t, "Admin", opened.Get("page.title"))
	id := opened.Get("session_id")
	act := func(steps ...string) mcptest.Reply {
		reply := client.Call("act", `{"session_id": %s, "steps": [%s`+strings.Repeat(", %s", len(steps)-1)+`]}`, append([]string{id}, steps...)...)
		assert.Equal(t, "passed", reply.Get("status"), reply.Text)
		return reply
	}
	assert.Equal(t, "200", act(`I open "/empty"`).Get("page.http_status"), "the page is told when it has changed")
	const phone, trash = `the textbox in the element "div.form-group" containing "Phone:"`, `the element "button:has(.fa-trash)"`
	listed := act(`I open "/"`)
	assert.Equal(t, []string{phone, `the "Weekly" radio`, trash}, []string{listed.Get("changes.controls.1"), listed.Get("changes.controls.2"), listed.Get("changes.controls.3")}, listed.Text)
	assert.Contains(t, listed.Get("changes.came"), `"Date:","Phone:"`, "a text that only places a control is news too")
	assert.JSONEq(t, `[{"phrase": "`+strings.ReplaceAll(phone, `"`, `\"`)+`"}]`, client.Call("get_page_snapshot", `{"session_id": %s, "query": "phone field"}`, id).Get("targets"))
	assert.Equal(t, trash, client.Call("get_page_snapshot", `{"session_id": %s, "query": "trash button"}`, id).Get("targets.0.phrase"))
	assert.Equal(t, trash, client.Call("get_page_snapshot", `{"session_id": %s, "query": "delete"}`, id).Get("targets.0.phrase"))
	assert.Contains(t, opened.Get("outline"), "- button [icon=fa-trash]\n")
	assert.Equal(t, `- radio "Weekly"`, client.Call("get_page_snapshot", `{"session_id": %s, "target": "the \"Weekly\" radio"}`, id).Get("outline"))

	assert.JSONEq(t, `{"status": "passed", "content_trust": "untrusted", "steps_passed": 3,
		"changes": {"came": ["1 orders left"], "went": ["2 orders left"]},
		"evidence": [{"kind": "request", "step_id": "s6", "message": "GET / returned 200"}]}`,
		act(`I fill `+phone+` with "123"`, `the 2nd textbox has the value "123"`, `I click `+trash).Text)
	assert.JSONEq(t, `{"controls": ["the \"Newest\" menuitem"]}`, act(`I click "Sort"`).Get("changes"), "the page behind a menu has not gone")
}

var staffPage = `<!doctype html><meta charset=utf-8><title>Staff</title><link rel=stylesheet href=/status/404><style>.up::before { content: "\f062" }</style>
<table><tr><th>Name<th>Age` + strings.Repeat(`<tr><td>Ann Example<td>41`, 300) + `</table><ul><li><a href="#" onclick="this.remove()">Tag</a></ul>
<a href="#" id=up class=up hidden></a><a href="#" class=up onclick="up.hidden = false; return false">Next</a><a href=/ target=_blank>Help</a>`

func TestExploringALongPage(t *testing.T) {
	t.Parallel()
	client := mcptest.Serve(t, config.Config{Brief: true, Video: "off", Trace: "off", Screenshots: "off", Handler: flowtest.Site(map[string]string{"/": staffPage})}, "")
	opened := client.Call("open_url", `{"url": "/"}`)
	assert.Regexp(t, `(?s)- cell "41"\n +# 2\d\d more like that\n.*- link "Help"$`, opened.Get("outline"), "what follows a table is told")
	assert.Contains(t, opened.Get("errors.0.message"), "/status/404")
	id := opened.Get("session_id")
	act := func(step string) mcptest.Reply {
		return client.Call("act", `{"session_id": %s, "steps": [%s]}`, id, step)
	}

	again := act("I reload the page")
	assert.Equal(t, []string{"", "1", ""}, []string{again.Get("errors"), again.Get("errors_as_before"), again.Get("session_id")}, again.Text)
	assert.JSONEq(t, `[{"phrase": "the \"Next\" link"}]`, client.Call("get_page_snapshot", `{"session_id": %s, "query": "next page"}`, id).Get("targets"))
	assert.Equal(t, `the element "#up"`, act(`I click "Next"`).Get("changes.controls.0"), "an icon font's letter is no name")
	assert.Equal(t, `link "Tag"`, act(`I click "Tag"`).Get("changes.went.0"))
	assert.Contains(t, client.Call("act", `{"session_id": %s, "steps": ["I click \"Help\"", "2 browser tabs are open"]}`, id).Get("changes.notices"), "I switch to the new browser tab")
	assert.Empty(t, act("I switch to the new browser tab").Get("changes.notices"))

	assert.NotEmpty(t, client.Call("open_url", `{"url": "/", "brief": false}`).Get("evidence"), "a program can still ask for every field")
}

func TestStepsThatComeWithThePage(t *testing.T) {
	t.Parallel()
	client := mcptest.Serve(t, config.Config{Video: "off", Trace: "off", Screenshots: "off", Handler: flowtest.Site(map[string]string{
		"/": `<!doctype html><button onclick="navigator.credentials.create({publicKey: {challenge: new Uint8Array(16), rp: {name: 'Shop'},
			user: {id: new Uint8Array(8), name: 'ann', displayName: 'Ann'}, pubKeyCredParams: [{type: 'public-key', alg: -7}]}})">Add</button>`,
	})}, "")
	opened := client.Call("open_url", `{"url": "/", "steps": ["I use a passkey authenticator", "I see \"Tea\" within 100ms"]}`)
	assert.Equal(t, []string{"failed", "2"}, []string{opened.Get("status"), opened.Get("steps_passed")}, opened.Text)
	added := client.Call("act", `{"session_id": %s, "steps": ["I click \"Add\"", "the authenticator has 1 passkey"]}`, opened.Get("session_id"))
	assert.Equal(t, "passed", added.Get("status"), added.Text)
	assert.Equal(t, opened.Get("session_id"), added.Get("session_id"), "a session that is not brief gives every field")
	assert.Contains(t, added.Get("page.url"), "//localhost:")
	assert.Equal(t, "passed", client.Call("save_flow", `{"session_id": %s, "path": "passkey.feature"}`, opened.Get("session_id")).Get("status"))

	late := client.Call("act", `{"session_id": %s, "steps": ["I use a passkey authenticator"]}`, client.Call("open_url", `{"url": "/"}`).Get("session_id"))
	assert.Contains(t, late.Get("warnings"), "give this step in the steps of open_url")
}

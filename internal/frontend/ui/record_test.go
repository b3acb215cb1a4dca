package ui

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
)

const controls = `<style>li button { display: none } li:hover button { display: inline }</style>
<p role=status id=said></p><script>const say = (text) => { said.textContent = text }</script>
<label>Size <select><option>S<option>M</select></label> <label><input type=checkbox> Gift</label>
<button role=combobox aria-label=Colour aria-expanded=false onclick="colours.hidden = false">Pick</button>
<div role=listbox id=colours hidden><div role=option onclick="colours.hidden = true; say('Red it is')">Red</div></div>
<label>Photo <input type=file onchange="say(this.files[0].name)"></label>
<button onclick="say('Hello ' + prompt('Who?'))">Greet</button>
<ul><li>Milk <button onclick="say('Gone')">Drop</button><li>Tea "$&#123;x}" <button>Drop</button></ul>
<span ondblclick="say('Renaming')">Title</span>
<iframe title=Card src=/card></iframe> <a href=/other target=_blank>Terms</a>`

func TestRecordingKnowsEachKindOfControl(t *testing.T) {
	t.Parallel()
	site := flowtest.Site(map[string]string{"/": controls, "/card": `<input aria-label=Number> <input aria-label=PIN type=password>`, "/other": `<h1>Small print</h1>`})
	p := newPerson(t, config.Config{Handler: site}, map[string]string{"uploads/me.txt": "me"})
	assert.Equal(t, unindented(`
		Given I open "/"
		When I select "M" from the "Size" field
		And I check the "Gift" checkbox
		And I select "Red" from the "Colour" field
		Then I see "Red it is"
		When I upload "me.txt" to the "Photo" field
		And I answer the next browser dialog with "Ann"
		And I click the "Greet" button
		Then I see "Hello Ann"
		When I hover over the listitem containing "Milk"
		And I click the "Drop" button
		And I double-click "Title"
		And I fill the "Number" field in the frame "Card" with "\"$${4}"
		And I fill the "PIN" field in the frame "Card" with "${secret:PIN}"
		And I press "Tab"
		And I click the "Terms" link
		And I switch to the new browser tab
		Then I see "Small print"`), p.record(`
		click "Size"
		choose M
		click "Gift"
		click "Colour"
		click the "Red" option
		accept I see "Red it is"
		click "Photo"
		choose me.txt
		click "Greet"
		answer Ann
		accept I see "Hello Ann"
		hover the first listitem
		click "Drop"
		double-click "Title"
		click "Number"
		type "${4}}
		press Backspace
		press Tab
		type qx7z
		away
		click "Terms"
		tabs
		step I see "Small print"`))
	assert.Equal(t, []string{"VERIFYFLOW_SECRET_PIN"}, p.view().Studio.Saving.Secrets)
	assert.Equal(t, "qx7z", os.Getenv("VERIFYFLOW_SECRET_PIN"))
	assert.NoError(t, os.Unsetenv("VERIFYFLOW_SECRET_PIN"))
}

const gestures = `<p role=status id=said></p><script>const say = (text) => { said.textContent = text }</script>
<span onmouseenter="this.className = 'open'; menu.hidden = false">Account</span>
<p oncontextmenu="say('Menu of a.txt'); return false">a.txt</p>
<button onclick="say('Shift is ' + event.shiftKey)">&#xf0c9; Range</button>
<label>Size <select onchange="say(confirm('Sure?') ? 'Changed' : 'Same')"><option>S<option>M</select></label>
<label>Tint <input type=color></label>
<ul aria-label=Queue onpointerdown="held = event.target" onpointerup="held = null" style="user-select: none"
  onpointerover="if (window.held && event.target != held && event.target != this) event.target.after(held)"><li>Ann<li>Bob<li>Cy</ul>
<div id=cities style="height: 60px; overflow: auto" onscroll="draw()"><ul id=rows style="height: 2000px; margin: 0; box-sizing: border-box" onclick="say('Off to ' + event.target.textContent)"></ul></div>
<script>
  function draw() {
    const first = Math.floor(cities.scrollTop / 20)
    rows.style.paddingTop = first * 20 + 'px'
    rows.innerHTML = [0, 1, 2].map((i) => '<li style="height: 20px">City ' + (first + i)).join('')
  }
  draw()
</script>
<div id=menu hidden><button onclick="say('Bye')">Leave</button></div>`

func TestRecordingKnowsEachGesture(t *testing.T) {
	t.Parallel()
	p := newPerson(t, config.Config{Handler: flowtest.Site(map[string]string{"/": "Home", "/all": gestures})}, nil)
	assert.Equal(t, unindented(`
		Given I open "/all"
		When I hover over "Account"
		And I click the "Leave" button
		And I right-click "a.txt"
		Then I see "Menu of a.txt"
		When I click the "Range" button while holding "Shift"
		Then I see "Shift is true"
		When I accept the next browser dialog
		And I select "M" from the "Size" field
		Then I see "Changed"
		When I fill the "Tint" field with "#ff0000"
		And I drag the listitem containing "Ann" to the listitem containing "Cy"
		Then I see "Cy" before "Ann"
		When I scroll to the listitem containing "City 98"
		And I click the listitem containing "City 98"
		Then I see "Off to City 98"`), p.record(`
		go /all
		hover "Account"
		click "Leave"
		right-click "a.txt"
		step I see "Menu of a.txt"
		shift-click the "Range" button
		step I see "Shift is true"
		click "Size"
		choose-and-confirm M
		step I see "Changed"
		click "Tint"
		choose #ff0000
		drag "Ann" onto "Cy"
		step I see "Cy" before "Ann"
		wheel the element "#cities"
		click "City 98"
		step I see "Off to City 98"`))
}

const theme = `<div style="position: absolute; inset: 0">
<div style="width: 9em; position: relative" onmouseenter="this.className = 'open'; shoes.hidden = false">Products
  <div id=shoes hidden style="position: absolute; left: 100%; top: 0" onclick="said.append('Shoes it is. ')">Shoes</div></div>
<input name="user[phone]" onmouseenter="placeholder = '(___) ___'" onblur="said.append('Left. ')"> <input>
<button onmousedown="return false" onclick="document.execCommand('bold')">Bold (Ctrl+B)</button>
<div contenteditable role=textbox aria-label=Note style="white-space: pre-wrap"></div>
<style>td button { width: 30px; height: 20px }</style>
<table><tr><td>Tea<td>$4<td><button></button><button onclick="shade.hidden = false; onkeydown = shade.onclick"></button><tr><td>Cocoa<td>$5<td><button></button><button></button></table>
<p id=said></p></div><div id=shade hidden style="position: fixed; inset: 0" onclick="shade.hidden = true; said.append('Closed.')"></div>`

func TestRecordedTargetsHoldOnAPageAtRest(t *testing.T) {
	t.Parallel()
	p := newPerson(t, config.Config{Handler: flowtest.Site(map[string]string{"/": theme})}, nil)
	assert.Equal(t, unindented(`
		Given I open "/"
		When I hover over "Products"
		And I click "Shoes"
		And I fill the "Note" field with "a-"
		And I click the "Bold" button
		And I type "b" into the "Note" field
		Then the element "b" has the text "b"
		When I fill the "user[phone]" field with "555"
		And I press "Tab"
		And I click the 2nd button in the row containing "Tea"
		And I press "Escape"
		Then I see "Shoes it is. Left. Closed."`), p.record(`
		hover "Products"
		click "Shoes"
		click "Note"
		type a-
		click "Bold"
		type b
		step the element "b" has the text "b"
		click the first textbox
		type 555
		away
		click the 3rd button
		away
		step I see "Shoes it is. Left. Closed."`))
	p.send(command{Do: "pick", Point: p.find(`"$5"`)})
	assert.Equal(t, `I see "$5" in the row containing "Cocoa"`, p.await("offers", func(m message) bool { return m.Pointed != nil }).Pointed.Offers[0])
}

func TestAPasswordIsWrittenNowhere(t *testing.T) {
	t.Parallel()
	const form = `<label>Code word <input type=password></label> <label>Vault password <input type=password></label> <label>Key <input type=password></label>`
	p := newPerson(t, config.Config{Handler: flowtest.Site(map[string]string{"/": form})}, nil)
	for _, name := range []string{"CODE_WORD", "VAULT_PASSWORD", "KEY"} {
		t.Cleanup(func() { assert.NoError(t, os.Unsetenv(secretVariable+name)) })
	}
	assert.Equal(t, unindented(`
		Given I open "/"
		When I fill the "Key" field with "${secret:KEY}"
		And I fill "Code word" with "${secret:CODE_WORD}"
		And I type "${secret:VAULT_PASSWORD}" into "Vault password"
		Then I see "Key"`), p.record(`
		click "Key"
		type a-slip
		press Tab
		click "Key"
		type -mended
		step I fill "Code word" with "say \"$1\""
		step I type "open-sesame-2" into "Vault password"
		step I see "Key"`))
	assert.Equal(t, "a-slip-mended", os.Getenv(secretVariable+"KEY"), "the slip holds no name")
	assert.Equal(t, `say "$1"`, os.Getenv(secretVariable+"CODE_WORD"))

	p.do(command{Do: "typed", Text: "I fill"})
	assert.Equal(t, "I fill", visit(t, p.address, p.dir).await("the prompt", func(m message) bool { return m.Typed != nil }).Typed.Text)
}

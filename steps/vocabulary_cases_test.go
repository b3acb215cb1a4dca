package steps_test

import "github.com/verifyflow/verifyflow/internal/testkit/flowtest"

// vocabularyCases show each built-in step passing and failing. Beside flowtest's
// "!", a line "~ STEP => TEXT" runs a step that must not pass, and must say TEXT.
var vocabularyCases = []flowtest.Case{{
	Name: "navigation, title and URL",
	HTML: `<title>Tea shop</title><a href="/next?q=a b">Next</a>`,
	More: map[string]string{"/next": `<title>Next</title><p>Second`},
	Steps: `the title is "tea  shop"
		the title contains "Tea"
		the page title matches "^Tea"
		the title is not "Tea"
		~ the title is "Tea" => "Tea shop"
		~ the title does not contain "shop" => not to contain
		~ I go forward => no page to go forward to
		I click "Next"
		the URL is "/next?q=a b"
		the URL is not "/next"
		~ the URL is "/next" => /next?q=a%20b
		I go back
		I go forward
		I reload the page
		I set the viewport to 400x300
		I see "Second"
		the page passes "no_page_errors"
		I go offline
		~ I open "/" => did not load`,
}, {
	Name: "what comes and goes",
	HTML: `<p id=out></p><p id=old>Old</p><button onclick="out.innerHTML = '<span role=status>Oops</span>'; requestAnimationFrame(() => setTimeout(() => out.innerHTML = '', 50))">Flash</button>
		<button onclick="old.remove()">Hide</button>`,
	Steps: `I click "Flash"
		I do not see "Oops"
		I never see "Fine"
		I never see the "Oops" button
		~ I never see "Oops" => it was shown, and has gone
		~ I never see the status => it was shown, and has gone
		~ I never see "Old" => it on the page
		~ I see "Oops" => had gone by the time of the look
		I click "Hide"
		I never see "Oops"
		I never see "Old"`,
}, {
	Name: "bounds, order, patterns, emptiness and options",
	HTML: `<ul aria-label=Cart><li>Tea pot<li>Milk<li>Tea</ul><ul aria-label=Wishes></ul><div id=errors></div><div id=logo><svg width=9 height=9></svg></div>
		<iframe srcdoc="Order 1234"></iframe><p hidden>Order 99</p><p style="opacity:0">Ghost</p><input aria-label=Name value=Ann><input aria-label=Note><input type=checkbox aria-label=Box>
		<select aria-label=Size><option value="">Choose<option>M</select><select multiple aria-label=Extras name="extras[]"><option selected>Lemon<option selected>Honey<option>Ice</select>
		<fieldset><legend>Pay</legend><label><input type=radio name=p checked>Card</label><label><input type=radio name=p>Cash</label></fieldset>`,
	Steps: `I see at least 3 of the listitem
		I see at most 3 of the listitem
		I see at most 0 of the dialog
		~ I see at least 4 of the listitem => found 3
		~ I see at most 2 of the listitem => found 3
		~ I see at most 2 of the listitem in the "Crat" list => to look in
		I see "Tea pot" before "Tea"
		I see "Tea pot" before "Milk" in the "Cart" list
		I do not see "Order" before "Milk"
		~ I see "Tea" before "Tea pot" => "Tea pot" first
		~ I do not see "Milk" before "Order" => "Milk" first
		~ I do not see "Sugar" before "Milk" => no "Sugar"
		~ I see "Milk" before "Order" in the "Cart" list => no "Order"
		I see text matching "Order \d{4}"
		I do not see text matching "Order \d\d\b"
		~ I see text matching "Gh.st" => Tea pot
		~ I see "Milk" before "Ghost" => no "Ghost"
		~ I see text matching "order \d+" => Tea pot
		~ I do not see text matching "Order \d+" => "Order 1234"
		I see these texts:
		  | Success messages |
		  | Milk |
		I do not see these texts:
		  | Sugar |
		"Note" is empty
		"Size" is empty
		the "Wishes" list is empty
		the element "#errors" is empty
		the "Cart" list is not empty
		~ "Name" is empty => "Ann"
		~ "Note" is not empty => it empty
		~ the element "#logo" is empty => a picture
		~ the element "#erors" is empty => #erors
		~ "Box" is empty => is checked
		I select "M" from "Size"
		"M" is selected in "Size"
		"Honey" is selected in "Extras"
		the "extras[]" select field should have "Lemon" selected
		"Ice" is not selected in "Extras"
		"Card" is selected in the "Pay" group
		~ "Choose" is selected in "Size" => "M" selected
		~ "Cash" is selected in the "Pay" group => found "Card" selected
		~ "Lemon" is not selected in "Extras" => "Lemon, Honey" selected
		~ "Lime" is not selected in "Extras" => Lime
		~ "Ann" is selected in "Name" => no drop-down
		! I see these texts:
		  | Milk |
		  | Sugar |
		! I do not see these texts:
		  | Sugar |
		  | Milk |`,
	Says: []string{`no text "Sugar"`, `wanted no text "Milk"`},
}, {
	Name: "submitting, the page's path and status, and other tools' names",
	HTML: `<table><tr><td>Tea pot<td><a href=/gone>Edit</a><tr><td>Tea<td><a href="/?tea">Edit</a></table><footer><a href=/>Top</a></footer><p id=note>Hello</p>
		<form action=/done aria-label=Login><input name="user[email]"><button type=button>Help</button><button name=go value=1>Log in</button></form>
		<form action=/done><input name=q></form>`,
	More: map[string]string{"/done": `<meta name=robots content=noindex>Done`},
	Steps: `I should see the link "Top" in the "footer" region
		I should see an "user[email]" field
		~ I should not see an "user[email]" field => 1 visible
		~ I should not see the link "Top" in the "header" region => to look in
		I click "#note"
		I follow "Edit" in the "Tea" row
		the URL is "/?tea"
		~ I submit the form => 2
		~ I submit the table => no submit button
		I fill in "tea" for "q"
		I submit the form
		I wait for the page to settle
		the response should contain "noindex"
		~ the response should not contain "noindex" => not to contain
		the URL path is "/done"
		I should be on "done?q=tea"
		the url should match "^/done"
		~ the url should not match "^/done" => not to match
		~ the URL path is "/done?q=milk" => q=tea
		~ I should not be on "/done" => path not to be
		the page status is 200
		~ the page status is not 200 => found 200
		I move backward one page
		I fill in "user[email]" with "ann"
		I submit the "Login" form
		the URL contains "=ann&go=1"
		I send a GET request to "/"
		the response status code should be 200
		~ the page status is 200 => the response status is 200
		I visit "/gone"
		I should get a 404 HTTP response
		~ the page status is 200 => found 404`,
}, {
	Name: "values, titles and regions as other tools find them",
	HTML: `<label>Rate <input value="0.55 each"></label><label>Key <input type=password value=hunter></label><input id=email>
		<label>Note <textarea>old</textarea></label><label>User <input name=login></label>
		<nav aria-label=Breadcrumb>Home</nav><div class="region region-sidebar-first"><a href="/?edit" title="Edit this">Pen</a></div>`,
	Steps: `I should see "0.55" in the "Rate" field
		I should not see "0.55"
		I should not see "0.5" in the "Rate" field
		I should not see "hunter" in the "Key" field
		I fill in "Note" with "new words"
		I should not see "old" in the "Note" field
		~ I should not see "words" in the "Note" field => 1 visible
		I should see an "email" field
		~ I should not see an "email" field => 1 visible
		I should not see a "login" field
		I should see "Home" in the "breadcrumb" region
		~ I should not see "Home" in the "sidebar_last" region => to look in
		I follow "Edit this" in the sidebar_first region
		the URL is "/?edit"`,
}, {
	Name: "scrolling to a page's ends",
	HTML: `<p id=log>start</p><div style="height:3000px"></div><a href=/app>App</a><script>onscroll = () => log.textContent = scrollY ? 'down' : 'up'</script>`,
	More: map[string]string{"/app": `<p id=log>start</p><div style="height:40px;overflow:auto"><p style="height:900px"></div>
		<main style="height:300px;overflow:auto" onscroll="log.textContent = 'main ' + (this.scrollHeight - this.scrollTop)"><div style="height:3000px"></div></main>`},
	Steps: `I scroll to the bottom of the page
		I see "down"
		I scroll to the top of the page
		I see "up"
		I click "App"
		I scroll to the bottom of the page
		I see "main 300"`,
}, {
	Name: "permissions, location and the clipboard",
	HTML: `<p id=out>-</p><script>const show = (text) => out.textContent = text</script>
		<button onclick="navigator.geolocation.getCurrentPosition((p) => show(p.coords.latitude + ' ' + p.coords.longitude), () => show('nowhere'))">Locate</button>
		<button onclick="navigator.permissions.query({name: 'camera'}).then((p) => show('camera ' + p.state))">Film</button>
		<button onclick="show('notifications ' + Notification.permission)">Notify</button>
		<button onclick="navigator.clipboard.writeText('by the API')">Write</button>
		<button onclick="navigator.clipboard.readText().then((text) => show('read ' + text), () => show('refused'))">Read</button>
		<button onclick="old.select(); document.execCommand('copy')">Old</button><textarea id=old>by a command</textarea>
		<input aria-label=Custom value=x oncopy="event.clipboardData.setData('text/plain', 'by a handler'); event.preventDefault(); event.stopPropagation()"
			onpaste="show('pasted ' + event.clipboardData.getData('text')); return false">
		<iframe srcdoc="<input aria-label=Inner>"></iframe>`,
	Steps: `I click "Locate"
		I see "nowhere"
		I set the location to -33.86, 151.2
		I grant the permission "camera"
		I click "Notify"
		I do not see "notifications granted"
		I grant the permission "notifications"
		I click "Notify"
		I see "notifications granted"
		I set the locale to "de-DE"
		I click "Notify"
		I see "notifications granted"
		I click "Locate"
		I see "-33.86 151.2"
		I click "Film"
		I see "camera granted"
		~ the clipboard contains "API" => it empty
		~ I remember the clipboard as "copied" => none
		I click "Write"
		the clipboard contains "API"
		~ the clipboard does not contain "API" => "by the API"
		I click "Read"
		I see "refused"
		I grant the permission "clipboard-read"
		I click "Old"
		I reload the page
		I click "Read"
		I see "read by a command"
		I press "Control+a" in "Custom"
		I press "Control+c"
		I remember the clipboard as "copied"
		I set the clipboard to "${copied}!"
		I press "Control+v"
		I see "pasted by a handler!"
		"Custom" has the value "x"
		I press "Control+v" in "Inner"
		"Inner" has the value "by a handler!"`,
}, {
	Name: "passkeys",
	HTML: `<p id=out>-</p><script>
		const challenge = new Uint8Array(16), user = {id: new TextEncoder().encode('ann'), name: 'ann', displayName: 'Ann'};
		const make = () => navigator.credentials.create({publicKey: {challenge, user, rp: {name: 'Shop'}, pubKeyCredParams: [{type: 'public-key', alg: -7}], authenticatorSelection: {residentKey: 'required'}}});
		const use = async () => out.textContent = 'Hello ' + new TextDecoder().decode((await navigator.credentials.get({publicKey: {challenge, userVerification: 'required'}})).response.userHandle);
		</script><button onclick="make()">Make</button><button onclick="use()">Use</button><a href=/ target=_blank>Again</a>`,
	Steps: `~ the authenticator has 0 passkeys => there is no authenticator
		I use a passkey authenticator
		~ the authenticator has 1 passkey => found 0
		I click "Make"
		the authenticator has 1 passkey
		I set the locale to "de-DE"
		I click "Use"
		I see "Hello ann"
		I click "Again"
		I switch to the new browser tab
		I click "Use"
		I see "Hello ann"`,
}, {
	Name: "pointer and keyboard",
	HTML: `<p id=log style="height:20px"></p><button oncontextmenu="log.append('right ');return false" ondblclick="log.append('double ')" onmouseover="log.textContent ||= 'over '">B</button>
		<input aria-label=Name value=Ann><input aria-label=Fixed readonly value=x><input type=checkbox aria-label=Box>
		<select aria-label=Size><option>S<option>M</select>`,
	Steps: `I hover over "B"
		I right-click "B"
		I double-click "B"
		the element "#log" has the text "over right double"
		the element "#log" matches "^over .* double$"
		the element "#log" does not have the text "right"
		~ the element "#log" has the text "right" => "over right double"
		~ the element "#log" matches "^right" => to match
		I clear "Name"
		"Name" has the value ""
		I fill "Name" with "B"
		I type "o" into "Name"
		I press "b"
		~ "Name" has the value "Bo" => "Bob"
		"Name" is focused
		~ "Box" is focused => unfocused
		I check "Box"
		"Box" is checked
		I uncheck "Box"
		~ "Box" is checked => unchecked
		I select "M" from "Size"
		I see 1 of the checkbox
		I do not see "Nobody"
		~ I see 2 of the checkbox => found 1
		~ I do not see the checkbox => 1 visible
		~ I see "Nobody" => no text "Nobody"
		~ I select "L" from "Size" => S | M
		~ I clear "Fixed" => read-only
		~ I fill "Fixed" with "y" => read-only
		~ I type "y" into "Fixed" => read-only
		~ I check "Name" => no checkbox
		~ I uncheck "Name" => no checkbox
		~ I press "Enter" in "Nobody" => Nobody
		~ I click "Nobody" => Nobody
		~ I double-click "Nobody" => Nobody
		~ I right-click "Nobody" => Nobody
		~ I hover over "Nobody" => Nobody`,
}, {
	Name: "a click with keys held",
	HTML: `<p id=log></p><button onclick="log.textContent = [event.shiftKey, event.altKey]">B</button>`,
	Steps: `I click "B" while holding "shift + alt"
		I see "true,true"
		I click "B"
		I see "false,false"`,
}, {
	Name: "states and attributes",
	HTML: `<button>On</button><fieldset disabled><button>Off</button></fieldset><div role=tab aria-selected=true>A</div><div role=tab>B</div>
		<details open><summary>Open</summary></details><button aria-expanded=false>Shut</button><a href="/cart/12" download>Link</a>`,
	Steps: `"On" is enabled
		"Off" is disabled
		"A" is selected
		"B" is not selected
		"Open" is expanded
		"Shut" is collapsed
		"Link" has the attribute "download"
		"Link" has the attribute "href" with the value "/cart/12"
		"Link" does not have the attribute "target" with the value "_blank"
		the attribute "href" of "Link" contains "cart"
		the attribute "href" of "Link" matches "\d+$"
		~ "Off" is enabled => disabled
		~ "On" is disabled => enabled
		~ "B" is selected => unselected
		~ "Shut" is expanded => collapsed
		~ "On" is collapsed => neither expanded nor collapsed
		~ "Link" has the attribute "href" with the value "/cart" => "/cart/12"
		~ "Link" has the attribute "target" => without it
		~ "Link" does not have the attribute "download" => not to exist
		~ "Nobody" does not have the attribute "href" => Nobody`,
}, {
	Name: "dragging and scrolling",
	HTML: `<div draggable=true ondragstart="event.dataTransfer.setData('text','card')">Card</div>
		<div style="touch-action:none;user-select:none" onpointerdown="window.held=true">Knob</div>
		<div id=slot style="margin-top:80px" onpointerup="if (window.held) this.append(' took the knob')">Slot</div>
		<div style="margin-top:2000px;height:60px" ondragover="event.preventDefault()" ondrop="this.append(' got the '+event.dataTransfer.getData('text'))">Bin</div>
		<p id=end style="margin-top:2000px">End</p>
		<script>new IntersectionObserver(([e]) => e.isIntersecting && end.after('More')).observe(end)</script>`,
	Steps: `I drag "Card" to "Bin"
		I see "Bin got the card"
		I drag "Knob" onto "Slot"
		I see "Slot took the knob"
		I do not see "More"
		I scroll to "End"
		I see "More"
		~ I drag "Card" to "Nowhere" => Nowhere
		~ I scroll "Nowhere" into view => Nowhere`,
}, {
	Name: "waiting and remembering",
	HTML: `<button onclick="fetch('/status/201'); spin.hidden=false; setTimeout(() => { spin.hidden=true; order.textContent='A-17' }, 300)">Go</button>
		<p id=spin hidden>Working</p><p id=order data-n=7>None</p><input aria-label=Code value=" x1"><input aria-label=Copy><p id=blank style="height:9px"></p>`,
	Steps: `I click "Go"
		I remember the text of the element "#order" as "order"
		I wait for "Working" to disappear
		I wait for "A-17"
		I wait 10ms
		I remember the value of "Code" as "code"
		I remember the attribute "data-n" of the element "#order" as "n"
		I remember the URL as "url"
		I remember "${order}${code}/${n}" as "all"
		a GET request to "/status/201" returned 201
		I fill "Copy" with "${all}"
		"Copy" has the value "A-17 x1/7"
		the URL is "${url}"
		~ a GET request to "/status/201" was sent => no request since the last action began
		~ I wait for "Never" to appear => Never
		~ I wait for "A-17" to disappear => 1 visible
		~ I remember the text of the element "#blank" as "x" => to show some text
		~ I remember the value of the element "#order" as "x" => has none
		~ I remember the attribute "id" of "Code" as "x" => without it`,
}, {
	Name: "uploads",
	HTML: `<script>const show = async (input) => { for (const f of input.files) log.append(input.name+':'+f.name+':'+(await f.text()).trim()+' ') }</script><p id=log></p>
		<label>One <input type=file name=one onchange="show(this)"></label>
		<input type=file id=secret name=hidden hidden multiple onchange="show(this)">
		<button onclick="Object.assign(document.createElement('input'), {type:'file', name:'made', onchange() { show(this) }}).click()">Choose</button><button>Idle</button>`,
	Steps: `I upload "note.txt" to "One"
		I see "one:note.txt:hello"
		I upload these files to the element "#secret":
		| note.txt |
		| list.csv |
		I see "hidden:list.csv:a,b"
		I upload "note.txt" to the "Choose" button
		I see "made:note.txt:hello"
		~ I upload "none.txt" to "One" => it has no none.txt
		~ I upload "note.txt" to "Idle" => opened no file chooser
		! I upload these files to "One": within 20s
		| note.txt |
		| list.csv |`,
	Says: []string{"takes only one file"},
}, {
	Name: "a form from a table",
	HTML: `<form aria-label=Order><input aria-label=Name><select aria-label=Size><option>S<option>Large</select>
		<label><input type=checkbox>Gift</label><label><input type=checkbox checked>News</label><input type=date aria-label=Day>
		<fieldset><legend>Pay by</legend><label><input type=radio name=p>Card</label><label><input type=radio name=p>Cash</label></fieldset></form>
		<form aria-label=Other><input aria-label=Note id=note></form>`,
	Steps: `I fill in the form:
		| field               | value      |
		| Name                | Ann        |
		| Size                | Large      |
		| Gift                | yes        |
		| News                | no         |
		| Day                 | 2030-01-31 |
		| Pay by              | Cash       |
		| the element "#note" | Hi         |
		"Name" has the value "Ann"
		"Size" has the value "Large"
		"Gift" is checked
		"News" is not checked
		"Day" has the value "2030-01-31"
		"Cash" is checked
		"Note" has the value "Hi"
		! I fill in the fields of the "Other" form:
		| Name | Bob |`,
	Says: []string{`no field labelled "Name"`},
}, {
	Name: "tables and lists",
	HTML: `<table><thead><tr><th>Item ▲<th>Count<th>Price<th></thead>
		<tr><td>Tea<td><button>-</button> 2 <button>+</button><td>$4<td><button>Remove</button>
		<tr hidden><td>Ghost<td>1<td>$0
		<tr><td>Green Tea<td><input value=12 aria-label=n><td>$5<td>
		<tfoot><tr><td colspan=2>Total<td>$9</table>
		<ul><li><h3>Tea</h3>Hot<li>Coffee <button>Remove</button><li hidden>Ghost</ul><select aria-label=Size><option>S<option>M</select>`,
	Steps: `the table has the rows:
		| Price | Item      | Count |
		| $4    | tea       | 2     |
		| $5    | Green Tea | 12    |
		the table contains the rows:
		| Item  | Price |
		| Total | $9    |
		| Tea   | $4    |
		the table does not contain the rows:
		| Item  |
		| Ghost |
		| Green |
		the list has the items:
		| Tea    |
		| Coffee |
		"Size" contains the items:
		| M |
		the list does not have exactly the items:
		| Tea |
		! the table has the rows:
		| Item      |
		| Green Tea |
		| Tea       |
		! the table has the rows:
		| Item |
		! the table contains the rows:
		| Item |
		| Tea  |
		| Tea  |
		! the table does not contain the rows:
		| Cost |
		| $1   |
		! the table does not contain the rows:
		| Item |
		| Milk |
		| Tea  |
		! the list has the items:
		| Tea |
		! the list contains the items:
		| Ghost |
		the page has the structure:
		"""
		- table
		- heading "Tea" [level=3]
		"""
		! the list has the structure:
		"""
		- heading "Tea" [level=2]
		"""`,
	Says: []string{"| Green Tea | as row 1", "0 rows, not 2", `a column "Cost"`, "no row | Tea |", "1 items, not 2", `heading "Tea" [level=3]`},
}, {
	Name: "browser dialogs and the console",
	HTML: `<p id=log></p><button onclick="log.textContent='sure: '+confirm('Delete 12 items?')">Delete</button>
		<button onclick="log.textContent='name: '+prompt('Name?')">Ask</button><button onclick="setTimeout(() => alert('Late'), 300)">Later</button>
		<button onclick="console.log('saved 3'); setTimeout(() => console.error('Boom'), 300)">Log</button>`,
	Steps: `no browser dialog appeared
		I click "Delete"
		I see "sure: false"
		a browser dialog said "Delete 12 items"
		no browser dialog said "2 items"
		I accept the next browser dialog
		a browser dialog appeared
		I click "Delete"
		I see "sure: true"
		I answer the next browser dialog with "Ann"
		I click "Ask"
		I see "name: Ann"
		~ a browser dialog said "Delete" => "Name?"
		I dismiss the next browser dialog
		I click "Ask"
		I see "name: null"
		I click "Later"
		~ no browser dialog appeared => "Late"
		the console has no errors
		~ the console has errors => none
		I click "Log"
		~ the console has no errors => "Boom"
		the console contains "saved 3"
		the console does not contain "saved 4"
		~ the console matches "saved \d\d" => "saved 3"
		~ the console does not contain "boom" => "Boom"
		the console contains "Boom"
		the console has no errors`,
}, {
	Name: "downloads",
	HTML: `<a href="data:text/csv,item,count%0ATea,2" download="report-2030.csv">Export</a><button>Idle</button>`,
	Steps: `no file was downloaded
		I click "Export"
		the file "report-*.csv" was downloaded containing "Tea,2"
		the file "report.csv" was not downloaded
		~ the file "*.csv" was downloaded containing "Coffee" => Tea,2
		~ the file "*.pdf" was downloaded => report-2030.csv
		~ no file was downloaded => report-2030.csv
		I click "Idle"
		~ a file was downloaded => none since the last action began`,
}, {
	Name: "browser tabs",
	HTML: `<title>Home</title><a href=/help target=_blank>Help</a><button onclick="setTimeout(() => open('/pay', '', 'popup'), 200)">Pay</button>`,
	More: map[string]string{"/help": `<title>Help centre</title><h1>Answers</h1>`, "/pay": `<title>Pay</title><button onclick="window.close()">Done</button>`},
	Steps: `~ I switch to the new browser tab => tab 1, "Home"
		~ I switch to the newest browser tab => a second browser tab
		~ I close the browser tab => only one
		I click "Help"
		I switch to the new browser tab
		I see "Answers"
		a GET request to "/help" returned 200
		I switch to the first browser tab
		I click "Pay"
		I switch to the new browser tab
		the title is "Pay"
		3 browser tabs are open
		I switch to the browser tab titled "Help"
		I switch to the browser tab at "/pay"
		I click "Done"
		2 browser tabs are open
		I switch to browser tab 2
		I close the browser tab
		the title is "Home"
		~ 2 browser tabs are open => found 1
		I set the local storage item "who" to "ann"
		I open "/help" in a new browser tab
		I see "Answers"
		2 browser tabs are open
		the local storage item "who" is "ann"
		I act as "Bob"
		~ I do not see "Answers" => no page is open for Bob
		I open "/" in a new browser tab
		1 browser tab is open
		the local storage item "who" does not exist
		~ I act as "bob" from the profile "b" => has a browser context already
		~ I act as "Cy" from the profile "none" => cannot read the saved sign-in
		I remember "file:///" as "where"
		~ I open "${where}" in a new browser tab => file:
		I act as the first user
		I see "Answers"`,
}, {
	Name: "cookies and storage",
	More: map[string]string{"/app": `<p id=log></p><script>log.append([document.cookie, localStorage.theme, sessionStorage.step].join('/'))</script>
		<button onclick="setTimeout(() => localStorage.theme = 'late', 300)">Change</button>`},
	Steps: `~ the cookie "plan" does not exist => no page is open
		~ I remember the URL as "url" => no page is open
		~ I reload the page => no page is open
		~ I scroll to the top of the page => no page is open
		~ no request to "**" was sent => no page is open
		~ the console has no errors => no page is open
		~ the page passes "no_page_errors" => no page is open
		I set the cookie "plan" to "pro"
		I set the local storage item "theme" to "dark"
		I set the session storage item "step" to "2"
		~ I do not see "x" => no page is open
		I open "/app"
		I see "plan=pro/dark/2"
		~ I go back => no page to go back to
		I open "/app"
		the cookie "plan" is "pro"
		the session storage item "step" exists
		the local storage item "step" does not exist
		~ the cookie "plan" is "Pro" => "pro"
		~ the local storage item "them" is not "dark" => only "theme"
		I click "Change"
		~ the local storage item "theme" is "dark" => "late"
		I set the local storage item "theme" to "light"
		the local storage item "theme" contains "light"
		I clear all cookies
		I clear local storage
		I clear session storage
		I reload the page
		the element "#log" has the text "//"
		~ I set the cookie "__Host-id" to "1" for "http://shop.example.test/" => needs https or a loopback address`,
}, {
	Name: "emulation",
	More: map[string]string{"/app": `<meta name=viewport content="width=device-width"><p id=log></p><p id=dark></p><script>
		log.append([navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone, innerWidth, 'ontouchstart' in window, document.cookie, localStorage.a, sessionStorage.b].join(' '));
		const query = matchMedia('(prefers-color-scheme: dark)'); (query.onchange = () => dark.textContent = 'dark: ' + query.matches)();
		fetch('/api').then((r) => r.text()).then((t) => document.body.append(t))</script><a href=/app target=_blank>More</a>`},
	Steps: `I set the locale to "de-DE"
		I set the session storage item "b" to "B"
		I set the time zone to "Asia/Tokyo"
		I stub requests to "/api" with the body "stubbed"
		I open "/app"
		I see "de-DE Asia/Tokyo 1280 false"
		I set the colour scheme to "dark"
		I see "dark: true"
		I set the cookie "c" to "C"
		I set the local storage item "a" to "A"
		I emulate the device "pixel 7"
		I see "de-DE Asia/Tokyo 412 true c=C A B"
		I see "dark: true"
		I see "stubbed"
		~ I emulate the device "Pixle 7" => "Pixel 7"
		I click "More"
		2 browser tabs are open
		~ I set the locale to "fr" => other browser tabs
		~ I set the time zone to "UTC" => other browser tabs`,
}, {
	Name: "the clock",
	More: map[string]string{"/app": `<p id=now></p><p id=ticks></p><button onclick="setTimeout(() => document.body.append(' Late'), 200)">Go</button><script>
		setInterval(() => now.textContent = new Date().toISOString(), 400); let n = 0;
		setInterval(() => ticks.textContent = 'ticks ' + ++n, 1500000); setTimeout(() => document.body.append('Expired'), 3600000)</script>`},
	Steps: `I set the time zone to "Asia/Tokyo"
		I fix the clock at "2030-01-31 09:00"
		I open "/app"
		I see "2030-01-31T00:00:00.000Z"
		I advance the clock by 30 minutes
		I see "2030-01-31T00:30:00.000Z"
		I see "ticks 1"
		I do not see "Expired"
		I advance the clock by 31 minutes
		I see "Expired"
		I advance the clock by 2 seconds
		I see "2030-01-31T01:01:02.000Z"
		I click "Go"
		~ I do not see "Late" => 1 visible
		I remember "noon" as "when"
		~ I fix the clock at "${when}" => is no time
		~ I set the colour scheme to "${when}" => is no colour scheme`,
}, {
	Name: "repeating timers fire as often as they were due",
	More: map[string]string{"/app": `<p id=out></p><script>let ticks = 0, links = 0; const draw = () => requestAnimationFrame(draw); draw();
		setInterval(() => ticks++, 100000); const link = () => setTimeout(() => (links++, link()), 600000); link();
		setTimeout(() => out.textContent = ticks + ' ticks, ' + links + ' links', 86450000);
		setTimeout(() => setInterval(() => fetch('/status/200', {method: 'HEAD'}), 1000), 2 * 86400000);
		setTimeout(() => document.body.append('Much later'), 20 * 86400000)</script>`},
	Steps: `I open "/app"
		I advance the clock by 25 hours
		I see "864 ticks, 144 links"
		I do not see "Much later"
		I advance the clock by 60 days
		I see "Much later"`,
}, {
	Name: "timers on the real clock cannot be advanced",
	HTML: `<p>Hello`,
	Steps: `I see "Hello"
		~ I advance the clock by 1 minute => before opening it`,
}, {
	Name: "stubs and the connection",
	HTML: `<p id=log></p><script>const get = (url, init) => fetch(url, init).then(async (r) => r.status + ' ' + await r.text(), () => 'lost').then((t) => log.textContent = t)</script>
		<button onclick="get('/status/200')">Get</button><button onclick="get('/status/200', {method: 'POST'})">Post</button>`,
	Tags: "@check:no_network_failures",
	Steps: `I stub GET requests to "/status/*" with status 503 and the body "busy"
		I click "Get"
		I see "503 busy"
		I send a GET request to "/status/200"
		the response status is 200
		I click "Post"
		I see "200"
		I fail requests to "/status/200"
		I click "Get"
		I see "lost"
		I restore requests to "/status/200"
		I click "Get"
		I see "503 busy"
		~ I restore requests to "/other" => no step has stubbed
		I restore all requests
		I go offline
		I click "Get"
		I see "lost"
		~ I send a GET request to "/status/200" => offline
		I go online
		I click "Get"
		I see "200"`,
}, {
	Name: "an error after a stub has ended is a fault",
	HTML: `<button onclick="fetch('/status/500')">Get</button>`,
	Steps: `I stub requests to "/status/500" with status 500
		I go offline
		I go online
		I restore all requests
		I click "Get"
		I see "Get"`,
	Want: "failed", Says: []string{"GET /status/500 returned 500"},
}, {
	Name: "requests and bodies",
	HTML: `<button onclick="fetch('/status/201', {method: 'POST', body: JSON.stringify({name: 'Ann', tags: ['a', 'b'], price: 4.5})}).then((r) => r.text())">Save</button>
		<button onclick="fetch('/status/200', {method: 'PUT', body: new URLSearchParams({q: 'green tea'})})">Form</button>
		<button onclick="setTimeout(() => fetch('/status/204'), 300)">Later</button>`,
	Steps: `I click "Save"
		a POST request to "/status/*" was sent with '{"tags": ["b"], "name": "Ann"}'
		a request to "/status/*" returned 201 with '{"status": 201}'
		no GET request to "/status/*" was sent
		no request to "/status/*" returned 500
		the request to "/status/*" contains "Ann"
		the field "price" of the request to "/status/*" is "4.50"
		the field "tags[-1]" of the request to "/status/*" is "b"
		the field "password" of the request to "/status/*" does not exist
		the response to "/status/*" does not contain "error"
		the field "status" of the response to "/status/*" is "201"
		I remember the field "status" of the response to "/status/*" as "status"
		the response to "/status/*" contains '{"status": ${status}}'
		~ a POST request to "/status/*" was sent with '{"name": "Bob"}' => name is "Ann", not "Bob"
		~ no request to "/status/*" was sent => returned 201
		~ the request to "/status/*" contains '{"nam": "Ann"}' => [name, price, tags]
		~ the request to "/other" does not contain "x" => a request to "/other"
		~ the field "nam" of the request to "/status/*" is not "Bob" => has no "nam"
		~ the response to "/status/*" contains "20" => 201
		~ the field "status" of the response to "/status/*" is "200" => "201"
		~ I remember the field "id" of the response to "/status/*" as "x" => has no "id"
		~ the response status is 201 => was not "I send
		I click "Form"
		the request to "/status/200" contains '{"q": "green tea"}'
		I click "Later"
		~ no request to "/status/204" was sent => /status/204
		I send a POST request to "/status/500" with the body '{"a": 1}'
		the response status is 500
		the response field "status" is "500"
		the field "a" of the request to "/status/500" is "1"
		~ the response status is not 500 => returned 500
		~ I send a GET request to "/hang" => no answer`,
}, {
	Name: "an error in answer to a sent request is a fault",
	Steps: `I send a GET request to "/status/500"
		the response contains "500"`,
	Want: "failed", Says: []string{"GET /status/500 returned 500"},
}, {
	Name: "frames and shadow roots",
	HTML: `<iframe title=Inner src=/inner width=600 height=400></iframe>`,
	More: map[string]string{"/inner": `<div id=host></div><script>host.attachShadow({mode: 'open'}).innerHTML =
		'<input aria-label=Name><input type=file aria-label=File><ul><li>Tea</ul><table><tr><th>A<tr><td>1</table>' +
		'<p draggable=true>Card</p><p ondragover="event.preventDefault()" ondrop="this.append(\' full\')">Bin</p><button onclick="alert(1); fetch(\'/status/200\')">Go</button>'</script>`},
	Steps: `I fill in the form:
		| Name | Ann      |
		| File | note.txt |
		the "Name" field in the frame "Inner" has the value "Ann"
		the "File" field has the value "C:\fakepath\note.txt"
		the list has the items:
		| Tea |
		the table in the frame "Inner" has the rows:
		| A |
		| 1 |
		the page has the structure:
		"""
		- textbox "Name": Ann
		- listitem: Tea
		"""
		I drag "Card" to "Bin"
		I see "Bin full"
		I click "Go"
		a browser dialog said "1"
		a request to "/status/200" was sent`,
}, {
	Name:  "faults in a frame fail the flow",
	HTML:  `<iframe src=/inner></iframe>`,
	More:  map[string]string{"/inner": `<button onclick="fetch('/status/502'); throw new Error('in the frame')">Go</button>`},
	Steps: "I click \"Go\"\nI see \"Go\"",
	Want:  "failed", Says: []string{"in the frame", "returned 502"},
}, {
	Name:  "faults in a pop-up fail the flow",
	HTML:  `<button onclick="window.open('/popup')">Go</button>`,
	More:  map[string]string{"/popup": `<script>fetch('/status/502'); throw new Error('in the pop-up')</script>`},
	Steps: "I click \"Go\"\nI see \"Go\"",
	Want:  "failed", Says: []string{"in the pop-up", "returned 502"},
}}

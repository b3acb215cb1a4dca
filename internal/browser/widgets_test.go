package browser_test

import (
	"testing"

	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
)

// dropDown has a field open its list on a click, and close it on Escape or, unless choose returns true, on a choice.
const dropDown = `<style>.list{position:absolute;background:#fff;margin:0}.box{border:1px solid;display:flex;width:300px}.box input{border:0;background:none}.box b{background:#ddd}</style>
<script>function dropDown(field, list, choose) {
	const show = (open) => { list.hidden = !open; field.ariaExpanded = open };
	show(false);
	field.addEventListener('click', () => show(true));
	addEventListener('keydown', (event) => event.key === 'Escape' && show(false));
	list.onclick = (event) => show(!!choose(event.target));
}</script>`

// virtual draws only the rows of 60 that a box shows.
const virtual = `<script>function virtual(box, body, row) {
	box.style = 'height:200px;overflow:auto';
	(box.onscroll = () => {
		const first = Math.floor(box.scrollTop / 20), rows = Array.from({length: Math.min(12, 60 - first)}, (_, i) => row(first + i + 1));
		body.style = 'box-sizing:border-box;margin:0;line-height:20px;height:1200px;padding-top:' + first * 20 + 'px';
		body.innerHTML = rows.join('');
	})();
}</script>`

func TestChoosingInWidgets(t *testing.T) {
	flowtest.Cases(t, config.Config{}, []flowtest.Case{{
		Name: "lists that a script opens",
		HTML: dropDown + `<div class=box><span id=fruit style="pointer-events:none">Pick one</span><input id=a role=combobox aria-label=Fruit aria-controls=standin readonly></div>
			<div class=list id=as><div role=listbox id=standin style="width:0;height:0;overflow:hidden"><div role=option aria-label=Apple>1</div></div><div><div>Apple</div><div>Banana</div></div></div>
			<p><span id=age>Age</span> <button id=b aria-haspopup=listbox aria-labelledby="age b"><span id=years>Ten</span>▼</button></p>
			<div class=list id=bs role=listbox><div role=option>Ten</div><div role=option>Twenty</div></div>
			<p><input id=c role=combobox aria-label=Town aria-haspopup=grid aria-controls=cs></p>
			<table class=list id=cs role=grid><tr><td>Paris<td>France<tr><td>Rome<td>Italy</table>
			<div class=box><input id=d role=combobox aria-label=Days aria-controls=ds></div>
			<div class=list id=ds role=listbox aria-multiselectable=true><div role=option>Mon</div><div role=option>Tue</div><div role=option>Wed</div></div>
			<p><button id=e>Sort</button></p><ul class=list id=es><li>Newest<li>Oldest</ul><div role=combobox aria-label=Place>Paris, Texas</div>
			<script>dropDown(a, as, (o) => { fruit.textContent = o.textContent; fruit.style = '' }); dropDown(b, bs, (o) => { years.textContent = o.textContent });
			dropDown(c, cs, (o) => { c.value = o.textContent }); dropDown(e, es, (o) => { e.textContent = o.textContent });
			dropDown(d, ds, (o) => { if (o.tag) o.tag.remove(); else d.before(o.tag = Object.assign(document.createElement('b'), {textContent: o.textContent})); return true })</script>`,
		Steps: `"Fruit" is empty
			I select "Banana" from "Fruit"
			I select "Twenty" from the "Age" field
			I select "Rome" from "Town"
			I select "Mon" from "Days"
			I select "Wed" from "Days"
			I select "Mon" from "Days"
			I select "Oldest" from "Sort"
			"Fruit" has the value "Banana"
			the "Age" field has the value "Twenty"
			"Town" has the value "Rome"
			"Days" has the value "Mon, Wed"
			"Wed" is selected in "Days"
			"Days" is collapsed
			I see the "Oldest" button
			! "Fruit" does not have the value "Banana"
			! the "Age" field does not have the value "Twenty"
			! "Tue" is selected in "Days"
			! "Paris" is not selected in "Place"
			! I see the "Tue" option`,
		Says: []string{"may be one choice or several"},
	}, {
		Name: "what a combobox shows, and what it submits",
		HTML: dropDown + `<div class=box><input id=a role=combobox aria-label=Fruit aria-controls=as readonly><span id=fruit style="color:#aaa">Pick one</span></div>
			<div class=list id=as role=listbox><div role=option>Apple</div></div>
			<p><input id=b role=combobox aria-label=Town aria-controls=bs value=Rome readonly></p><div class=list id=bs role=listbox><div role=option>Rome</div></div>
			<div><button aria-haspopup=listbox aria-label=Days>Mon and Tue</button><select multiple hidden><option selected>Mon<option selected>Tue<option>Wed</select></div>
			<style>u{position:relative} s{position:absolute;inset:0;background:#0002}</style><div role=combobox aria-label=Tags><u><s></s>Red</u> <u><s></s>Blue</u></div>
			<div role=combobox aria-label=Cup><template shadowrootmode=open><p style="pointer-events:none">Cup</p><slot></slot></template>Tall</div>
			<div><div role=combobox aria-label=Pets>Cat and Dog</div></div>
			<label for=size>Size</label><div id=c role=combobox><select id=size tabindex=-1 style="position:absolute;opacity:0;pointer-events:none"><option>S<option>L</select>
			<div role=listbox><div role=option aria-selected=true id=chosen>S</div></div><div class=list id=cs role=listbox><div role=option>S</div><div role=option>L</div></div></div>
			<script>dropDown(a, as, (o) => { fruit.textContent = o.textContent; fruit.style = '' }); dropDown(b, bs, () => { b.value = b.value ? '' : 'Rome' });
			dropDown(c, cs, (o) => { event.stopPropagation(); chosen.textContent = o.textContent })</script>`,
		Steps: `"Fruit" is empty
			I select "Apple" from "Fruit"
			I select "Rome" from "Town"
			I select "L" from "Size"
			"Fruit" has the value "Apple"
			"Town" has the value "Rome"
			"Tue" is selected in "Days"
			"Days" has the value "Mon and Tue"
			"Size" has the value "L"
			"Tags" has the value "Red, Blue"
			"Cup" has the value "Tall"
			I do not see "S"
			I do not see the "S" option
			! "Mon" is not selected in "Days"
			! "Cat" is not selected in "Pets"`,
	}, {
		Name: "prompts that only their colour and words mark",
		HTML: `<div style="border:1px solid;width:200px"><span style="position:absolute;opacity:0"><input role=combobox aria-label=Fruit readonly style="color:#606266"></span><span style="color:#a8abb2">Any</span></div>
			<p><label for=a>Town</label> <button id=a role=combobox style="color:#707070;background:#fff">Pick one</button>
			<p><label for=b>Cup</label> <button id=b role=combobox style="color:#707070;background:#fff">Tall</button>
			<p><label for=c>Tool</label> <button id=c role=combobox>Pick axe</button>`,
		Steps: `"Fruit" is empty
			"Town" is empty
			"Cup" has the value "Tall"
			"Tool" has the value "Pick axe"
			! "Fruit" is not empty
			! "Town" is not empty`,
	}, {
		Name: "prompts that only their words mark",
		HTML: `<select aria-label=Size><option>Choose…<option>S</select><select aria-label=Country><option value=0>Select country<option>Peru</select>
			<select aria-label=Day><option value=-1>---<option>Mon</select><select aria-label=Delivery><option>Pick up in store<option>Post</select>
			<select aria-label=Plan><option>Select Plus<option>Basic</select><button role=combobox aria-label=Fruit>Select a fruit</button>`,
		Steps: `"Size" is empty
			"Day" is empty
			"Country" has the value "0"
			"Fruit" has the value "Select a fruit"
			"Delivery" is not empty
			"Plan" is not empty
			I select "S" from "Size"
			"Size" is not empty
			! "Country" is not empty
			! "Fruit" is not empty`,
	}, {
		Name: "lists that go by the name of their combobox",
		HTML: dropDown + `<label for=days>Days</label><div id=a role=combobox class=box style="height:30px">
			<select id=days multiple tabindex=-1 style="position:absolute;opacity:0;pointer-events:none"><option>Mon<option>Tue</select><div role=listbox id=tags></div>
			<div class=list id=as role=listbox aria-multiselectable=true style="top:60px"><div role=option>Mon</div><div role=option>Tue</div></div></div>
			<p><label id=town>Town</label><input role=combobox aria-labelledby=town aria-controls=towns aria-expanded=true value=Rome>
			<button id=arrow tabindex=-1 aria-haspopup=listbox aria-label=More aria-labelledby="arrow town">▼</button></p>
			<div role=listbox id=towns aria-labelledby=town><div role=option>Paris</div></div>
			<script>dropDown(a, as, (o) => { event.stopPropagation(); tags.innerHTML += '<b role=option aria-selected=true>' + o.textContent + '</b>' })</script>`,
		Steps: `I select "Mon" from "Days"
			"Days" has the value "Mon"
			the "Town" field has the value "Rome"
			I see the "Town" listbox
			! I see the "Tue" option
			! the "Town" field does not have the value "Rome"`,
	}, {
		Name: "a switch that is drawn beside its checkbox",
		HTML: `<label for=dark onclick="return false">Dark</label><div><input id=dark type=checkbox role=switch style="position:absolute;width:0;height:0">
			<div style="cursor:pointer;width:40px;height:20px" onclick="dark.checked = !dark.checked"></div></div>`,
		Steps: `I check "Dark"
			"Dark" is checked
			! "Dark" is unchecked`,
	}, {
		Name: "an option that does nothing",
		HTML: `<div role=listbox aria-label=Size><div role=option>S</div></div>`, Steps: `! I select "S" from "Size" within 1s`, Says: []string{"still unselected"},
	}, {
		Name: "radio buttons that only a label groups",
		HTML: `<label>Size</label><label><input type=radio name=a>Small</label><label><input type=radio name=a>Large</label>
			<p>Cup</p><label><input type=radio name=Cup>Small</label><label><input type=radio name=Cup>Tall</label>`,
		Steps: `I select "Large" from the "Size" field
			I select "Small" from the "Cup" field
			"Small" is selected in "Cup"
			"Size" has the value "Large"
			! "Small" is selected in "Size"
			! "Tall" is not selected in "Size"`,
		Says: []string{"Small | Large"},
	}})
}

func TestWidgetsThatTakeKeys(t *testing.T) {
	flowtest.Cases(t, config.Config{}, []flowtest.Case{{
		Name: "names, editors and focus",
		HTML: `<button onclick="this.after('Opened')">New Tab <span>⌘+T</span></button><button>New Tab Group (Ctrl+Shift+T)</button><button>Quit <kbd>Q</kbd></button>
			<button><i style="font-family:'Some Icons'">delete</i> Remove</button><button><i>Never</i> send</button>
			<div contenteditable aria-label=Code><div>one</div><div><br></div><div>three</div></div>
			<span onclick="this.after('Filed')"><template shadowrootmode=open><button><slot></slot></button></template>File</span>
			<label for=dark>Dark</label><div style="cursor:pointer;width:40px;height:20px" onclick="dark.checked = !dark.checked"><input id=dark type=checkbox style="position:absolute;width:0;height:0"></div>
			<ul role=listbox aria-label=Size tabindex=0 aria-activedescendant=s onkeydown="this.setAttribute('aria-activedescendant', 'l')"><li role=option id=s>S<li role=option id=l>L</ul>
			<div role=group aria-label=Time><span role=spinbutton contenteditable onclick="getSelection().selectAllChildren(this)">hh</span>:<span role=spinbutton contenteditable onclick="getSelection().selectAllChildren(this)">mm</span></div>`,
		Steps: `I click the "New Tab" button
			I click the "File" button
			I see "Filed"
			I check "Dark"
			I type "!" into "Code"
			I fill the "Time" field with "14:30"
			I press "ArrowDown" in "Size"
			I see "Opened"
			I see 1 of the "New Tab" button
			I see the "New Tab Group" button
			I see the "Quit" button
			the "Time" field has the value "14:30"
			the "L" option is focused
			"Code" has the value:
			"""
			one

			three!
			"""
			! the "S" option is focused
			! I do not see the "Remove" button
			! I see the "send" button`,
	}, {
		Name: "sliders",
		HTML: `<input type=range aria-label=Native step=5><div role=slider tabindex=0 aria-label=Price aria-valuenow=0 data-step=2>o</div>
			<div role=slider tabindex=0 aria-label=Heat aria-valuenow=2 aria-valuetext=Hot data-step=1 data-words="Cold Warm Hot">o</div>
			<script>onkeydown = ({key, target: el}) => {
				const words = el.dataset.words?.split(' '), by = {ArrowRight: 1, ArrowLeft: -1, PageUp: 10, PageDown: -10, Home: -999}[key] ?? 0;
				el.ariaValueNow = Math.max(0, Math.min(words ? 2 : 200, +el.ariaValueNow + by * el.dataset.step));
				if (words) el.ariaValueText = words[el.ariaValueNow];
			}</script>`,
		Steps: `I set "Native" to "85"
			I fill "Price" with "134"
			I set the "Heat" slider to "Warm"
			"Native" has the value "85"
			"Price" has the value "134"
			"Heat" has the value "1"
			! I set "Price" to "131" within 5s`,
		Says: []string{`does not stop at "131"`},
	}, {
		Name: "controls that leave their input to a part or a host",
		HTML: `<div role=slider aria-label=Price aria-valuenow=0><div tabindex=0 onkeydown="parentNode.ariaValueNow++">o</div></div>
			<div style="cursor:pointer" onclick="said.append('Went')"><template shadowrootmode=open><button style="pointer-events:none">Go</button></template></div>
			<div><template shadowrootmode=open><button style="pointer-events:none">Busy</button></template></div><p id=said></p>`,
		Steps: `I set "Price" to "3"
			I click the "Go" button
			I see "Went"
			! I click the "Busy" button`,
		Says: []string{"takes no pointer events"},
	}, {
		Name: "a list that ignores the pointer while its items slide",
		HTML: `<ul aria-label=Tasks id=list style="user-select:none;line-height:40px"><li>A<li>B<li>C<li>D</ul><script>let held;
			onpointerdown = (event) => held = event.target; onpointerup = () => held = null;
			onpointermove = ({target}) => {
				if (!held || target === held || target.parentNode !== list || document.getAnimations().length) return;
				target.after(held); target.animate({opacity: [.5, 1]}, 300);
			}</script>`,
		Steps: `I drag "A" to "D"
			the "Tasks" list has the items:
			| B |
			| C |
			| D |
			| A |`,
	}})
}

func TestTablesThatAreSplitOrVirtual(t *testing.T) {
	flowtest.Cases(t, config.Config{}, []flowtest.Case{{
		Name: "a header apart from its body",
		HTML: `<div><table><thead><tr><th>Name<th>Age</table></div><div style="overflow:auto"><table><tr><td>Ann<td>30<tr><td>Bob<td>40</table></div>`,
		Steps: `I see 1 of the table
			I see the "Age" columnheader in the table
			the table has the rows:
			| Name | Age |
			| Ann  | 30  |
			| Bob  | 40  |
			! the table does not contain the rows:
			| Name |
			| Ann  |`,
	}, {
		Name: "rows that a script places, with a pinned column",
		HTML: `<style>[role=row]{position:absolute}</style><div role=grid style="position:relative;height:90px">
			<div><div role=row aria-rowindex=3 style="top:60px"><i role=gridcell>Bob</i></div><div role=row aria-rowindex=2 style="top:30px"><i role=gridcell>Ann</i></div></div>
			<div style="margin-left:60px"><div role=row aria-rowindex=3 style="top:60px"><i role=gridcell>40</i></div><div role=row aria-rowindex=2 style="top:30px"><i role=gridcell>30</i></div></div>
			<div role=row><b role=columnheader>Name</b> <b role=columnheader>Age</b></div></div>`,
		Steps: `the grid has the rows:
			| Name | Age |
			| Ann  | 30  |
			| Bob  | 40  |
			! the grid has the rows:
			| Name |
			| Bob  |
			| Ann  |`,
	}, {
		Name: "rows that are cut off",
		HTML: `<style>tr,li{height:30px}</style><div style="height:62px;overflow:hidden"><table><tr><th>Name<tr><td>Ann<tr><td>Bob</table></div>
			<ul aria-label=Cut style="height:30px;overflow:hidden"><li>Tea<li>Milk</ul><ul aria-label=Long style="height:30px;overflow:auto"><li>Tea<li>Milk</ul>`,
		Steps: `the table has the rows:
			| Name |
			| Ann  |
			the "Long" list has the items:
			| Tea  |
			| Milk |
			! the table contains the rows:
			| Name |
			| Bob  |
			! the "Cut" list contains the items:
			| Milk |`,
	}, {
		Name: "rows whose places shift on scrolling",
		HTML: `<div id=box style="height:200px;overflow:auto;overflow-anchor:none"><ul aria-label=Log id=lines></ul></div><script>(box.onscroll = () => {
				const shift = box.scrollTop ? 2 : 0, first = Math.floor(box.scrollTop / 20);
				lines.style = 'box-sizing:border-box;margin:0;line-height:20px;height:' + (40 - shift) * 20 + 'px;padding-top:' + first * 20 + 'px';
				lines.innerHTML = Array.from({length: Math.min(12, 40 - shift - first)}, (_, i) => '<li>Line ' + (first + shift + i + 1)).join('');
			})()</script>`,
		Steps: `the "Log" list contains the items:
			| Line 13 |
			| Line 40 |
			! the "Log" list does not contain the items:
			| Line 14 |`,
		Says: []string{"no item | Line 14 |"},
	}, {
		Name: "rows that are drawn ahead only while the list scrolls",
		HTML: `<div id=box style="height:200px;overflow:auto;overflow-anchor:none"><ul id=lines></ul></div><script>let resting;
			function draw(count) {
				const first = Math.floor(box.scrollTop / 20);
				lines.style = 'box-sizing:border-box;margin:0;line-height:20px;height:1200px;padding-top:' + first * 20 + 'px';
				lines.innerHTML = Array.from({length: Math.min(count, 60 - first)}, (_, i) => '<li>Line ' + (first + i + 1)).join('');
			}
			box.onscroll = () => { draw(30); clearTimeout(resting); resting = setTimeout(draw, 20, 11) };
			draw(11)</script>`,
		Steps: `I scroll to "Line 37"
			I see "Line 37"
			! I see "Line 1"`,
	}, {
		Name: "rows that are not drawn",
		HTML: virtual + `<div role=grid aria-label=People><div role=row><b role=columnheader>Name</b></div><div id=a><div id=rows></div></div></div>
			<div id=b><ul aria-label=Log id=lines></ul></div>
			<div role=grid aria-label=Stuck aria-rowcount=50><div role=row><b role=columnheader>Name</b></div><div role=row><i role=gridcell>Ann</i></div></div>
			<script>virtual(a, rows, (n) => '<div role=row><span role=gridcell>Person ' + n + '</span></div>'); virtual(b, lines, (n) => '<li>Line ' + n)</script>`,
		Steps: `the "People" grid contains the rows:
			| Name      |
			| Person 60 |
			| Person 31 |
			the "People" grid does not contain the rows:
			| Name      |
			| Person 61 |
			I see "Person 1"
			I scroll to "Line 45"
			I see "Line 45"
			! the "People" grid contains the rows:
			| Name      |
			| Person 12 |
			| Person 12 |
			! the "People" grid does not contain the rows:
			| Name      |
			| Person 50 |
			! the "Log" list does not contain the items:
			| Line 2 |
			! the "Stuck" grid does not contain the rows:
			| Name |
			| Bob  |`,
		Says: []string{"no row | Person 50 |", "no item | Line 2 |", "cannot be judged"},
	}})
}

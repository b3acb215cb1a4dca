package browser_test

import (
	"testing"

	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
)

func TestMarkupOfComponentLibraries(t *testing.T) {
	flowtest.Cases(t, config.Config{}, []flowtest.Case{{
		Name: "a wrapper with no box of its own",
		HTML: echo + `<button id=a>Save</button><div role=dialog aria-modal=true aria-label=Edit><div style="position:fixed;inset:0"><button id=b>Save</button></div></div>
			<div id=toasts><p style="position:fixed;bottom:0">Sent</p></div><div role=alert><p hidden>Old</p></div>`,
		Steps: `I click "Save"
			I see "clicked b"
			I see the "Save" button in the "Edit" dialog
			I see "Sent" in the element "#toasts"
			I do not see the alert
			! I do not see the dialog`,
	}, {
		Name: "an empty list can be looked in, unless it is hidden",
		HTML: `<ul aria-label=Cart></ul><ul aria-label=Saved hidden></ul><div id=app></div>`,
		Steps: `I see 0 of the listitem in the "Cart" list
			! I do not see "Tea" in the "Saved" list
			! I do not see "Tea" in the element "#app"`,
	}, {
		Name: "what wraps or labels a disabled control is not enabled",
		HTML: `<div data-testid=save><button disabled>Save</button></div><x-b id=b></x-b><label>Email</label><p>or</p><input disabled><input>
			<div data-testid=pair><button disabled>A</button><button>B</button></div><div data-testid=card>Open <button disabled>C</button></div>
			<script>b.attachShadow({mode:'open'}).innerHTML = '<button disabled>Pay</button>'</script>`,
		Steps: `the element with test id "save" is disabled
			the element with test id "pair" is enabled
			the element with test id "card" is enabled
			! the element "x-b" is enabled
			! "Email" is enabled
			! "Email" is not focused`,
		Says: []string{"belongs to no field"},
	}, {
		Name: "a label that only stands by its field",
		HTML: `<div><label>Name</label><span><input></span></div><div><label for=day>Day</label><input id=day type=hidden><input value="9 March"></div>
			<div><input type=checkbox checked><label>Gift</label></div><table><tr><th>Name</table>
			<div><label>City</label><input value=Oslo><label>Size</label><br><select><option>S<option>L</select></div>
			<div><input type=checkbox checked><label>Red</label><input type=checkbox><label>Blue</label></div>
			<div><label>Note</label><input aria-label=Search></div><div><label>Range</label><input><input></div>`,
		Steps: `I fill "Name" with "Ann"
			I select "L" from the "Size" combobox
			the 1st textbox has the value "Ann"
			"Day" has the value "9 March"
			the "City" field has the value "Oslo"
			"Size" has the value "L"
			"Gift" is checked
			I do not see the "Note" field
			! I do not see the "City" field
			! "Red" is not checked
			! "Range" is empty`,
	}, {
		Name: "what only a style sheet disables",
		HTML: `<style>.off{pointer-events:none;opacity:.5}</style><a href=/ class=off>Next</a><div class=off>Order</div>
			<div role=checkbox style="cursor:not-allowed">Locked</div><input aria-label=Code readonly style="cursor:not-allowed">
			<button style="opacity:.5">Pale</button><button aria-pressed=true>Bold</button><span aria-label="March 15" onclick="this.append('!')">15</span>`,
		Steps: `I click "March 15"
			I see "15!"
			"Order" is disabled
			"Locked" is disabled
			"Code" is enabled
			"Pale" is enabled
			"Bold" is selected
			! "Order" is enabled
			! "Next" is enabled
			! "Next" is disabled`,
		Says: []string{"drawn as disabled"},
	}, {
		Name: "words across boxes, and signs before a currency",
		HTML: `<style>i{display:inline-block}</style><h1><i>H</i><i>e</i><i>y</i></h1><p>The 1<sup>st</sup> of two <a href=#>cat</a>s</p>
			<p><a href=#>4</a><a href=#>8</a></p><p>Balance: -$7.00</p><p>$10-$20</p><p>Price 5<sup>99</sup></p>`,
		Steps: `I see "Hey"
			I see "the 1st of two cats"
			I see "cat"
			I see "-$7.00"
			I see "$20"
			! I see "48"
			! I see "599"
			! I see "$7.00"
			! I see "7.00"`,
	}, {
		Name: "what can be chosen is not absent",
		HTML: `<label>Role <select><option>Guest<option>Admin<option hidden>Owner</select></label><label><input type=checkbox hidden>News</label>
			<label hidden><input type=checkbox>Offers</label>`,
		Steps: `I see 2 of the option in the "Role" field
			I do not see the "Owner" option
			I do not see the option
			I do not see the "Offers" checkbox
			! I do not see the "Admin" option
			! I do not see the "News" checkbox`,
	}, {
		Name: "a half-checked box is neither checked nor unchecked",
		HTML: `<label><input type=checkbox id=a>All</label><div role=checkbox aria-checked=mixed>Some</div>
			<label><input type=checkbox id=b>Rows</label><script>a.indeterminate = b.indeterminate = true</script>`,
		Steps: `I uncheck "Rows"
			"Rows" is unchecked
			! "All" is unchecked
			! "Some" is unchecked
			! "Some" is checked`,
		Says: []string{"partly checked"},
	}})
}

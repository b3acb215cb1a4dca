package steps_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/steps"
)

var saveButton = flows.Role("button", "Save")

// constructorRows has each constructor beside the phrase that means the same.
var constructorRows = []struct {
	phrase string
	step   flows.Step
}{
	{`I open "/a"`, steps.Goto("/a")},
	{`I submit the "Save" button`, steps.Submit(saveButton)},
	{`I wait for the page to settle`, steps.WaitForPage()},
	{`I see at least 2 of the "Save" button`, steps.ExpectAtLeast(saveButton, 2)},
	{`I see at most 1 of the "Save" button`, steps.ExpectAtMost(saveButton, 1)},
	{`I see these texts:`, steps.ExpectTexts("a", "b")},
	{`I see text matching "a+"`, steps.ExpectPagePattern("a+")},
	{`I see "a" before "b"`, steps.ExpectOrder("a", "b")},
	{`I see "a" before "b" in the "Save" button`, steps.ExpectOrderIn(saveButton, "a", "b")},
	{`the "Save" button is empty`, steps.ExpectEmpty(saveButton)},
	{`"a" is selected in the "Save" button`, steps.ExpectOption(saveButton, "a")},
	{`the URL path is "/a"`, steps.ExpectPath("/a")},
	{`the page status is 404`, steps.ExpectPageStatus(404)},
	{`I reload the page`, steps.Reload()},
	{`I go back`, steps.GoBack()},
	{`I go forward`, steps.GoForward()},
	{`I set the viewport to 360x800`, steps.SetViewport(360, 800)},
	{`I click the "Save" button`, steps.Click(saveButton)},
	{`I click the "Save" button while holding "Shift"`, steps.ClickHolding(saveButton, "Shift")},
	{`I double-click the "Save" button`, steps.DoubleClick(saveButton)},
	{`I right-click the "Save" button`, steps.RightClick(saveButton)},
	{`I hover over the "Save" button`, steps.Hover(saveButton)},
	{`I drag the "Save" button to the list`, steps.Drag(saveButton, flows.Role("list", ""))},
	{`I scroll to the "Save" button`, steps.ScrollIntoView(saveButton)},
	{`I scroll to the top of the page`, steps.ScrollToTop()},
	{`I scroll to the bottom of the page`, steps.ScrollToBottom()},
	{`I fill the "Save" button with "a"`, steps.Fill(saveButton, "a")},
	{`I clear the "Save" button`, steps.Clear(saveButton)},
	{`I type "a" into the "Save" button`, steps.Type(saveButton, "a")},
	{`I press "enter"`, steps.Press("Enter")},
	{`I press "a" in the "Save" button`, steps.PressIn(saveButton, "a")},
	{`I check the "Save" button`, steps.Check(saveButton)},
	{`I uncheck the "Save" button`, steps.Uncheck(saveButton)},
	{`I select "a" from the "Save" button`, steps.SelectOption(saveButton, "a")},
	{`I fill in the form:`, steps.FillForm([]string{"a", "b"})},
	{`I fill in the fields of the "Save" button:`, steps.FillFormIn(saveButton, []string{"a", "b"})},
	{`I upload "a" to the "Save" button`, steps.UploadFile(saveButton, "a")},
	{`I wait for the "Save" button`, steps.WaitFor(saveButton)},
	{`I wait for the "Save" button to disappear`, steps.WaitForGone(saveButton)},
	{`I wait 2s`, steps.Sleep(2 * time.Second)},
	{`I see the "Save" button`, steps.ExpectVisible(saveButton)},
	{`I do not see the "Save" button`, steps.ExpectHidden(saveButton)},
	{`I never see the "Save" button`, steps.ExpectNever(saveButton)},
	{`I see 2 of the "Save" button`, steps.ExpectCount(saveButton, 2)},
	{`the "Save" button contains "a"`, steps.ExpectText(saveButton, "a")},
	{`the "Save" button has the text "a"`, steps.ExpectExactText(saveButton, "a")},
	{`the "Save" button matches "a"`, steps.ExpectTextPattern(saveButton, "a")},
	{`the "Save" button has the value "a"`, steps.ExpectValue(saveButton, "a")},
	{`the "Save" button has the attribute "a" with the value "b"`, steps.ExpectAttribute(saveButton, "a", "b")},
	{`the "Save" button does not have the attribute "a"`, steps.ExpectHasAttribute(saveButton, "a").Negated()},
	{`the "Save" button has the rows:`, steps.ExpectTable(saveButton, []string{"a"}, []string{"b"})},
	{`the "Save" button contains the rows:`, steps.ExpectTableContains(saveButton, []string{"a"}, []string{"b"})},
	{`the "Save" button has the items:`, steps.ExpectList(saveButton, "a", "b")},
	{`the "Save" button contains the items:`, steps.ExpectListContains(saveButton, "a")},
	{`the page has the structure:`, steps.ExpectStructure("- list")},
	{`the "Save" button has the structure:`, steps.ExpectStructureOf(saveButton, "- list")},
	{`the "Save" button is checked`, steps.ExpectChecked(saveButton)},
	{`the "Save" button is focused`, steps.ExpectFocused(saveButton)},
	{`the "Save" button is enabled`, steps.ExpectEnabled(saveButton)},
	{`the "Save" button is enabled`, steps.ExpectDisabled(saveButton).Negated()},
	{`the "Save" button is selected`, steps.ExpectSelected(saveButton)},
	{`the "Save" button is collapsed`, steps.ExpectExpanded(saveButton).Negated()},
	{`the URL contains "a"`, steps.ExpectURL("a")},
	{`the URL is "a"`, steps.ExpectExactURL("a")},
	{`the title contains "a"`, steps.ExpectTitle("a")},
	{`the title is "a"`, steps.ExpectExactTitle("a")},
	{`the page passes "no_http_5xx"`, steps.ExpectChecks("no_http_5xx")},
	{`a POST request to "/a" returned 200`, steps.ExpectRequest("post", "/a", 200)},
	{`no request to "/a" was sent with "b"`, steps.ExpectRequestWith("", "/a", "b").Negated()},
	{`no PUT request to "/a" was sent`, steps.ExpectNoRequest("PUT", "/a")},
	{`the response status is 200`, steps.ExpectStatus(200)},
	{`the response contains "a"`, steps.ExpectResponseBody("", "a")},
	{`the field "b" of the response to "/a" is "c"`, steps.ExpectResponseField("/a", "b", "c")},
	{`the request to "/a" contains "b"`, steps.ExpectRequestBody("/a", "b")},
	{`the field "b" of the request to "/a" is "c"`, steps.ExpectRequestField("/a", "b", "c")},
	{`I stub GET requests to "/a" with status 500 and the body "b"`, steps.StubRoute("GET", "/a", 500, "b")},
	{`I fail requests to "/a"`, steps.FailRoute("", "/a")},
	{`I restore all requests`, steps.RestoreRoute("")},
	{`I grant the permission "camera"`, steps.GrantPermission("camera")},
	{`I set the location to -33.86, 0`, steps.SetLocation(-33.86, 0)},
	{`I set the clipboard to "a"`, steps.SetClipboard("a")},
	{`the clipboard contains "a"`, steps.ExpectClipboard("a")},
	{`I remember the clipboard as "a"`, steps.RememberClipboard("a")},
	{`I use a passkey authenticator`, steps.UsePasskeys()},
	{`the authenticator has 0 passkeys`, steps.ExpectPasskeys(0)},
	{`"a@b" receives an email containing "c"`, steps.ExpectEmail("a@b", "c")},
	{`"a@b" receives no email`, steps.ExpectEmail("a@b", "").Negated()},
	{`I open the email to "a@b"`, steps.OpenEmail("a@b")},
	{`I follow the link "c" in the email to "a@b"`, steps.FollowEmailLink("a@b", "c")},
	{`I remember the code in the email to "a@b" as "c"`, steps.RememberEmailCode("a@b", "c")},
	{`I go offline`, steps.GoOffline()},
	{`I go online`, steps.GoOnline()},
	{`I send a PUT request to "/a" with the body "b"`, steps.SendRequest("PUT", "/a", "b")},
	{`the file "a" was downloaded`, steps.ExpectDownload("a")},
	{`the file "a" was downloaded containing "b"`, steps.ExpectDownloadContaining("a", "b")},
	{`no file was downloaded`, steps.ExpectNoDownload()},
	{`I accept the next browser dialog`, steps.AcceptDialog()},
	{`I dismiss the next browser dialog`, steps.DismissDialog()},
	{`I answer the next browser dialog with "a"`, steps.AnswerDialog("a")},
	{`a browser dialog said "a"`, steps.ExpectDialog("a")},
	{`no browser dialog appeared`, steps.ExpectNoDialog()},
	{`I act as "Bob"`, steps.ActAs(" Bob")},
	{`I act as "Bob" from the setup "b"`, steps.ActAsFromSetup("Bob", "b")},
	{`I act as "Bob" from the profile "b"`, steps.ActAsFromProfile("Bob", "b")},
	{`I act as the first user`, steps.ActAsFirstUser()},
	{`I open "/a" in a new browser tab`, steps.OpenInNewTab("/a")},
	{`I switch to the new browser tab`, steps.SwitchToNewTab()},
	{`I switch to the newest browser tab`, steps.SwitchToTab(-1)},
	{`I switch to the browser tab titled "a"`, steps.SwitchToTabTitled("a")},
	{`I switch to the browser tab at "/a"`, steps.SwitchToTabAt("/a")},
	{`I close the browser tab`, steps.CloseTab()},
	{`2 browser tabs are open`, steps.ExpectTabCount(2)},
	{`the console has no errors`, steps.ExpectNoConsoleErrors()},
	{`the console contains "a"`, steps.ExpectConsoleContains("a")},
	{`I set the cookie "a" to "b"`, steps.SetCookie("a", "b")},
	{`I set the local storage item "a" to "b"`, steps.SetLocalStorage("a", "b")},
	{`I set the session storage item "a" to "b"`, steps.SetSessionStorage("a", "b")},
	{`I clear all cookies`, steps.ClearCookies()},
	{`I clear local storage`, steps.ClearLocalStorage()},
	{`I clear session storage`, steps.ClearSessionStorage()},
	{`the cookie "a" is "b"`, steps.ExpectCookie("a", "b")},
	{`the local storage item "a" is "b"`, steps.ExpectLocalStorage("a", "b")},
	{`the session storage item "a" is not "b"`, steps.ExpectSessionStorage("a", "b").Negated()},
	{`the cookie "a" exists`, steps.ExpectStored("cookie", "a")},
	{`I emulate the device "Pixel 7"`, steps.EmulateDevice("Pixel 7")},
	{`I set the locale to "de-de"`, steps.SetLocale("de-DE")},
	{`I set the time zone to "UTC"`, steps.SetTimezone("UTC")},
	{`I set the color scheme to "Dark"`, steps.SetColorScheme("dark")},
	{`I fix the clock at "2030-01-31T09:00:00Z"`, steps.FixClock(time.Date(2030, 1, 31, 9, 0, 0, 0, time.UTC))},
	{`I advance the clock by 2 hours`, steps.AdvanceClock(2 * time.Hour)},
	{`I remember the text of the "Save" button as "a"`, steps.RememberText(saveButton, "a")},
	{`I remember the value of the "Save" button as "a"`, steps.RememberValue(saveButton, "a")},
	{`I remember the attribute "b" of the "Save" button as "a"`, steps.RememberAttribute(saveButton, "b", "a")},
	{`I remember the URL as "a"`, steps.RememberURL("a")},
	{`I remember the response field "b" as "a"`, steps.RememberField("", "b", "a")},
	{`I remember "b" as "a"`, steps.Remember("b", "a")},
}

func TestConstructorsMeanTheirPhrases(t *testing.T) {
	t.Parallel()
	v := builtinVocabulary(t)
	for _, row := range constructorRows {
		written := flows.Step{Phrase: row.phrase}
		if strings.HasSuffix(row.phrase, ":") {
			written.Table, written.DocString = row.step.Table, row.step.Value
		}
		assert.Equal(t, bindBuiltin(t, v, written).Step, bindBuiltin(t, v, row.step).Step, row.phrase)
		assert.Equal(t, "constructors_test.go", row.step.Source.File, row.phrase)
	}
}

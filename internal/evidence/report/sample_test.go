package report

import (
	"time"

	"github.com/verifyflow/verifyflow/flows"
)

var started = time.Date(2026, 3, 14, 9, 26, 53, 0, time.UTC)

const panicStack = `panic: the stock list was never loaded

goroutine 7 [running]:
runtime/debug.Stack()
	/go/src/runtime/debug/stack.go:26 +0x5e
example.test/harness.recovering.func1.1()
	/src/harness/recover.go:12 +0x45
panic({0x6a1f20?, 0x7b3c10?})
	/go/src/runtime/panic.go:783 +0x132
example.test/shop.(*shop).addToCart(0xc0000, {0x1, 0x2})
	/src/shop/cart.go:41 +0x1d
net/http.HandlerFunc.ServeHTTP(0x0?, {0x7b8, 0xc00}, 0x0?)
	/go/src/net/http/server.go:2322 +0x29
created by net/http.(*Server).Serve in goroutine 1
	/go/src/net/http/server.go:3493 +0x485
`

func passing(name string) flows.FlowResult {
	return flows.FlowResult{
		Name: name, Suite: "features/account.feature", Feature: "Account", Source: "features/account.feature:3", Status: flows.Passed, DurationMS: 420,
		Steps: []flows.StepResult{
			{ID: "s1", Keyword: "Given", Text: `I open "/login"`, Source: "features/account.feature:4", Status: flows.Passed, DurationMS: 300},
			{ID: "s2", Keyword: "Then", Text: `I see "Your account"`, Source: "features/account.feature:5", Status: flows.Passed, StartMS: 300, DurationMS: 20},
		},
	}
}

func failing() flows.FlowResult {
	const message = `no button named "Chekout" within 5s; closest: the "Checkout" button`
	return flows.FlowResult{
		Name: "Pay by card", Suite: "features/cart.feature", Feature: "Cart", Source: "features/cart.feature:8", Tags: []string{"@smoke"},
		Status: flows.Failed, Message: message, Browser: "chromium", Viewport: "1280x720", Started: started, DurationMS: 5900,
		Rerun: `go test ./e2e -run 'TestFeatures/cart/Pay_by_card$'`,
		Steps: []flows.StepResult{
			{ID: "s1", Keyword: "Given", Text: `I open "/"`, Source: "features/cart.feature:9", Status: flows.Passed, DurationMS: 410},
			{ID: "s2", Keyword: "And", Text: `I see "Tea"`, Source: "features/cart.feature:10", Status: flows.Passed, StartMS: 410, DurationMS: 12},
			{ID: "s3", Keyword: "And", Text: `I click "Add to cart"`, Source: "features/cart.feature:11", Status: flows.Passed, StartMS: 422, DurationMS: 260},
			{ID: "s4", Keyword: "When", Text: `I click the "Chekout" button`, Source: "features/cart.feature:12", Status: flows.Failed, Message: message, StartMS: 682, DurationMS: 5003},
			{ID: "s5", Keyword: "Then", Text: `I see "Thank you"`, Source: "features/cart.feature:13", Status: flows.Skipped},
		},
		Evidence: []flows.Evidence{
			{ID: "e1", Kind: flows.EvidenceHTTPError, StepID: "s3", Message: "POST /api/cart returned 500 (handler panic at cart.go:41)"},
			{ID: "e2", Kind: flows.EvidenceScreenshot, StepID: "s4", Path: "pay/004_failed.png"},
		},
	}
}

// troubled has all that can go wrong in one flow.
func troubled() flows.FlowResult {
	f := failing()
	f.Steps[3].Via = []string{"features/cart.feature:20: I pay"}
	f.Steps[4].Status, f.Steps[4].Message, f.Steps[4].Wanted, f.Steps[4].Found = flows.Failed, `no text "Thank you"`, "Thank you", "Your cart is empty."
	f.Evidence[0].Detail = panicStack
	f.Evidence = append(f.Evidence,
		flows.Evidence{ID: "e3", Kind: flows.EvidencePageError, StepID: "s5", Message: "TypeError: cart is null", Count: 2,
			Detail: "TypeError: cart is null\n    at showCart (http://shop.test/shop.js:40:9)"},
		flows.Evidence{ID: "e4", Kind: flows.EvidenceVideo, Path: "pay/video.webm"},
		flows.Evidence{ID: "e5", Kind: flows.EvidenceTrace, Path: "pay/trace.zip"},
		flows.Evidence{ID: "e6", Kind: flows.EvidenceDiff, StepID: "s5", Path: "pay/diff.png"},
	)
	f.Checks = []flows.CheckResult{
		{Name: "page_loads", Severity: flows.SeverityError, Status: flows.Passed},
		{Name: "no_http_5xx", Severity: flows.SeverityError, Status: flows.Failed, Enforced: true, Message: "1 response with status 5xx", EvidenceIDs: []string{"e1"}},
		{Name: "no_horizontal_overflow", Severity: flows.SeverityWarning, Status: flows.Failed, Message: "the banner is 216 px too wide"},
	}
	return f
}

func ticketed(f flows.FlowResult, verdict flows.Verdict) flows.FlowResult {
	f.Name, f.Suite = "Adding to the cart fails", "tickets/"+string(verdict)+".json"
	f.Ticket = &flows.TicketResult{
		ID: "SHOP-7", Title: "Adding to the cart fails", Expected: "The item is added", Actual: "An error shows", Verdict: verdict,
		Criteria: []flows.CriterionResult{{ID: "AC1", Description: "The item is in the cart", Status: f.Status, StepIDs: []string{"s2"}}},
	}
	return f
}

// sample is a run with every outcome.
func sample() flows.Result {
	flaky, skipped, incomplete, broken, checked := passing("Remember me"), passing("Reset a password"), passing("Look around"), passing("Sign out"), passing("Open the page")
	flaky.Flaky, flaky.Attempts = true, []flows.FlowResult{failing()}
	skipped.Status, skipped.Steps, skipped.DurationMS = flows.Skipped, nil, 0
	incomplete.Status, incomplete.Message = flows.Incomplete, "no assertion ran; add a Then step"
	broken.Status, broken.Steps[1].Status, broken.Steps[1].Message = flows.Error, flows.Error, "the browser crashed"
	broken.Attempts = []flows.FlowResult{broken}
	checked.Status = flows.Failed
	checked.Checks = []flows.CheckResult{{Name: "no_page_errors", Severity: flows.SeverityError, Status: flows.Failed, Enforced: true, Message: "ReferenceError: x is not defined", EvidenceIDs: []string{"e1"}}}
	checked.Evidence = []flows.Evidence{{ID: "e1", Kind: flows.EvidencePageError, StepID: "s1", Message: "ReferenceError: x is not defined"}}
	fixed := ticketed(passing(""), flows.Fixed)
	fixed.Ticket.Proven = true
	fixed.Ticket.Reproduction = &flows.Reproduction{RunID: "run-0", Revision: "shop+cart-panic", Message: "POST /api/cart returned 500", Screenshot: "before/failed.png", Video: "before/video.webm"}
	return flows.Result{
		Format: flows.ResultFormat, RunID: "run-1", Name: "TestFeatures", Kind: "test", Status: flows.Failed, Revision: "shop", RevisionSource: "header",
		Started: started, DurationMS: 7240,
		Flows: []flows.FlowResult{passing("Sign in <b> & out"), troubled(), flaky, skipped, incomplete, broken, checked, fixed},
	}
}

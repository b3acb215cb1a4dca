package mcpserver

import (
	"slices"
	"strconv"
	"strings"

	"github.com/verifyflow/verifyflow/internal/sys/jsontree"
)

// The budgets of a reply's text, in bytes.
const (
	replyBudget   = 64 << 10
	failureBudget = 4 << 10 // for one flow that did not pass
	errorBudget   = 8 << 10
)

// wholeKeys name what trimming leaves alone: verdicts, and what leads to the rest.
var wholeKeys = []string{"status", "verdict", "run_id", "session_id", "junit", "report", "path", "screenshot", "outline", "outline_file", "next_cursor"}

// fit trims a JSON object towards a budget. It shortens long texts and drops the
// tails of lists, counting those in a field such as evidence_omitted. A list keeps
// its first item and an object all its fields, so a verdict is never dropped.
func fit(data []byte, budget int) []byte {
	// Samples go before the lists that carry verdicts do.
	for _, limit := range []struct{ text, samples, verdicts int }{
		{budget / 2, 1000, 1000}, {budget / 4, 200, 200}, {budget / 6, 50, 100}, {budget / 8, 20, 50}, {500, 10, 50},
		{400, 5, 20}, {300, 3, 10}, {200, 3, 5}, {200, 2, 3}, {120, 1, 1},
	} {
		if len(data) <= budget {
			break
		}
		root, err := jsontree.Parse(string(data))
		if err != nil {
			break
		}
		trim(root, limit.text, limit.samples, limit.verdicts)
		if trimmed := root.Bytes(); len(trimmed) <= budget || limit.verdicts == 1 {
			return trimmed
		}
	}
	return data
}

func trim(t *jsontree.Node, text, samples, verdicts int) {
	for _, child := range t.Children {
		keep := samples
		if slices.Contains([]string{"flows", "steps", "checks", "criteria"}, child.Key) {
			keep = verdicts
		}
		switch {
		case child.Kind == jsontree.String && !slices.Contains(wholeKeys, child.Key):
			child.Text = clip(child.Text, text)
		case child.Kind == jsontree.Array && t.Kind == jsontree.Object && len(child.Children) > keep:
			countOmitted(t, child.Key+"_omitted", len(child.Children)-keep)
			child.Children = child.Children[:keep]
		}
		trim(child, text, samples, verdicts)
	}
}

func countOmitted(t *jsontree.Node, key string, more int) {
	counter := t.Get(key)
	if counter.Key == "" {
		counter.Kind, counter.Key = jsontree.Number, key
		t.Children = append(t.Children, counter)
	}
	before, _ := strconv.Atoi(counter.Text) // 0 for a new counter
	counter.Text = strconv.Itoa(before + more)
}

// sizeOf gives the length of plain data as JSON.
func sizeOf(value any) int { return len(jsontree.Format(value, "")) }

// clip cuts text to about limit bytes, and says how much is missing.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "… [" + strconv.Itoa(len(text)-limit) + " more bytes]"
}

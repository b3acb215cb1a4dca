package saveflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/syntax/gherkin"
)

// Feature writes flows as the scenarios of one feature. No flow may have a URL of its own.
func Feature(title string, all []flows.Flow, compile Compile) ([]byte, error) {
	graphs, err := compile(all...)
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Feature: %s\n", strings.Join(strings.Fields(title), " "))
	for i, g := range graphs {
		out.WriteString("\n")
		if tags := tagsOf(g.Flow); len(tags) > 0 {
			fmt.Fprintf(&out, "  %s\n", strings.Join(tags, " "))
		}
		fmt.Fprintf(&out, "  Scenario: %s\n", g.Name)
		last := ""
		for _, step := range writtenSteps(all[i], g) {
			keyword := keywordOf(step, last)
			shown := keyword
			if keyword == last {
				shown = "And"
			}
			last = keyword
			if err := writeStep(&out, shown, step); err != nil {
				return nil, err
			}
		}
	}
	read, err := gherkin.Parse("", out.String(), nil)
	return []byte(out.String()), readsBack("Gherkin", graphs, read, err, compile)
}

func keywordOf(step written, last string) string {
	arranges := step.node != nil && step.node.Traits().Opens || step.Action == "" || step.kind == stepdef.Aside
	switch {
	case step.kind == stepdef.Assertion:
		return "Then"
	case last == "" || last == "Given" && arranges:
		return "Given"
	}
	return "When"
}

func writeStep(out *strings.Builder, keyword string, step written) error {
	phrase := step.Step
	if step.node != nil {
		var whole bool
		if phrase, whole = step.node.Plainly().AsPhrase(); !whole {
			return fmt.Errorf("no Gherkin phrase says all of the step %s; save the flow as JSON or Go", phrase.Phrase)
		}
	}
	if step.ID != "" {
		phrase.Phrase += " (id: " + step.ID + ")"
	}
	fmt.Fprintf(out, "    %s ", keyword)
	writePhrase(out, phrase)
	return nil
}

// writePhrase writes what follows a step's keyword.
func writePhrase(out *strings.Builder, phrase flows.Step) {
	out.WriteString(phrase.Phrase + "\n")
	writeTable(out, phrase.Table)
	if phrase.DocString != nil {
		text := "\"\"\"\n" + strings.ReplaceAll(*phrase.DocString, `"""`, `\"\"\"`) + "\n\"\"\"\n"
		for line := range strings.Lines(text) {
			if line != "\n" {
				out.WriteString("      ")
			}
			out.WriteString(line)
		}
	}
}

var cellEscapes = strings.NewReplacer(`\`, `\\`, "|", `\|`, "\n", `\n`)

func writeTable(out *strings.Builder, rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cellEscapes.Replace(cell)))
		}
	}
	for _, row := range rows {
		out.WriteString("      |")
		for i, cell := range row {
			fmt.Fprintf(out, " %-*s |", widths[i], cellEscapes.Replace(cell))
		}
		out.WriteString("\n")
	}
}

// tagsOf writes a flow's options as tags. Reading the feature back shows up any that has none.
func tagsOf(f flows.Flow) []string {
	tags := slices.Clone(f.Tags)
	add := func(name string, values ...string) {
		for _, value := range values {
			if value != "" && value != "0" && value != "0s" {
				tags = append(tags, "@"+name+":"+value)
			}
		}
	}
	add("setup", f.Setup)
	add("needs", f.Needs)
	add("profile", f.Profile)
	add("storage-state", f.StorageState)
	add("lock", f.Locks...)
	add("retries", strconv.Itoa(f.Retries))
	add("timeout", stepdef.FormatDuration(f.TimeoutMS))
	if f.Serial {
		tags = append(tags, "@serial")
	}
	if f.Viewport != nil {
		add("viewport", f.Viewport.String())
	}
	if f.Checks == nil {
		return tags
	}
	add("check", strings.Join(f.Checks.Enforce, ","))
	add("no-check", strings.Join(f.Checks.Drop, ","))
	add("ignore", f.Checks.Ignore...)
	for _, status := range f.Checks.TolerateStatuses {
		add("tolerate", strconv.Itoa(status))
	}
	if pixels := f.Checks.OverflowTolerance; pixels != nil {
		add("overflow-tolerance", strconv.Itoa(*pixels)+"px")
	}
	return tags
}

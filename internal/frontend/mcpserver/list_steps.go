package mcpserver

import (
	"cmp"
	"context"
	"strings"

	"github.com/verifyflow/verifyflow/internal/step/stepdoc"
)

// The bounds on list_steps, in bytes but for the first.
const (
	foundSteps   = 8
	indexBytes   = 4000
	ownStepBytes = 1200
)

type listStepsArguments struct {
	Query string `json:"query" help:"Everyday words, such as dropdown"`
}

// stepEntry is a stepdoc.Step in fewer tokens.
type stepEntry struct {
	Action   string   `json:"action,omitempty"`
	Phrases  []string `json:"phrases"`
	Required []string `json:"required,omitempty"`
	Optional []string `json:"optional,omitempty"`
	Help     string   `json:"help,omitempty"`
	Source   string   `json:"source,omitempty"` // of a project's step
}

type stepList struct {
	Steps   []stepEntry `json:"steps"`
	Omitted int         `json:"steps_omitted,omitempty"`
	More    []string    `json:"more,omitempty"`  // the steps that fit a query less well
	Index   []string    `json:"index,omitempty"` // a line for each family of built-in steps
	Grammar string      `json:"grammar"`
}

const grammarInBrief = `{target} is such as: "Save"; the "Save" button; the "Email" field; the element ".cart li"; the 2nd "Remove" button in the row containing "Tea"; "Pay" in the frame "checkout". ` +
	`Any phrase may end in: within 10s, immediately, (soft), (secret), (id: name). Negatives say "is not" or "does not". A query gives phrases, fields and help; get_schema with name "steps" has all.`

var listStepsTool = newTool(tool{
	Name: "list_steps", Group: "Author", ReadOnly: true, Rebuilds: true,
	Description: "Get an index of the project's own and the built-in steps. A query gives phrases, JSON fields and help.",
	Notes:       "The index has 4 KB at most. A query that finds nothing gives it too.",
}, listSteps)

func listSteps(_ context.Context, c *call, a listStepsArguments) (any, error) {
	plan, err := c.engine.Compile()
	if err != nil {
		return nil, err
	}
	all := stepdoc.List(plan.Vocabulary, "")
	found := all.Search(clip(a.Query, 200))
	if len(found) == 0 {
		return stepIndex(all), nil
	}
	list := stepList{Grammar: grammarInBrief}
	for i, step := range found {
		if i < foundSteps {
			list.Steps = append(list.Steps, entryOf(step))
		} else {
			list.More = append(list.More, cmp.Or(step.Action, step.Phrases[0].Text))
		}
	}
	return list, nil
}

func entryOf(step stepdoc.Step) stepEntry {
	entry := stepEntry{Action: step.Action, Required: step.Required, Optional: step.Optional, Help: step.Help, Source: step.Source}
	for _, phrase := range step.Phrases {
		if phrase.Takes != "" {
			phrase.Text += " + " + phrase.Takes
		}
		entry.Phrases = append(entry.Phrases, phrase.Text)
	}
	return entry
}

// stepIndex has the project's phrases and the built-in actions, of which the first families get their phrases while there is room.
func stepIndex(all stepdoc.Listing) stepList {
	list, room := stepList{Steps: []stepEntry{}, Grammar: grammarInBrief}, ownStepBytes
	var phrased []string
	for _, family := range all.Families {
		var actions, phrases []string
		for _, step := range family.Steps {
			phrase := step.Phrases[0].Text
			if step.Action != "" {
				actions, phrases = append(actions, step.Action), append(phrases, phrase)
			} else if room -= sizeOf(stepEntry{Phrases: []string{phrase}}); room >= 0 {
				list.Steps = append(list.Steps, stepEntry{Phrases: []string{phrase}})
			} else {
				list.Omitted++
			}
		}
		if actions != nil {
			list.Index, phrased = append(list.Index, strings.Join(actions, " ")), append(phrased, strings.Join(phrases, "; "))
		}
	}
	for i, line := range phrased {
		brief := list.Index[i]
		if list.Index[i] = line; sizeOf(list) > indexBytes {
			list.Index[i] = brief
			break
		}
	}
	return list
}

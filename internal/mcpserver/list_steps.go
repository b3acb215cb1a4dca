package mcpserver

import (
	"context"
	"slices"
	"strings"
)

type listStepsArguments struct {
	Query string `json:"query" help:"Words to search for"`
}

type stepEntry struct {
	Action  string   `json:"action,omitempty"`
	Fields  string   `json:"fields,omitempty"`
	Phrases []string `json:"phrases"`
	Help    string   `json:"help,omitempty"`
	Source  string   `json:"source,omitempty"` // of a project's step
}

type stepList struct {
	Steps   []stepEntry `json:"steps"`
	Targets string      `json:"targets"`
	Endings string      `json:"endings"`
}

func init() {
	register(tool{
		Name: "list_steps", Group: "Author", ReadOnly: true, Fresh: true,
		Description: "List the project's own steps, then the built-in ones, with phrases and JSON fields.",
		Notes:       "With a `query`, only the steps that mention one of its words.",
	}, listSteps)
}

func listSteps(_ context.Context, c *call, a listStepsArguments) (any, error) {
	plan, err := c.engine.Compile()
	if err != nil {
		return nil, err
	}
	list := stepList{
		Steps:   []stepEntry{},
		Targets: `{target} is "Save", the "Save" button, the "Email" field, the element ".cart li", the 2nd "Remove" button in the row containing "Tea"`,
		Endings: `any phrase may end in: within 10s, immediately, (soft), (secret), (id: name)`,
	}
	for _, own := range plan.Vocabulary.Own() {
		list.Steps = append(list.Steps, stepEntry{Phrases: []string{own.Pattern}, Help: own.Help, Source: own.At.String()})
	}
	for _, definition := range plan.Vocabulary.Builtins() {
		entry := stepEntry{Action: definition.Action, Fields: definition.Takes(), Help: definition.Help}
		for _, phrase := range definition.Phrases {
			entry.Phrases = append(entry.Phrases, phrase.Pattern())
		}
		list.Steps = append(list.Steps, entry)
	}
	if words := strings.Fields(strings.ToLower(a.Query)); len(words) > 0 {
		list.Steps = slices.DeleteFunc(list.Steps, func(entry stepEntry) bool { return entry.mentions(words) == 0 })
		slices.SortStableFunc(list.Steps, func(a, b stepEntry) int { return b.mentions(words) - a.mentions(words) })
	}
	return list, nil
}

func (e stepEntry) mentions(words []string) (n int) {
	text := strings.ToLower(e.Action + " " + strings.Join(e.Phrases, " ") + " " + e.Help)
	for _, word := range words {
		n += count(strings.Contains(text, word))
	}
	return n
}

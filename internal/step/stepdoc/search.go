package stepdoc

import (
	"slices"
	"strings"
	"unicode"
)

// everyday gives, for words that people search by, the word that the steps use.
var everyday = func() map[string]string {
	table := map[string]string{}
	for ours, theirs := range map[string]string{
		"select": "dropdown drop-down combo autocomplete picker pick choose listbox multiselect menu",
		"fill":   "input enter write textbox textarea date datepicker calendar range number login log sign password",
		"check":  "tick toggle", "uncheck": "untick", "click": "tap push", "hover": "tooltip mouseover",
		"open": "navigate visit browse", "reload": "refresh", "press": "keyboard shortcut hotkey keystroke",
		"see": "assert verify shown displayed exists toast message modal banner", "dialog": "modal popup", "tab": "window popup",
		"upload": "attach attachment", "drag": "reorder sortable", "wait": "pause delay spinner loading",
		"stub": "mock intercept fake", "request": "api ajax xhr fetch http network", "remember": "read get extract store save capture",
		"viewport": "resize responsive", "device": "mobile phone tablet", "looks": "screenshot visual snapshot", "email": "mail inbox otp",
		"clock": "date timer", "scheme": "dark theme", "locale": "language translation", "location": "gps", "url": "redirect route",
		"expect": "check assert verify", "count": "number many", "user": "login sign account", "console": "log", "clipboard": "copy paste", "structure": "a11y accessibility",
	} {
		for word := range strings.FieldsSeq(theirs) {
			table[word] += " " + ours
		}
	}
	return table
}()

var fillers = strings.Fields("a an the i to of in on for from with how do is are my and or that")

// Search gives the steps that fit some everyday words, best first: those that fit all the words, else those that fit most.
func (l Listing) Search(query string) []Step {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"',?`, r) })
	if telling := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(fillers, word) }); len(telling) > 0 {
		words = telling
	}
	type hit struct {
		step  Step
		score int
	}
	var hits []hit
	most := 1
	for _, family := range l.Families {
		for _, step := range family.Steps {
			fitting, score := 0, 0
			for _, word := range words {
				if fit := step.fit(family.Title, word); fit > 0 {
					fitting, score = fitting+1, score+fit
				}
			}
			if fitting < len(words) && score == fitting && step.Action != "" { // a passing mention of a part is no answer
				continue
			}
			if fitting > most {
				hits, most = nil, fitting
			}
			if fitting == most {
				hits = append(hits, hit{step, score + 2*count(step.Action == "")})
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return b.score - a.score })
	steps := make([]Step, len(hits))
	for i, h := range hits {
		steps[i] = h.step
	}
	return steps
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

// fit is highest for a word of the step's name or first phrase, and 0 for one that it does not mention.
func (s Step) fit(family, word string) int {
	stems := []string{word}
	for _, ending := range []string{"s", "es", "ing", "ed"} {
		if stem, cut := strings.CutSuffix(word, ending); cut && len(stem) > 2 {
			stems = append(stems, stem)
		}
	}
	name := strings.FieldsFunc(strings.ToLower(s.Action+" "+s.Phrases[0].Text), func(r rune) bool { return !unicode.IsLetter(r) })
	named := func(word string) bool { return slices.Contains(name, word) || slices.Contains(name, word+"s") }
	switch {
	case slices.ContainsFunc(stems, named):
		return 3
	case slices.ContainsFunc(stems, func(stem string) bool { return slices.ContainsFunc(strings.Fields(everyday[stem]), named) }):
		return 2
	}
	return count(slices.ContainsFunc(stems, func(stem string) bool { return s.mentions(family, stem) }))
}

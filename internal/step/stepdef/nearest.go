package stepdef

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/syntax/diag"
	"github.com/verifyflow/verifyflow/internal/syntax/equivalent"
	"github.com/verifyflow/verifyflow/internal/syntax/textfile"
)

// Undefined is the error of a phrase that no step has.
type Undefined struct {
	Step flows.Step
	// Nearest is the phrase as written, endings included, with a slip mended so that
	// it compiles. It is empty unless there is just one way to do that.
	Nearest string

	noBuiltins bool
	fault      error // in an argument, by which the phrase missed a built-in step
}

func (u *Undefined) Error() string {
	switch {
	case u.Nearest != "" && u.fault != nil:
		return fmt.Sprintf("undefined step: %s (%v); the nearest is: %s", u.Step.Phrase, u.fault, u.Nearest)
	case u.Nearest != "":
		return fmt.Sprintf("undefined step: %s; the nearest is: %s", u.Step.Phrase, u.Nearest)
	case u.fault != nil:
		return u.fault.Error()
	case u.noBuiltins:
		return fmt.Sprintf("undefined step: %s; define it, or start the registry from steps.Builtin()", u.Step.Phrase)
	}
	return fmt.Sprintf("undefined step: %s; define it, or look for a step with: verifyflow steps WORD", u.Step.Phrase)
}

// maxMended is the number of words in the longest phrase for which there is a suggestion.
const maxMended = 40

// nearest mends one slip of the pen outside a step's values. It never picks another
// step for being alike, since `I see` is most like `I do not see`.
func (v *Vocabulary) nearest(step flows.Step) string {
	words := splitWords(step.Phrase)
	if len(words) > maxMended {
		return ""
	}
	var found Bound
	for _, phrase := range slices.Concat(v.respellings(words), withQuotes(words)) {
		step.Phrase = phrase
		bound, err := v.bindPhrase(step)
		switch {
		case err != nil:
		case found.Written == "":
			found = bound
		case bound.Text() != found.Text():
			return ""
		}
	}
	return found.Written
}

// splitWords cuts a phrase at the spaces outside its values.
func splitWords(phrase string) (words []string) {
	spans, start := textfile.Quotations(phrase), 0
	for i := 0; i < len(phrase); i++ {
		if len(spans) > 0 && i == spans[0][0] {
			i, spans = spans[0][1]-1, spans[1:]
		} else if phrase[i] == ' ' {
			words, start = append(words, phrase[start:i]), i+1
		}
	}
	return append(words, phrase[start:])
}

var plainWord = regexp.MustCompile(`\pL[\pL-]*\pL`)

// knownWords lists, sorted and in lower case, the words of all phrases and their equivalents.
func (v *Vocabulary) knownWords() []string {
	var text strings.Builder
	for _, step := range v.own {
		text.WriteString(step.Pattern + " ")
	}
	return sortedWords(text.String(), v.catalog.words())
}

func (c *Catalog) knownWords() []string {
	var text strings.Builder
	for _, w := range c.wordings {
		text.WriteString(placeholder.ReplaceAllString(w.Text, " ") + " ")
	}
	return sortedWords(text.String()+"immediately", equivalent.Words())
}

func sortedWords(text string, more []string) []string {
	words := append(plainWord.FindAllString(strings.ToLower(text), -1), more...)
	slices.Sort(words)
	return slices.Compact(words)
}

// negations are never put in or taken out: the step would say the opposite if the guess were wrong.
var negations = []string{"no", "not", "never", "none", "nothing"}

// respellings gives the phrase with one unknown word spelt as a known one, in each way.
func (v *Vocabulary) respellings(words []string) (phrases []string) {
	known := v.words()
	for i, written := range words {
		word := strings.ToLower(strings.TrimSuffix(written, ":"))
		if _, isKnown := slices.BinarySearch(known, word); isKnown || plainWord.FindString(word) != word || slices.Contains(negations, word) {
			continue
		}
		for _, meant := range known {
			if diag.IsSlip(word, meant) && !slices.Contains(negations, meant) {
				if strings.HasSuffix(written, ":") {
					meant += ":"
				}
				phrases = append(phrases, strings.Join(slices.Concat(words[:i], []string{meant}, words[i+1:]), " "))
			}
		}
	}
	return phrases
}

var (
	bareAddress = regexp.MustCompile(`^(?:/|https?://)[^"']*$`)
	capitalised = regexp.MustCompile(`^\p{Lu}[\pL\pN]+$`)
)

// withQuotes gives the phrase with quotes round an address, or round a name in capitals after "the".
// "the URL" names no element, since it is the subject of other steps.
func withQuotes(words []string) (phrases []string) {
	for i := 1; i < len(words); i++ {
		end := i
		for words[i-1] == "the" && words[i] != "URL" && end < len(words)-1 && capitalised.MatchString(words[end]) {
			end++
		}
		if bareAddress.MatchString(words[i]) && !slices.Contains([]string{"see", "sees"}, words[i-1]) {
			end = i + 1
		}
		if end > i {
			phrases = append(phrases, strings.Join(slices.Concat(words[:i], []string{`"` + strings.Join(words[i:end], " ") + `"`}, words[end:]), " "))
		}
	}
	return phrases
}

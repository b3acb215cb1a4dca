package steps_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/syntax/diag"
)

// suggestionFor also holds an undefined step to having a definition to paste.
func suggestionFor(t *testing.T, v *stepdef.Vocabulary, step flows.Step) string {
	_, err := v.Expand(step, 1)
	if err == nil || !strings.Contains(err.Error(), "undefined step") {
		return ""
	}
	require.Contains(t, diag.Explain(err), "registry.Define")
	_, suggestion, _ := strings.Cut(err.Error(), "; the nearest is: ")
	return suggestion
}

func TestSuggestions(t *testing.T) {
	t.Parallel()
	v := builtinVocabulary(t)
	for written, want := range map[string]string{
		`I shuold not see "shuold" within 2s`: `I should not see "shuold" within 2s`,
		`I click the "Save" buton`:            `I click the "Save" button`,
		`I click the Sign In button`:          `I click the "Sign In" button`,
		`the URL is /cart`:                    `the URL is "/cart"`,
		`the URL message matches "a"`:         "",
		`I seed "Tea"`:                        "",
		`I kill "a" with "b"`:                 "",
		`I should now not ever see "Tea"`:     "",
		`I do nt see "Tea"`:                   "",
		`"Box" is nchecked`:                   "",
		`I click the red button`:              "",
		`I opn "ftp://["`:                     "", // it would not compile
	} {
		assert.Equal(t, want, suggestionFor(t, v, flows.Step{Phrase: written}), written)
	}
}

// TestASuggestionMeansTheSame spoils each phrase in several ways. Whatever is then
// suggested must compile to the very step: the same action, negation and values.
func TestASuggestionMeansTheSame(t *testing.T) {
	t.Parallel()
	v, random := builtinVocabulary(t), rand.New(rand.NewPCG(1, 2))
	valueOrWord := regexp.MustCompile(`"[^"]*"|'\{[^']*'|[a-z]{2,}`)
	strangers := strings.Fields("really seed clean never message big hardly sent lock")
	suggested, tried := 0, 0
	for _, step := range sampleSteps(t, v) {
		words := slices.DeleteFunc(valueOrWord.FindAllStringIndex(step.Phrase, -1), func(at []int) bool { return step.Phrase[at[0]] < 'a' })
		for way := range 5 {
			at := words[random.IntN(len(words))]
			word := step.Phrase[at[0]:at[1]]
			i := random.IntN(len(word) - 1)
			spoilt := step
			spoilt.Phrase = step.Phrase[:at[0]] + []string{
				word[:i] + word[i+1:],
				word[:i+1] + word[i:],
				word[:i] + word[i+1:i+2] + word[i:i+1] + word[i+2:],
				word[:i] + string(rune('a'+random.IntN(26))) + word[i+1:],
				strangers[random.IntN(len(strangers))] + " " + word,
			}[way] + step.Phrase[at[1]:]
			tried++
			if suggestion := suggestionFor(t, v, spoilt); suggestion != "" {
				suggested++
				assertSameStep(t, v, step, suggestion)
			}
		}
	}
	assert.Greater(t, suggested, tried/4, "slips must still get suggestions")
}

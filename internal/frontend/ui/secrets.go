package ui

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/sys/redact"
	"github.com/verifyflow/verifyflow/internal/workflow/saveflow"
)

const secretVariable = "VERIFYFLOW_SECRET_"

var notInName = regexp.MustCompile(`[^A-Z0-9]+`)

func reference(secret string) string { return "${" + stepdef.SecretPrefix + secret + "}" }

// secretFor names the secret that has a step's value, or else a free one that is called after its field.
func (s *studio) secretFor(value string, field flows.Target, st *step) (name string) {
	names := stepdef.SecretNames(os.Environ())
	if i := slices.IndexFunc(names, func(name string) bool { return os.Getenv(secretVariable+name) == value }); i >= 0 {
		return names[i]
	}
	stem := cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToUpper(cmp.Or(field.Label, field.Name)), "_"), "_"), "PASSWORD")
	name = stem
	s.read(func() {
		for n := 2; !s.isFree(name, st); n++ {
			name = stem + "_" + strconv.Itoa(n)
		}
	})
	return name
}

// isFree says that a secret has no value, or one that was typed here and is no longer used, such as a slip. It needs the lock.
func (s *studio) isFree(name string, except *step) bool {
	isSaved, isOurs := s.secrets[name]
	if !isOurs || isSaved {
		return os.Getenv(secretVariable+name) == ""
	}
	uses := func(st *step) bool { return st != nil && st != except && strings.Contains(st.Text, reference(name)) }
	for _, d := range s.drafts {
		if slices.ContainsFunc(d.steps, uses) {
			return false
		}
	}
	return !uses(s.tried)
}

// keepSecret puts a value into this process's environment, where replays find it, and has it masked from now on.
func (s *studio) keepSecret(name, value string) {
	s.engine.Redactor.Add(value)
	if os.Getenv(secretVariable+name) != value {
		s.complain(s.life, os.Setenv(secretVariable+name, value))
		s.read(func() { s.secrets[name] = false })
	}
}

// noteSaved gives the variables that a file's text needs and only this process has. It needs the lock.
func (s *studio) noteSaved(text string) (variables []string) {
	for _, name := range slices.Sorted(maps.Keys(s.secrets)) {
		if strings.Contains(text, reference(name)) {
			s.secrets[name], variables = true, append(variables, secretVariable+name)
		}
	}
	return variables
}

// spelling matches a value as a whole argument or cell of a step, with what stands on either side.
func spelling(value string) *regexp.Regexp {
	inQuotes, inCell := strings.NewReplacer(`\`, `\\`, `"`, `\"`), strings.NewReplacer(`\`, `\\`, `|`, `\|`)
	forms := regexp.QuoteMeta(inQuotes.Replace(literal(value))) + "|" + regexp.QuoteMeta(inCell.Replace(literal(value))) + "|" + regexp.QuoteMeta(value)
	return regexp.MustCompile(`(?m)(\s["']|\| *)(?:` + forms + `)(["'](?:\s|$)| *\|)`)
}

func withReference(text, value, name string) string {
	return spelling(value).ReplaceAllString(text, "${1}$"+reference(name)+"${2}")
}

// conceal puts references in place of the passwords that the user wrote into a step at the prompt.
// One that the step spelled out before it was edited is its author's choice.
func (s *studio) conceal(st *step, known *redact.Redactor, field *flows.Target) {
	var text string
	var earlier *string
	if s.read(func() { text, earlier = st.Text, st.earlier }); earlier == nil {
		return
	}
	for _, value := range known.Values() {
		if strings.Contains(value, "${") || !spelling(value).MatchString(text) || spelling(value).MatchString(*earlier) {
			continue
		}
		name := s.secretFor(value, *cmp.Or(field, &flows.Target{}), nil)
		s.keepSecret(name, value)
		text = withReference(text, value, name)
		parsed, _ := saveflow.Read(text) // it was a step before
		s.change(func() {
			parsed.Outcome = st.parsed.Outcome
			st.Text, st.parsed = text, parsed
			if s.live != nil && slices.Contains(s.live.draft.steps, st) {
				s.live.draft.bind()
			}
		})
	}
}

// withoutSecrets puts a reference in place of a known secret that was typed into a field which shows it.
func withoutSecrets(text string) string {
	start := strings.LastIndex(text, ` with "`)
	for _, name := range stepdef.SecretNames(os.Environ()) {
		if value := os.Getenv(secretVariable + name); value != "" && start >= 0 {
			text = text[:start] + withReference(text[start:], value, name)
		}
	}
	return text
}

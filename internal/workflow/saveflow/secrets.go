package saveflow

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
)

// Secrets names the masked values of one file's flows, so that one value has one name.
type Secrets struct {
	// Set has the values of the secrets that the environment has, by name.
	Set map[string]string
	// Earlier has those of the secrets that other files use and the environment lacks, where known.
	Earlier map[string]string
	// Names lists those that the flows use.
	Names []string

	values map[string]string // of the names that are not set, where known
}

var secretReference = regexp.MustCompile(`\$\{(secret|totp):(\w+)\}`)

// Name gives a tidied flow with its secrets' final names. plain is the same flow, tidied but never masked.
// Without it, each masked value keeps a name of its own, since two of them may differ.
func (s *Secrets) Name(t Tidied, plain flows.Flow) flows.Flow {
	flow := t.Flow
	flow.Steps = slices.Clone(flow.Steps)
	values := map[string]string{}
	if len(plain.Steps) == len(flow.Steps) {
		for i, step := range flow.Steps {
			maps.Copy(values, valuesIn(step, plain.Steps[i], t.Secrets))
		}
	}
	for _, proposal := range t.Secrets { // a password that is also the user's name is named as a password
		if strings.Contains(proposal, "PASS") && values[proposal] != "" {
			s.nameFor(proposal, values[proposal])
		}
	}
	for i, step := range flow.Steps {
		flow.Steps[i] = rewrite(step, func(kind, name string) string {
			if kind == "secret" && slices.Contains(t.Secrets, name) {
				name = s.nameFor(name, values[name])
			}
			if _, set := s.Set[name]; (set || kind == "secret") && !slices.Contains(s.Names, name) {
				s.Names = append(s.Names, name)
			}
			return "${" + kind + ":" + name + "}"
		})
	}
	return flow
}

var numbered = regexp.MustCompile(`_\d+$`)

// nameFor gives the name that a value has already, or else one like the proposal that means nothing else.
func (s *Secrets) nameFor(proposal, value string) string {
	var same []string
	for _, table := range []map[string]string{s.Set, s.Earlier, s.values} {
		for name, other := range table {
			if other == value && value != "" {
				same = append(same, name)
			}
		}
	}
	stem := numbered.ReplaceAllString(proposal, "")
	name := stem
	for n := 2; slices.Contains(s.Names, name) || s.values[name] != "" || value != "" && s.Set[name]+s.Earlier[name] != ""; n++ {
		name = stem + "_" + strconv.Itoa(n)
	}
	if len(same) > 0 {
		name = slices.Min(same)
	}
	if s.values == nil {
		s.values = map[string]string{}
	}
	if s.Set[name] == "" {
		s.values[name] = value
	}
	return name
}

// Typed gives the values of the names that the environment lacks, where known. They must not be shown.
func (s *Secrets) Typed() map[string]string { return s.values }

// Unset lists the names that the flows use and the environment lacks.
func (s *Secrets) Unset() []string {
	return slices.DeleteFunc(slices.Clone(s.Names), func(name string) bool { return s.Set[name] != "" })
}

// Filled gives a flow that runs without the unset secrets, as far as their values are known. It must not be shown.
func (s *Secrets) Filled(flow flows.Flow) flows.Flow {
	flow.Steps = slices.Clone(flow.Steps)
	for i, step := range flow.Steps {
		flow.Steps[i] = rewrite(step, func(kind, name string) string {
			if value := s.values[name]; value != "" && kind == "secret" {
				quoted, _ := json.Marshal(value) // it is a string
				return string(quoted[1 : len(quoted)-1])
			}
			return "${" + kind + ":" + name + "}"
		})
		if filled := &flow.Steps[i]; step.Value != nil && *filled.Value != *step.Value {
			filled.Secret = true
		}
	}
	return flow
}

// rewrite replaces the references to secrets in a step. replace gives the inside of a JSON string.
func rewrite(step flows.Step, replace func(kind, name string) string) flows.Step {
	data, _ := json.Marshal(step) // it is plain data
	if !secretReference.Match(data) {
		return step
	}
	var changed flows.Step
	_ = json.Unmarshal(secretReference.ReplaceAllFunc(data, func(reference []byte) []byte { // only text within strings changes
		parts := secretReference.FindSubmatch(reference)
		return []byte(replace(string(parts[1]), string(parts[2])))
	}), &changed)
	return changed
}

// valuesIn finds what plain has where named has one of the names.
func valuesIn(named, plain flows.Step, names []string) map[string]string {
	namedJSON, _ := json.Marshal(named) // both are plain data
	plainJSON, _ := json.Marshal(plain)
	pattern := regexp.QuoteMeta(string(namedJSON))
	for _, name := range names {
		pattern = strings.Replace(pattern, regexp.QuoteMeta("${"+stepdef.SecretPrefix+name+"}"), `(?P<`+name+`>(?:[^"\\]|\\.)+?)`, 1)
	}
	values := map[string]string{}
	aligned, err := regexp.Compile("^" + pattern + "$")
	if err != nil { // the step is too large
		return values
	}
	for i, text := range aligned.FindStringSubmatch(string(plainJSON)) {
		var value string
		if i > 0 && json.Unmarshal([]byte(`"`+text+`"`), &value) == nil {
			values[aligned.SubexpNames()[i]] = value
		}
	}
	return values
}

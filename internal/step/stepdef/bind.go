package stepdef

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/syntax/diag"
	"github.com/verifyflow/verifyflow/internal/syntax/expr"
	"github.com/verifyflow/verifyflow/internal/syntax/textfile"
)

// Bound is a step with the definition that runs it.
type Bound struct {
	// Step is canonical: a built-in's action and fields, or a project's phrase.
	Step flows.Step
	Kind Kind
	// Written is the phrase as the user wrote it, if it was one.
	Written string
	// Via lists the steps, outermost first, whose Gherkin definitions led here.
	Via []Via

	Builtin *Definition // one of these two is set
	Own     *Own

	builtin    *builtin
	args       []expr.Arg
	references []string
}

// Via is a use of a step that is written in Gherkin.
type Via struct {
	At   flows.Position
	Text string
	Own  *Own
}

// Text words the step canonically, whichever way it was written.
func (b Bound) Text() string {
	if b.builtin == nil {
		return textfile.Shown(b.Step.Phrase) + modifiers(b.Step)
	}
	text, _, _ := b.builtin.write(b.Step)
	return text + modifiers(b.Step)
}

// AsPhrase gives the step as a phrase with its table or doc string, and whether
// that says all of it. The id is left in its field.
func (b Bound) AsPhrase() (flows.Step, bool) {
	phrase := flows.Step{ID: b.Step.ID, Phrase: b.Text(), Table: b.Step.Table, DocString: b.Step.DocString}
	if b.builtin == nil {
		phrase.Phrase = b.Step.Phrase + modifiers(b.Step)
		return phrase, true
	}
	_, w, whole := b.builtin.write(b.Step)
	if whole && w.Doc != "" {
		phrase.DocString = new(textOf(field(&b.Step, w.Doc)))
	}
	return phrase, whole
}

// Plainly gives the step with a bare name for its target, where that means the same: I see "Saved".
func (b Bound) Plainly() Bound {
	if b.builtin == nil || b.Step.Target == nil || b.Step.Target.Text == "" || b.Step.Target.Role != "" {
		return b
	}
	plain, bare := b, *b.Step.Target
	bare.Name, bare.Text = bare.Text, ""
	plain.Step.Target = &bare
	if read := plain.Step; b.builtin.normalize(&read) != nil || read.Target.String() != b.Step.Target.String() {
		return b
	}
	return plain
}

// meaning is what a phrase matches: the project's steps, else the built-in ones.
type meaning struct {
	own      []*Own
	args     []expr.Arg
	readings []reading
	err      error
}

func (m meaning) known() bool { return len(m.own) > 0 || len(m.readings) > 0 }

func (v *Vocabulary) lookUp(phrase string) meaning {
	if cached, ok := v.cache.Load(phrase); ok {
		return cached.(meaning)
	}
	m := v.matchOwn(phrase)
	if len(m.own) == 0 {
		m.readings, m.err = v.catalog.read(phrase)
	}
	v.cache.Store(phrase, m)
	return m
}

func (v *Vocabulary) matchOwn(phrase string) (m meaning) {
	for _, step := range v.own {
		if args, ok := step.match(phrase); ok {
			m.own, m.args = append(m.own, step), args
		}
	}
	return m
}

// Knows says whether a phrase is some step's as it stands. Equivalents do not
// count: they are too like prose, and like the steps of a suite's own.
func (v *Vocabulary) Knows(phrase string) bool {
	step := flows.Step{Phrase: phrase, Keyword: "*"}
	m, _ := v.understand(&step)
	return m.known()
}

// endingError is a fault in a phrase's ending, which no other wording would mend.
type endingError struct{ error }

func inEnding(err error) bool {
	_, is := errors.AsType[endingError](err)
	return is
}

// understand finds a phrase's meaning, moving endings and a keyword out of it as far as needed.
func (v *Vocabulary) understand(step *flows.Step) (meaning, error) {
	var first error
	for {
		m := v.lookUp(step.Phrase)
		if m.known() {
			return m, nil
		}
		first = cmp.Or(m.err, first)
		if cutKeyword(step) {
			continue
		}
		if cut, err := cutModifier(step); err != nil {
			return m, endingError{err}
		} else if !cut {
			return m, first
		}
	}
}

// bind binds one step, which may be a scenario that is still to be expanded.
func (v *Vocabulary) bind(step flows.Step) (Bound, error) {
	switch {
	case step.Action != "" && step.Phrase != "":
		return Bound{}, errors.New(`a step has both "action" and "step"; keep one`)
	case step.Action != "":
		return v.bindAction(step)
	case strings.TrimSpace(step.Phrase) == "":
		return Bound{}, errors.New(`a step needs "action", or "step" with a phrase`)
	}
	for _, name := range setFields(&step) {
		if name != "table" && name != "doc_string" {
			return Bound{}, fmt.Errorf("a step written as a phrase does not take %q; say it in the phrase, or use an action", name)
		}
	}
	step.Phrase = textfile.CleanPhrase(strings.TrimSpace(step.Phrase))
	bound, err := v.bindPhrase(step)
	if undefined, ok := errors.AsType[*Undefined](err); ok {
		undefined.Nearest = v.nearest(step)
	}
	return bound, err
}

// bindPhrase binds a clean phrase as it stands or, failing that, as its equivalent.
func (v *Vocabulary) bindPhrase(step flows.Step) (Bound, error) {
	written, keyword := step.Phrase, step.Keyword
	bound, err := v.bindExactly(&step)
	if err != nil && len(v.lookUp(step.Phrase).own) == 0 && !inEnding(err) {
		if reworded, found, fault := v.bindEquivalent(step); found {
			bound, err = reworded, fault
		}
	}
	if keyword == "" {
		written = strings.TrimPrefix(written, step.Keyword+" ")
	}
	bound.Written = textfile.Shown(written)
	return bound, err
}

// bindExactly leaves step with its keyword and endings cut, as far as that was needed.
func (v *Vocabulary) bindExactly(step *flows.Step) (Bound, error) {
	m, err := v.understand(step)
	switch {
	case inEnding(err):
		return Bound{}, err
	case len(m.own) > 0:
		return bindOwn(*step, m)
	case len(m.readings) > 0:
		read, err := complete(m.readings, *step)
		if err != nil {
			return Bound{}, err
		}
		return v.bindAction(withCommon(read, *step))
	}
	undefined := &Undefined{Step: *step, fault: err, noBuiltins: len(v.catalog.wordings) == 0}
	undefined.Step.Phrase = textfile.Shown(step.Phrase)
	return Bound{}, undefined
}

func (v *Vocabulary) bindAction(step flows.Step) (Bound, error) {
	b := v.catalog.byAction[step.Action]
	if b == nil {
		return Bound{}, fmt.Errorf("unknown action %q; %s", step.Action, diag.Hint(step.Action, v.catalog.actions()))
	}
	if step.Not && b.Opposite != "" {
		b, step.Action, step.Not = v.catalog.byAction[b.Opposite], b.Opposite, false
	}
	read, err := references(step)
	if err := cmp.Or(b.checkFields(&step), checkCommon(step, b.Kind), err); err != nil {
		return Bound{}, err
	}
	if err := b.normalizeUnfilled(&step, read); err != nil {
		return Bound{}, err
	}
	return Bound{Step: step, Kind: b.Kind, Builtin: b.Definition, builtin: b, references: read}, nil
}

func bindOwn(step flows.Step, m meaning) (Bound, error) {
	if len(m.own) > 1 {
		rivals := make([]string, len(m.own))
		for i, rival := range m.own {
			rivals[i] = fmt.Sprintf("%s at %s", quote(rival.Pattern), rival.At)
		}
		return Bound{}, fmt.Errorf("the step %s is ambiguous: it matches %s; reword one", quote(textfile.Shown(step.Phrase)), strings.Join(rivals, " and "))
	}
	own := m.own[0]
	step.Phrase = own.plainPhrase(step.Phrase, m.args)
	bound := Bound{Step: step, Kind: Action, Own: own, args: m.args}
	if own.Scenario != nil {
		return bound, cmp.Or(argumentMismatch(false, false, step), checkCommon(step, Assertion))
	}
	if own.Assertion || step.Outcome {
		bound.Kind = Assertion
	}
	var err error
	bound.references, err = references(step)
	err = cmp.Or(argumentMismatch(own.call.table != nil, own.call.doc != nil, step), checkCommon(step, bound.Kind), err)
	if err == nil && !slices.ContainsFunc(m.args, func(arg expr.Arg) bool { return strings.Contains(arg.Raw, "${") }) {
		err = own.call.check(m.args)
	}
	return bound, err
}

// Traits gives the definition of a built-in step. A project's step has an empty one.
func (b Bound) Traits() *Definition { return cmp.Or(b.Builtin, &noTraits) }

var noTraits Definition

// IsNegative says whether the step claims that something is not so.
func (b Bound) IsNegative() bool {
	return b.Step.Not || b.Traits().Negative || b.Step.Count != nil && (*b.Step.Count == 0 || b.Step.Match == "at_most")
}

// Title is the step as the user wrote it, or else as a phrase.
func (b Bound) Title() string {
	if b.Written != "" {
		return b.Written
	}
	return b.Text()
}

package steps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// occurrence is what an assertion wants to find in the journal, or not to.
type occurrence struct {
	wanted  string // such as `a browser dialog`
	since   int
	kinds   []flows.EvidenceKind
	matches func(journal.Entry) (bool, error)
	// instead words what there is, when nothing matches.
	instead func(all []journal.Entry) listing
	// found, if set, is told the entries by which the assertion holds.
	found func([]journal.Entry)
}

// expectOccurrence judges history. What was lost of it, or cannot be read, proves nothing either way.
func expectOccurrence(s *session, absent bool, o occurrence) error {
	j := s.Window().Journal()
	return s.Expect(stepdef.Happened.Unless(absent), func() error {
		if !s.Window().Tabs.IsOpen() || absent && j.Seq() == 0 {
			if err := s.Window().Tabs.NeedPage(); err != nil {
				return err
			}
		}
		all := j.Since(o.since, o.kinds...)
		var matching []journal.Entry
		var unreadable error
		for _, e := range all {
			if ok, err := o.matches(e); err != nil {
				unreadable = err
			} else if ok {
				matching = append(matching, e)
			}
		}
		switch {
		case len(matching) > 0 && absent:
			return listEntries(s, matching).inPlaceOf("no " + strings.TrimPrefix(o.wanted, "a "))
		case len(matching) > 0:
			if o.found != nil {
				o.found(matching)
			}
			return nil
		case unreadable != nil:
			return unreadable
		case j.LostSince(o.since, o.kinds...):
			return errLost(o.wanted)
		case absent:
			return nil
		}
		return o.instead(all).inPlaceOf(o.wanted)
	})
}

func errLost(wanted string) error {
	return verdict.Skipf("cannot tell whether there was %s: a part of the history was cleared, or was more than is kept", wanted)
}

// listOr gives an occurrence's instead that lists the entries, or says none.
func listOr(s *session, none string) func([]journal.Entry) listing {
	return func(all []journal.Entry) listing {
		if len(all) == 0 {
			return listing{text: none}
		}
		return listEntries(s, all)
	}
}

// listing words what the journal has, and holds the Seqs of the entries that it quotes.
type listing struct {
	text string
	seqs []int
}

func (l listing) inPlaceOf(wanted string) error {
	return verdict.Mismatch(wanted, l.text).Quoting(l.seqs...)
}

// listEntries words the first few entries.
func listEntries(s *session, entries []journal.Entry) listing {
	const limit = 5
	var lines []string
	entries = slices.CompactFunc(slices.Clone(entries), func(a, b journal.Entry) bool { return a.Message == b.Message })
	for _, e := range entries {
		if slices.Contains(journal.RequestKinds, e.Kind) {
			lines = append(lines, e.Message)
		} else {
			lines = append(lines, s.Window().Quote(e.Message))
		}
	}
	return listing{firstFew(lines, limit), seqsOf(entries[:min(len(entries), limit)])}
}

func firstFew(lines []string, limit int) string {
	if len(lines) > limit {
		lines = append(lines[:limit:limit], fmt.Sprintf("%d more", len(lines)-limit))
	}
	return strings.Join(lines, "; ")
}

func seqsOf(entries []journal.Entry) []int {
	seqs := make([]int, len(entries))
	for i, e := range entries {
		seqs[i] = e.Seq
	}
	return seqs
}

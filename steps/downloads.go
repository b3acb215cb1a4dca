package steps

import (
	"regexp"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
)

// ExpectDownload holds when a file of that name, in which * is any text, was downloaded since the last action began.
func ExpectDownload(name string) flows.Step {
	return here(flows.Step{Action: "expect_download", Name: name})
}

// ExpectDownloadContaining is [ExpectDownload] for a file that also has text in it.
func ExpectDownloadContaining(name, text string) flows.Step {
	return here(flows.Step{Action: "expect_download", Name: name, Value: &text})
}

// ExpectNoDownload holds when no download began since the last action did.
func ExpectNoDownload() flows.Step { return here(flows.Step{Action: "expect_download", Not: true}) }

func downloadSteps() []*definition {
	return []*definition{{
		Action: "expect_download", Kind: assertion, Extra: []string{"match"}, NeedsDownloads: true,
		Help: "A file was downloaded, to its end, since the last action began. In its name, * is any text.",
		Phrases: slices.Concat(
			say("a file was downloaded", "the file {name} was downloaded", "the file {name} was downloaded containing {value}"),
			[]phrase{{Text: "the file {name} was downloaded containing:", Doc: "value"}},
			sayWith(negated, "no file was downloaded", "the file {name} was not downloaded", "no file {name} was downloaded containing {value}")),
		Normalize: normalizeOptionalComparison,
		Run:       expectDownload,
	}}
}

func expectDownload(s *session, step flows.Step) error {
	w, wanted := s.Window(), "a download"
	if step.Name != "" {
		wanted += " named " + w.Quote(step.Name)
	}
	name := regexp.MustCompile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(step.Name, "")), `\*`, ".*") + "$")
	var other string // what a file of the right name has instead
	return expectOccurrence(s, step.Not, occurrence{
		wanted: wanted + saying(s, step), since: w.Journal().Window(), kinds: []flows.EvidenceKind{flows.EvidenceDownload},
		matches: func(e journal.Entry) (bool, error) {
			if named := step.Name == "" || name.MatchString(e.Message); !named || step.Not && step.Value == nil {
				return named, nil
			}
			content, err := w.Console.Downloaded(s.Context(), e, step.Value != nil)
			if err != nil || says(step, content) {
				return err == nil, err
			}
			other = w.Quote(e.Message) + " with " + w.Quote(content)
			return false, nil
		},
		instead: func(all []journal.Entry) listing {
			if other != "" {
				return listing{text: other}
			}
			return listOr(s, "none since the last action began")(all)
		},
	})
}

package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

type junitRun struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Time   string       `xml:"time,attr"`
	Suites []junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped    int             `xml:"skipped,attr"`
	Time       string          `xml:"time,attr"`
	Timestamp  string          `xml:"timestamp,attr,omitempty"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name      string `xml:"name,attr"`
	Classname string `xml:"classname,attr"`
	Time      string `xml:"time,attr"`
	Outcomes  []junitOutcome
	Out       *junitText `xml:"system-out"`
}

// junitOutcome is a failure, error or skipped element, or that of an earlier try.
type junitOutcome struct {
	XMLName xml.Name
	Type    string     `xml:"type,attr,omitempty"`
	Message string     `xml:"message,attr,omitempty"`
	Text    string     `xml:",cdata"`
	Stack   *junitText `xml:"stackTrace"`
	Out     *junitText `xml:"system-out"`
}

// junitText must have been through Clean: the encoder splits a "]]>" in CDATA,
// but lets through characters that XML forbids.
type junitText struct {
	Text string `xml:",cdata"`
}

func renderJUnit(w io.Writer, r run) error {
	doc := junitRun{Name: oneLine(cmp.Or(r.Name, "verifyflow")), Time: seconds(r.DurationMS)}
	r.dir = absolute(r.dir)
	for _, s := range suites(r.Result) {
		doc.add(r.junitSuite(s))
	}
	if r.Interrupted {
		// JUnit has no word for this, and without it a killed run would read as green.
		const name = "verifyflow run"
		doc.add(junitSuite{
			Name: name, junitCounts: junitCounts{Tests: 1, Errors: 1}, Time: seconds(0), Properties: r.junitProperties(),
			Cases: []junitCase{{Name: "reaches its end", Classname: name, Time: seconds(0), Outcomes: []junitOutcome{
				{XMLName: xml.Name{Local: "error"}, Type: "interrupted", Message: interruptedMessage},
			}}},
		})
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(doc); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func (doc *junitRun) add(s junitSuite) {
	doc.Tests += s.Tests
	doc.Failures += s.Failures
	doc.Errors += s.Errors
	doc.Suites = append(doc.Suites, s)
}

func (r run) junitProperties() []junitProperty {
	var properties []junitProperty
	for _, p := range []junitProperty{{"run_id", r.RunID}, {"revision", r.Revision}, {"shard", r.Shard}} {
		if p.Value != "" {
			properties = append(properties, junitProperty{p.Name, oneLine(p.Value)})
		}
	}
	return properties
}

func (r run) className(suite string) string {
	if r.options.ClassName == nil {
		return suite
	}
	return r.options.ClassName(suite)
}

func (r run) junitSuite(s suite) junitSuite {
	out := junitSuite{Name: oneLine(r.className(s.name)), Properties: r.junitProperties()}
	if !r.Started.IsZero() {
		out.Timestamp = r.Started.UTC().Format("2006-01-02T15:04:05")
	}
	var total int64
	for _, f := range s.flows {
		c := junitCase{Name: oneLine(f.Name), Classname: out.Name, Time: seconds(f.DurationMS), Out: r.systemOut(*f)}
		element := ""
		switch verdict.AsTest(*f) {
		case flows.Failed:
			element, out.Failures = "failure", out.Failures+1
		case flows.Error, flows.Incomplete:
			element, out.Errors = "error", out.Errors+1
		case flows.Skipped:
			out.Skipped++
			c.Outcomes = append(c.Outcomes, junitOutcome{XMLName: xml.Name{Local: "skipped"}, Message: oneLine(f.Message)})
		}
		if element != "" {
			c.Outcomes = append(c.Outcomes, junitOutcome{
				XMLName: xml.Name{Local: element}, Type: strings.ReplaceAll(Label(*f), " ", "_"),
				Message: clip(headline(*f), 1000), Text: Failure(*f, ""),
			})
		}
		for _, attempt := range f.Attempts {
			c.Outcomes = append(c.Outcomes, r.junitAttempt(attempt, f.Status == flows.Passed))
		}
		out.Tests++
		out.Cases = append(out.Cases, c)
		total += f.DurationMS
	}
	out.Time = seconds(total)
	return out
}

// junitAttempt follows Maven Surefire, whose names for retries CI systems know.
func (r run) junitAttempt(attempt flows.FlowResult, passedLater bool) junitOutcome {
	prefix, kind := "rerun", "Error"
	if passedLater {
		prefix = "flaky"
	}
	if attempt.Status == flows.Failed {
		kind = "Failure"
	}
	return junitOutcome{
		XMLName: xml.Name{Local: prefix + kind}, Type: string(cmp.Or(attempt.Status, flows.Error)), Message: clip(headline(attempt), 1000),
		Stack: &junitText{Failure(attempt, "")}, Out: r.systemOut(attempt),
	}
}

func (r run) systemOut(f flows.FlowResult) *junitText {
	lines := []string{Steps(f)}
	for _, c := range f.Checks {
		if !c.Enforced && c.Status == flows.Failed { // it is among the warnings
			continue
		}
		name := "check " + c.Name
		if !c.Enforced {
			name += " (not enforced)"
		}
		lines = append(lines, oneLine(fmt.Sprintf("%-7s %s", c.Status, joinNonEmpty(": ", name, c.Message))))
	}
	if t := f.Ticket; t != nil {
		for _, c := range t.Criteria {
			lines = append(lines, oneLine(fmt.Sprintf("%-7s criterion %s", c.Status, joinNonEmpty(": ", c.ID, c.Description))))
		}
		lines = append(lines, oneLine("ticket "+t.ID+" is "+joinNonEmpty(": ", words(t.Verdict), proof(t), t.Reason)))
	}
	for _, warning := range Warnings(f) {
		lines = append(lines, "warning: "+warning)
	}
	lines = append(lines, r.attachments(f)...)
	if text := joinNonEmpty("\n", lines...); text != "" {
		return &junitText{"\n" + text + "\n"}
	}
	return nil
}

// proof says whether a fix is proven; "" for other verdicts.
func proof(t *flows.TicketResult) string {
	switch {
	case t.Verdict != flows.Fixed:
		return ""
	case t.Proven && t.Reproduction != nil:
		return "proven by run " + t.Reproduction.RunID + ", which reproduced it on revision " + t.Reproduction.Revision
	case t.Proven:
		return "proven"
	}
	return "unproven"
}

// attachments puts the failure's screenshot first, as some systems show only one.
func (r run) attachments(f flows.FlowResult) []string {
	paths := []string{failureScreenshot(f)}
	for _, e := range f.Evidence {
		paths = append(paths, e.Path)
	}
	var markers []string
	seen := map[string]bool{}
	for _, path := range paths {
		// A page can choose the name of a download, and so could close the marker.
		if seen[path] || !local(path) || strings.Contains(path, "]]") || oneLine(path) != path {
			continue
		}
		seen[path] = true
		path = filepath.Join(r.dir, filepath.FromSlash(path))
		if base := r.options.AttachmentBase; base != "" {
			path, _ = relative(base, path)
		}
		markers = append(markers, "[[ATTACHMENT|"+printable(filepath.ToSlash(path))+"]]")
	}
	return markers
}

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(max(ms, 0))/1000) }

package render

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTotals
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	File    string       `xml:"file,attr,omitempty"`
	Line    int          `xml:"line,attr,omitempty"`
	Failure *junitResult `xml:"failure"`
	Skipped *junitResult `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitResult struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit writes a suite per package and a case per edge. An edge that is
// unknown, or rejected or likely without failing the run, is skipped: it did not pass.
func JUnit(w *bufio.Writer, r *result.Report, style Style) error {
	all := junitSuites{junitTotals: junitTotals{Name: "catalog-audit"}}
	if lines := setupLines(r); len(lines) > 0 {
		all.Suites = []junitSuite{{junitTotals: junitTotals{Name: "catalog-audit settings"}, Output: junitText(alert{lines: lines})}}
	}
	add := func(v *packageView) {
		suite := v.junit(r, style)
		all.Tests += suite.Tests
		all.Failures += suite.Failures
		all.Skipped += suite.Skipped
		all.Suites = append(all.Suites, suite)
	}
	if len(r.Problems) > 0 {
		add(overall(r))
	}
	for v := range eachPackage(r) {
		add(v)
	}
	w.WriteString(xml.Header)
	enc := xml.NewEncoder(w)
	enc.Indent("", "  ")
	if err := enc.Encode(all); err != nil {
		return err
	}
	return w.WriteByte('\n')
}

func (v *packageView) junit(r *result.Report, style Style) junitSuite {
	suite := junitSuite{junitTotals: junitTotals{Name: plaintext.Line(cmp.Or(v.Name, "catalog-audit"))}}
	for _, p := range v.leadingProblems() {
		name := joined(" ", when(p.Fails || p.Unchecked, "no"), p.Kind, when(p.Bundle != "", "at "+p.Bundle), when(p.Channel != "", "in "+p.Channel))
		suite.add(joined(": ", name, when(v.Name == "", p.Message)), v.problemAlert(p), p.Unchecked)
	}
	for _, e := range v.edges {
		a := alert{at: v.locate(e.To, e.Channels...)}
		if e.needsAttention() {
			a = v.edgeAlert(r, e, style)
		}
		suite.add(e.From+" -> "+e.To, a, e.Waived || e.Warned != "" || e.Likely || e.Verdict.WorseThan(result.Conditional) || e.Unchecked())
	}
	for _, s := range v.Stranded {
		if s.Fails || s.Warned != "" {
			suite.add(s.Bundle+" reaches the head of "+s.Channel, v.strandedAlert(r, []result.Stranded{s}, style), true)
		}
	}
	suite.Output = strings.Join(lists.Map(v.adviceAlerts(r, style), junitText), "\n\n")
	return suite
}

func (s *junitSuite) add(name string, a alert, skip bool) {
	c := junitCase{Name: plaintext.Line(name), Class: s.Name, File: plaintext.Line(a.at.File), Line: a.at.Line}
	result := &junitResult{Message: plaintext.Line(a.title), Text: junitText(a)}
	switch {
	case a.severity == severityError:
		result.Type = plaintext.Line(a.rule)
		c.Failure = result
		s.Failures++
	case skip:
		c.Skipped = result
		s.Skipped++
	default:
		c.Output = result.Text
	}
	s.Tests++
	s.Cases = append(s.Cases, c)
}

// junitText defuses [[ATTACHMENT|path]], as Jenkins and GitLab attach any file that is named so.
func junitText(a alert) string { return strings.ReplaceAll(a.text(), "[[ATTACHMENT", "[ [ATTACHMENT") }

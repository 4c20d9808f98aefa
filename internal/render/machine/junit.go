package machine

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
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
func JUnit(w *bufio.Writer, r *result.Report, style render.Style) error {
	all := junitSuites{junitTotals: junitTotals{Name: "catalog-audit"}}
	if lines := view.SetupLines(r); len(lines) > 0 {
		all.Suites = []junitSuite{{junitTotals: junitTotals{Name: "catalog-audit settings"}, Output: junitText(alert{lines: lines})}}
	}
	add := func(v *view.Package) {
		suite := junit(v, r, style)
		all.Tests += suite.Tests
		all.Failures += suite.Failures
		all.Skipped += suite.Skipped
		all.Suites = append(all.Suites, suite)
	}
	if len(r.Problems) > 0 {
		add(view.Overall(r))
	}
	for v := range view.EachPackage(r) {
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

func junit(v *view.Package, r *result.Report, style render.Style) junitSuite {
	suite := junitSuite{junitTotals: junitTotals{Name: plaintext.Line(cmp.Or(v.Name, "catalog-audit"))}}
	for _, p := range v.LeadingProblems() {
		name := say.Join(" ", say.If(p.Fails || p.Unchecked, "no"), p.Kind, say.If(p.Bundle != "", "at "+p.Bundle), say.If(p.Channel != "", "in "+p.Channel))
		suite.add(say.Join(": ", name, say.If(v.Name == "", p.Message)), problemAlert(v, p), p.Unchecked)
	}
	for _, e := range v.Upgrades {
		a := alert{at: v.Locate(e.To, e.Channels...)}
		if e.NeedsAttention() {
			a = edgeAlert(v, r, e, style)
		}
		suite.add(e.From+" -> "+e.To, a, e.Waived || e.Warned != "" || e.Likely || e.Verdict.WorseThan(result.Conditional) || e.Unchecked())
	}
	for _, s := range v.Stranded {
		if s.Fails || s.Warned != "" {
			suite.add(s.Bundle+" reaches the head of "+s.Channel, strandedAlert(v, r, []result.Stranded{s}, style), true)
		}
	}
	suite.Output = strings.Join(lists.Map(adviceAlerts(v, r, style), junitText), "\n\n")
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

package machine

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// GitHub's code scanning refuses a file that is over either limit.
const (
	maxSARIFResults = 25_000
	maxSARIFGzipped = 10_000_000
)

// alertLeftOut is the rule of the result that counts those which did not fit.
const alertLeftOut = "results-left-out"

// sarifContent is what one SARIF file says.
type sarifContent struct {
	results []alert
	// configuration holds the settings and the stale waivers, which have no place in the catalog to point at.
	configuration []alert
	// leftOut holds sentences that count what is not among the results.
	leftOut []string
}

// SARIF writes the alerts for code scanning. Unless style.All is set, it keeps
// to what GitHub takes.
func SARIF(w *bufio.Writer, r *result.Report, style render.Style) error {
	var content sarifContent
	if lines := view.SetupLines(r); len(lines) > 0 {
		content.configuration = []alert{{severity: severityNote, lines: lines}}
	}
	waived := 0
	for _, a := range alerts(r, style) {
		switch {
		case a.rule == alertWaiver:
			content.configuration = append(content.configuration, a)
		case len(a.waivedFor) > 0 && !style.All:
			waived++
		default:
			content.results = append(content.results, a)
		}
	}
	if waived > 0 {
		content.leftOut = []string{fmt.Sprintf("Left out, as GitHub ignores suppressions: %s. --all includes %s.",
			say.Count(waived, "waived upgrade"), say.Agree(waived, "it", "them"))}
	}
	for room := style.Limit(maxSARIFResults); ; {
		fitted := content.cutTo(room)
		text, err := fitted.marshal(r)
		if err != nil {
			return err
		}
		if style.All || room == 1 || len(text) <= maxSARIFGzipped || gzippedSize(text) <= maxSARIFGzipped {
			_, err = w.Write(text)
			return err
		}
		room = max(len(fitted.results)*3/4, 1)
	}
}

// cutTo keeps the gravest results, or all if room is zero. The first result then
// counts the others, since people read alerts and seldom see notifications.
func (c sarifContent) cutTo(room int) sarifContent {
	if room == 0 || len(c.results) <= room {
		return c
	}
	sorted := gravestFirst(c.results)
	kept, rest := sorted[:room-1], sorted[room-1:]
	message := fmt.Sprintf("Left out to fit GitHub's limits: %s (%s). --all includes them.",
		say.Count(len(rest), "more result"), countedByLevel(rest, func(s severity) string { return string(s) }))
	// It has the gravest level in the file, because GitHub shows only the 5,000 gravest results.
	count := alert{severity: sorted[0].severity, rule: alertLeftOut, name: alertLeftOut, lines: []string{message}}
	c.results, c.leftOut = append([]alert{count}, kept...), append(slices.Clone(c.leftOut), message)
	return c
}

func gzippedSize(text []byte) int {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(text) // a bytes.Buffer cannot fail
	_ = w.Close()
	return packed.Len()
}

func (c sarifContent) marshal(r *result.Report) ([]byte, error) {
	driver := sarif.NewDriver("catalog-audit")
	if r.Tool.Version != "" {
		driver.WithVersion(r.Tool.Version)
	}
	run := sarif.NewRun(*sarif.NewTool(driver))
	index, source := map[string]int{}, sourceURI(r)
	for _, a := range c.results {
		if _, ok := index[a.rule]; !ok {
			index[a.rule] = len(driver.Rules)
			driver.Rules = append(driver.Rules, sarifRule(r, a.rule))
		}
		run.Results = append(run.Results, a.sarifResult(source).WithRuleIndex(index[a.rule]))
	}
	if len(c.configuration)+len(c.leftOut) > 0 {
		invocation := run.AddInvocation(true)
		invocation.ToolConfigurationNotifications = lists.Map(c.configuration, func(a alert) *sarif.Notification {
			return sarifNotification(a.severity, a.text())
		})
		invocation.ToolExecutionNotifications = lists.Map(c.leftOut, func(text string) *sarif.Notification {
			return sarifNotification(severityNote, text)
		})
	}
	compact, err := jsonfmt.Marshal(sarif.Report{
		Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: string(sarif.Version210), Runs: []*sarif.Run{run},
	})
	if err != nil {
		return nil, err
	}
	return append(jsonfmt.Layout{Levels: 6}.Append(nil, compact), '\n'), nil
}

func sarifRule(r *result.Report, id string) *sarif.ReportingDescriptor {
	rule := alertRule(r, id)
	if id == alertLeftOut {
		rule = result.Rule{ID: id, Meaning: "There are more results than GitHub takes.", Fix: "Read the HTML or JSON report, or audit fewer packages at a time."}
	}
	optional := func(text string) *sarif.MultiformatMessageString {
		if text == "" {
			return nil
		}
		return sarif.NewMultiformatMessageString(sarifText(text))
	}
	return &sarif.ReportingDescriptor{
		ID: rule.ID, ShortDescription: optional(cmp.Or(rule.Meaning, rule.ID, "A finding.")), FullDescription: optional(rule.Why), Help: optional(rule.Fix),
	}
}

func sarifNotification(level severity, text string) *sarif.Notification {
	return &sarif.Notification{Level: string(level), Message: sarif.NewTextMessage(sarifText(text))}
}

// sarifResult places an alert that has no file of its own at the source.
func (a alert) sarifResult(source string) *sarif.Result {
	name, uri := plaintext.Line(a.name), source
	if a.at.File != "" {
		uri = fileURI(a.at.File)
	}
	out := sarif.NewRuleResult(a.rule).WithLevel(string(a.severity)).WithMessage(sarif.NewTextMessage(sarifText(a.text())))
	out.AddLocation(&sarif.Location{
		PhysicalLocation: &sarif.PhysicalLocation{
			ArtifactLocation: sarif.NewSimpleArtifactLocation(uri), Region: sarif.NewRegion().WithStartLine(max(a.at.Line, 1)),
		},
		LogicalLocations: []*sarif.LogicalLocation{{FullyQualifiedName: &name}},
	})
	out.PartialFingerprints = map[string]any{"catalogAudit/v1": fmt.Sprintf("%.12x", sha256.Sum256([]byte(name)))}
	for _, same := range lists.Group(a.waivedFor, plaintext.Prose) {
		reason := plaintext.Prose(same[0])
		// The library writes null for any of these that is unset, which SARIF's schema forbids.
		out.AddSuppression(&sarif.Suppression{
			Kind: "external", Justification: &reason, Status: new("accepted"), Location: &sarif.Location{},
			Guid: new(uuid.NewSHA1(uuid.Nil, []byte(name+"\n"+reason)).String()),
		})
	}
	switch a.change {
	case result.New, result.Unchanged:
		out.WithBaselineState(string(a.change))
	case result.Fixed:
		out.WithBaselineState("updated")
	}
	return out
}

var sarifPlaceholder = regexp.MustCompile(`\{\d+\}`)

// sarifText escapes [links](target) and {0} placeholders, which SARIF expands even in plain text.
func sarifText(text string) string {
	return sarifPlaceholder.ReplaceAllString(strings.ReplaceAll(text, "](", "] ("), "{$0}")
}

var windowsDrive = regexp.MustCompile(`^[A-Za-z]:/`)

// sourceURI stands in for a file, as code scanning refuses a result that names none.
func sourceURI(r *result.Report) string {
	if r.Catalog.Kind == result.FromPair || r.Catalog.Kind == result.FromStdin {
		return string(r.Catalog.Kind)
	}
	return fileURI(strings.TrimPrefix(r.Catalog.Source, "docker://"))
}

// fileURI keeps a relative path relative, as code scanning resolves it against the repository.
func fileURI(file string) string {
	// Saving a report as JSON replaces bytes that are not UTF-8. Doing the same here gives both one URI.
	u := url.URL{Path: path.Clean(string([]rune(file)))}
	if windowsDrive.MatchString(u.Path) {
		u.Path = "/" + u.Path
	}
	if path.IsAbs(u.Path) {
		u.Scheme = "file"
	}
	return u.String()
}

package machine

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// GitHub keeps this many annotations of each level from one step, and drops the rest.
const annotationsPerLevel = 10

// GitHub writes workflow commands, then the outcome as a plain line.
func GitHub(w *bufio.Writer, r *result.Report, style render.Style) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	var rest []alert
	shown := map[severity]int{}
	all := gravestFirst(foldedByTarget(alerts(r, style), style))
	if lines := view.Cautions(r); len(lines) > 0 {
		all = slices.Insert(all, 0, alert{severity: severityWarning, title: "For reviewers", lines: lines})
	}
	for _, a := range all {
		if !style.All && (a.old || shown[a.severity] == annotationsPerLevel) {
			rest = append(rest, a)
			continue
		}
		shown[a.severity]++
		fmt.Fprintf(w, "::%s %s::%s\n", annotationLevel(a.severity), say.Join(",",
			say.If(a.at.File != "", "file="+property.Replace(plaintext.Line(strings.TrimPrefix(a.at.File, "./")))),
			say.If(a.at.Line > 0, "line="+strconv.Itoa(a.at.Line)),
			"title="+property.Replace(plaintext.Line(a.title))), data.Replace(a.text()))
	}
	if len(rest) > 0 {
		fmt.Fprintf(w, "Not shown: %s (%s). --all shows %s.\n",
			say.Count(len(rest), "more annotation"), countedByLevel(rest, annotationLevel), say.Agree(len(rest), "it", "them"))
	}
	if words := say.Join(" ", view.FoundWords(r), view.SetupWords(r.Settings)); words != "" {
		fmt.Fprintln(w, plaintext.Line(words))
	}
	word, reason := view.OutcomeWords(r)
	_, err := fmt.Fprintf(w, "%s: %s\n", word, plaintext.Line(reason))
	return err
}

func annotationLevel(s severity) string {
	if s == severityNote {
		return "notice"
	}
	return string(s)
}

// foldedByTarget keeps, of the edges into one bundle that have one verdict, that from the latest source,
// which has all of the bundle's own causes. The others would stand on the same line, and crowd out other bundles.
func foldedByTarget(all []alert, style render.Style) []alert {
	type key struct {
		severity      severity
		verdict       result.Verdict
		target, apart string
		old           bool
	}
	groups := lists.Group(all, func(a alert) key {
		return key{a.severity, a.verdict, a.target, say.If(style.All || a.target == "" || a.rule == alertUnknown, a.name+a.text()), a.old}
	})
	return lists.Map(groups, func(same []alert) alert {
		a, others := same[len(same)-1], lists.Map(same[:len(same)-1], func(a alert) string { return a.source })
		if len(others) > 0 && a.target != "" {
			slices.Reverse(others)
			a.gravity = slices.Max(lists.Map(same, alert.rank))
			a.lines = slices.Insert(slices.Clone(a.lines), 1, "Also "+string(a.verdict)+", and maybe for more reasons: from "+say.List(others, view.ShownItems)+".")
		}
		return a
	})
}

package machine

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Mermaid refuses a graph of over 500 edges or 50,000 characters.
const shownArrows = 300

// Mermaid writes Markdown with a fenced graph per package, as one Mermaid
// text can hold only one graph.
func Mermaid(w *bufio.Writer, r *result.Report, style render.Style) error {
	for _, line := range slices.Concat(view.SetupLines(r), view.Overall(r).LeadingProblemLines()) {
		w.WriteString(plaintext.Markdown(line) + "\n\n")
	}
	gap := ""
	for v := range view.EachPackage(r) {
		fmt.Fprintf(w, "%s## %s\n\n", gap, plaintext.Code(v.Name))
		for _, line := range v.LeadingProblemLines() {
			w.WriteString(plaintext.Markdown(line) + "\n\n")
		}
		w.WriteString(view.CountWords(v.Counts) + ".")
		gap = "\n"
		edges := arrows(v, style.Limit(shownArrows))
		if rest := len(v.Upgrades) - len(edges); rest > 0 {
			fmt.Fprintf(w, " Not drawn: %s, the oldest that OLM would not choose first. `--all` draws them.", say.Number(rest))
		}
		if n := v.Tally.Hypothetical.Total; n > 0 {
			fmt.Fprintf(w, " %s hypothetical, as OLM v1 cannot install the source.", say.Number(n)+say.Agree(n, " is", " are"))
		}
		for _, line := range v.AssumptionLines() {
			w.WriteString(" " + plaintext.Markdown(line))
		}
		w.WriteString(" A thick arrow is OLM's own choice.\n\n```mermaid\nflowchart LR\n")
		flowchart(v, w, edges)
		w.WriteString("```\n")
	}
	return nil
}

// arrows picks the edges to draw: OLM's choices and replaces before skips, and new before old.
func arrows(v *view.Package, limit int) []*view.Edge {
	ranked := slices.Clone(v.Upgrades)
	slices.Reverse(ranked)
	slices.SortStableFunc(ranked, func(a, b *view.Edge) int {
		return cmp.Or(sorting.TrueFirst(v.IsChosen(a, ""), v.IsChosen(b, "")), sorting.TrueFirst(slices.Contains(a.Via, "replaces"), slices.Contains(b.Via, "replaces")))
	})
	ranked, rest := lists.First(ranked, limit)
	return lists.Filter(v.Upgrades, func(e *view.Edge) bool { return rest == 0 || slices.Contains(ranked, e) })
}

func flowchart(v *view.Package, w *bufio.Writer, edges []*view.Edge) {
	names := slices.Concat(view.SourcesOf(edges), view.TargetsOf(edges))
	if len(edges) == len(v.Upgrades) {
		names = append(names, lists.Map(v.Bundles, view.BundleName)...)
	}
	// Node IDs are numbers, so that no catalog text is ever syntax.
	id := map[string]int{}
	for i, name := range v.InVersionOrder(names) {
		id[name] = i
		heads := lists.Map(lists.Filter(v.Channels, func(c result.Channel) bool { return c.Head == name }), func(c result.Channel) string { return c.Name })
		stranded := slices.ContainsFunc(v.Stranded, func(s result.Stranded) bool { return s.Bundle == name })
		notes := say.Join(", ", say.If(len(heads) > 0, "head of "+say.List(heads, 3)), say.If(stranded, "stranded"),
			say.If(v.BundleNamed(name).Deprecation != "", "deprecated"))
		fmt.Fprintf(w, "  b%d[%s]\n", i, plaintext.Mermaid(v.Label(name)+say.If(notes != "", " ("+notes+")")))
	}
	lines := map[result.Verdict][]string{}
	for i, e := range edges {
		arrow := "-->"
		if v.IsChosen(e, "") {
			arrow = "==>"
		}
		fmt.Fprintf(w, "  b%d %s%s b%d\n", id[e.From], arrow, say.If(e.NeedsAttention() || e.NoCluster, "|"+plaintext.Mermaid(view.VerdictWords(e))+"|"), id[e.To])
		lines[e.Verdict] = append(lines[e.Verdict], strconv.Itoa(i))
	}
	for _, paint := range []struct {
		verdict result.Verdict
		colour  string
	}{{result.Rejected, "#d1242f"}, {result.Unknown, "#8250df"}, {result.Conditional, "#bf8700"}} {
		if indexes := lines[paint.verdict]; len(indexes) > 0 {
			fmt.Fprintf(w, "  linkStyle %s stroke:%s\n", strings.Join(indexes, ","), paint.colour)
		}
	}
}

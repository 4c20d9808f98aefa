package render

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Mermaid refuses a graph of over 500 edges or 50,000 characters.
const shownArrows = 300

// Mermaid writes Markdown with a fenced graph per package, as one Mermaid
// text can hold only one graph.
func Mermaid(w *bufio.Writer, r *result.Report, style Style) error {
	for _, line := range slices.Concat(setupLines(r), overall(r).leadingProblemLines()) {
		w.WriteString(plaintext.Markdown(line) + "\n\n")
	}
	gap := ""
	for v := range eachPackage(r) {
		fmt.Fprintf(w, "%s## %s\n\n", gap, plaintext.Code(v.Name))
		for _, line := range v.leadingProblemLines() {
			w.WriteString(plaintext.Markdown(line) + "\n\n")
		}
		w.WriteString(countWords(v.counts) + ".")
		gap = "\n"
		edges := v.arrows(style.limit(shownArrows))
		if rest := len(v.edges) - len(edges); rest > 0 {
			fmt.Fprintf(w, " Not drawn: %s, the oldest that OLM would not choose first. `--all` draws them.", number(rest))
		}
		if n := v.tally.hypothetical.Total; n > 0 {
			fmt.Fprintf(w, " %s hypothetical, as OLM v1 cannot install the source.", number(n)+agree(n, " is", " are"))
		}
		for _, line := range v.assumptionLines() {
			w.WriteString(" " + plaintext.Markdown(line))
		}
		w.WriteString(" A thick arrow is OLM's own choice.\n\n```mermaid\nflowchart LR\n")
		v.flowchart(w, edges)
		w.WriteString("```\n")
	}
	return nil
}

// arrows picks the edges to draw: OLM's choices and replaces before skips, and new before old.
func (v *packageView) arrows(limit int) []*edgeView {
	ranked := slices.Clone(v.edges)
	slices.Reverse(ranked)
	slices.SortStableFunc(ranked, func(a, b *edgeView) int {
		return cmp.Or(sorting.TrueFirst(v.isChosen(a, ""), v.isChosen(b, "")), sorting.TrueFirst(slices.Contains(a.Via, "replaces"), slices.Contains(b.Via, "replaces")))
	})
	ranked, rest := firstOf(ranked, limit)
	return lists.Filter(v.edges, func(e *edgeView) bool { return rest == 0 || slices.Contains(ranked, e) })
}

func (v *packageView) flowchart(w *bufio.Writer, edges []*edgeView) {
	names := slices.Concat(sourcesOf(edges), targetsOf(edges))
	if len(edges) == len(v.edges) {
		names = append(names, lists.Map(v.Bundles, bundleName)...)
	}
	// Node IDs are numbers, so that no catalog text is ever syntax.
	id := map[string]int{}
	for i, name := range v.inVersionOrder(names) {
		id[name] = i
		heads := lists.Map(lists.Filter(v.Channels, func(c result.Channel) bool { return c.Head == name }), func(c result.Channel) string { return c.Name })
		stranded := slices.ContainsFunc(v.Stranded, func(s result.Stranded) bool { return s.Bundle == name })
		notes := joined(", ", when(len(heads) > 0, "head of "+listed(heads, 3)), when(stranded, "stranded"),
			when(v.bundle(name).Deprecation != "", "deprecated"))
		fmt.Fprintf(w, "  b%d[%s]\n", i, plaintext.Mermaid(v.label(name)+when(notes != "", " ("+notes+")")))
	}
	lines := map[result.Verdict][]string{}
	for i, e := range edges {
		arrow := "-->"
		if v.isChosen(e, "") {
			arrow = "==>"
		}
		fmt.Fprintf(w, "  b%d %s%s b%d\n", id[e.From], arrow, when(e.needsAttention() || e.hypothetical, "|"+plaintext.Mermaid(verdictWords(e))+"|"), id[e.To])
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

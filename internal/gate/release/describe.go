package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Table describes the releases for people: a row of titles, and then one for each
// release, with neighbours that do not differ as one.
type Table [][]string

// UpstreamTable describes the releases of OLM v1.
func UpstreamTable() Table {
	table := Table{slices.Concat([]string{"--olm"}, v1Titles)}
	first := ""
	for i, row := range upstream {
		first = cmp.Or(first, row.name)
		if i+1 < len(upstream) && slices.Equal(upstream[i+1].cells(), row.cells()) {
			continue
		}
		name := first
		if first != row.name {
			name += " to " + row.name
		}
		table, first = append(table, slices.Concat([]string{name}, row.cells())), ""
	}
	return table
}

// OpenShiftTable describes the releases of OpenShift, and their classic OLM.
func OpenShiftTable() Table {
	table := Table{{"--openshift", "Kubernetes", "v0 validates", "v0 lacks", "OLM v1"}}
	for _, row := range openShift {
		table = append(table, []string{row.name, row.kube, either(row.v0.OneSchema, "one schema", "each version"), kinds(row.v0.UnsupportedKinds), row.v1.likeness()})
	}
	return table
}

var v1Titles = []string{"Preflight", "Webhooks", "Install modes", "Largest Helm release", "Installs as", "Lacks", "Manifests are", "Build metadata"}

func (r v1) cells() []string {
	return []string{
		r.engine.name, either(r.NoWebhooks, "refused", "installed"), either(r.WatchesOneNamespace, "All, Single, Own", "AllNamespaces"), r.largest(),
		either(r.UsesAccount, "the extension's account", "itself"), kinds(r.UnsupportedKinds), either(r.Templates, "templates", "text"), either(r.NoTieBreak, "is ignored", "breaks ties"),
	}
}

// likeness names the upstream release of OLM v1 that has the same preflight
// and otherwise differs least, and says how it differs.
func (r *v1) likeness() string {
	if r == nil {
		return "none"
	}
	var best []string
	for _, row := range upstream {
		words := []string{"as " + row.name}
		for i, cell := range r.cells() {
			if cell != row.cells()[i] {
				words = append(words, strings.ToLower(v1Titles[i][:1])+v1Titles[i][1:]+": "+cell)
			}
		}
		if row.engine.name == r.engine.name && (best == nil || len(words) < len(best)) {
			best = words
		}
	}
	return strings.Join(best, "; ")
}

func either(holds bool, then, otherwise string) string {
	if holds {
		return then
	}
	return otherwise
}

func kinds(names []string) string { return cmp.Or(strings.Join(names, ", "), "-") }

func (r v1) largest() string {
	if r.MaxReleaseBytes == 0 {
		return "11 MiB"
	}
	return fmt.Sprintf("%d MiB", r.MaxReleaseBytes>>20)
}

// Newest names the releases of OLM v1 that plain "v1" stands for.
func Newest() string {
	table := UpstreamTable()
	return strings.NewReplacer("v", "", " to ", "-").Replace(table[len(table)-1][0])
}

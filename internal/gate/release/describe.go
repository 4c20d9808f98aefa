package release

import (
	"cmp"
	"fmt"
	"strings"
)

// Table describes the releases for people: a row of titles, and then one for each
// release, with neighbours that do not differ as one.
type Table [][]string

// UpstreamTable describes the releases of OLM v1.
func UpstreamTable() Table {
	table := Table{{"--olm", "Preflight", "Webhooks", "Install modes", "Largest release", "Installs as"}}
	first := ""
	for i, row := range upstream {
		first = cmp.Or(first, row.name)
		if i+1 < len(upstream) && upstream[i+1].v1 == row.v1 {
			continue
		}
		name, modes := first, "AllNamespaces"
		if first != row.name {
			name += " to " + row.name
		}
		if row.WatchesOneNamespace {
			modes = "All, Single, Own"
		}
		table, first = append(table, []string{name, row.engine.name, row.webhooks(), modes, row.largest(), row.installer()}), ""
	}
	return table
}

// OpenShiftTable describes the releases of OpenShift.
func OpenShiftTable() Table {
	table := Table{{"--openshift", "Kubernetes", "v0 validates", "v0 lacks", "v1 preflight", "v1 webhooks", "v1 largest release"}}
	for _, row := range openShift {
		cells := []string{row.name, row.kube, "each version", cmp.Or(strings.Join(row.v0.UnsupportedKinds, ", "), "-"), "no OLM v1", "-", "-"}
		if row.v0.OneSchema {
			cells[2] = "one schema"
		}
		if row.v1 != nil {
			copy(cells[4:], []string{row.v1.engine.name, row.v1.webhooks(), row.v1.largest()})
		}
		table = append(table, cells)
	}
	return table
}

func (r v1) webhooks() string {
	if r.NoWebhooks {
		return "refused"
	}
	return "installed"
}

func (r v1) installer() string {
	if r.UsesAccount {
		return "the extension's account"
	}
	return "itself"
}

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

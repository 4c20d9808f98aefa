package release

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Choice is the platform as a user names it.
type Choice struct {
	// OLM is a name for which IsOLM holds.
	OLM  string
	Kube string
	// OpenShift is as ParseOpenShift returns it.
	OpenShift []string
}

// DefaultOLM counts where the user names no OLM. Neither OLM alone runs every operator on every cluster.
const DefaultOLM = result.Both

// DefaultFailOn is the level that fails a run where the user names none. Only classic OLM makes an upgrade
// likely to fail, so the level is lower for OLM v1, unless OpenShift is named: its older releases have only classic OLM.
func DefaultFailOn(olm string, openShift []string) result.FailOn {
	if (result.Platform{OLM: olm}).Line() == result.V1 && len(openShift) == 0 {
		return result.FailOnRejected
	}
	return result.FailOnLikely
}

// v1Pattern matches each release in the table, and any later one.
var v1Pattern = regexp.MustCompile(`^v1\.(0|[1-9]\d?)$`)

// IsOLM reports whether a name is one of OLMs, or a later release of OLM v1.
func IsOLM(name string) bool {
	return slices.Contains(OLMs(), name) || v1Pattern.MatchString(name)
}

// OLMs lists the values of Choice.OLM that are known.
func OLMs() []string {
	names := []string{result.V1, result.V0, result.Both}
	for _, row := range upstream {
		names = append(names, row.name)
	}
	return names
}

// OpenShifts lists the releases of OpenShift that are known.
func OpenShifts() (names []string) {
	for _, row := range openShift {
		names = append(names, row.name)
	}
	return names
}

// WithoutV1 keeps the releases of OpenShift that have no OLM v1.
func WithoutV1(releases []string) []string {
	return slices.DeleteFunc(slices.Clone(releases), func(name string) bool {
		row, _ := rowOf(name)
		return row.v1 != nil
	})
}

// rowOf gives the newest row for a release that is not known.
func rowOf(name string) (row openShiftRow, known bool) {
	if i := slices.Index(OpenShifts(), name); i >= 0 {
		return openShift[i], true
	}
	return openShift[len(openShift)-1], false
}

// Targets gives one target for each OpenShift release, or a single one if none is named.
func Targets(c Choice) (targets []gate.Target, warnings []string, err error) {
	kube, err := kubeversion.Parse(c.Kube)
	if err != nil {
		return nil, nil, err
	}
	if !IsOLM(c.OLM) {
		return nil, nil, fmt.Errorf("there is no OLM %q%s", c.OLM, suggest.Hint(c.OLM, OLMs()))
	}
	plain := gate.Target{Platform: result.Platform{OLM: c.OLM}, Kube: kube}
	if v1Pattern.MatchString(c.OLM) {
		if len(c.OpenShift) > 0 {
			return nil, nil, fmt.Errorf("--olm %s contradicts --openshift, which sets the release of OLM; pass --olm v1, or drop --openshift", c.OLM)
		}
		i := slices.IndexFunc(upstream, func(row upstreamRow) bool { return row.name == c.OLM })
		if i < 0 {
			i = len(upstream) - 1
			warnings = []string{"OLM " + c.OLM + " is newer than this program knows, and is judged as " + upstream[i].name}
		}
		plain.Engine, plain.V1 = upstream[i].engine.Engine, upstream[i].V1Release
	}
	if len(c.OpenShift) == 0 {
		return []gate.Target{plain}, warnings, nil
	}
	return c.onOpenShift(plain)
}

func (c Choice) onOpenShift(plain gate.Target) (targets []gate.Target, warnings []string, err error) {
	var beyond, withoutV1 []string
	if c.OLM == result.V1 {
		withoutV1 = WithoutV1(c.OpenShift)
	}
	for _, name := range c.OpenShift {
		row, known := rowOf(name)
		if !known {
			beyond = append(beyond, name)
		}
		target := row.target(name, c.OLM)
		if plain.Kube.Given() && plain.Kube.Minor() != target.Kube.Minor() {
			return nil, nil, fmt.Errorf("--kube-version %s contradicts --openshift %s, which is judged with Kubernetes %s; drop one", c.Kube, name, row.kube)
		}
		if plain.Kube.Given() {
			target.Kube = plain.Kube
		}
		targets = append(targets, target)
	}
	if len(withoutV1) == len(targets) {
		first := openShift[slices.IndexFunc(openShift, func(row openShiftRow) bool { return row.v1 != nil })]
		return nil, nil, fmt.Errorf("OpenShift %s has no OLM v1, which came with %s; drop --olm v1 to judge it for classic OLM", Words(withoutV1), first.name)
	}
	if len(withoutV1) > 0 {
		warnings = append(warnings, "OpenShift "+Words(withoutV1)+" has no OLM v1, and is judged for classic OLM")
	}
	if len(beyond) > 0 {
		warnings = append(warnings, "OpenShift "+Words(beyond)+" is newer than this program knows, and is judged as "+openShift[len(openShift)-1].name)
	}
	return targets, warnings, nil
}

func (row openShiftRow) target(name, olm string) gate.Target {
	kube, _ := kubeversion.Parse(row.kube) // a test reads every row
	target := gate.Target{Platform: result.Platform{OLM: result.V0}, OpenShift: name, Kube: kube, APIGroups: openShiftGroups, V0: row.v0}
	if row.v1 != nil {
		target.OLM, target.Engine, target.V1 = olm, row.v1.engine.Engine, row.v1.V1Release
	}
	return target
}

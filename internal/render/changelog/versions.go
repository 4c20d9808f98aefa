package changelog

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// crdVersion is one version of a CRD.
type crdVersion struct {
	def     *crd.CRD
	version string
}

func (e crdVersion) schema() *schema.Node { return e.def.Version(e.version).Schema }

func (e crdVersion) head() *v1.CustomResourceDefinitionVersion {
	i := slices.IndexFunc(e.def.Versions(), func(v crd.Version) bool { return v.Name == e.version })
	return &e.def.Head().Spec.Versions[i]
}

// servedVersions lists the oldest first.
func servedVersions(c *crd.CRD) (names []string) {
	for _, v := range c.Versions() {
		if v.Served {
			names = append(names, v.Name)
		}
	}
	slices.SortFunc(names, compareVersions)
	return slices.Compact(names)
}

// compareVersions orders by age. Kubernetes' own order is by stability, and
// would have v1 follow v2alpha1.
func compareVersions(a, b string) int {
	return cmp.Or(slices.Compare(versionRank(a), versionRank(b)), strings.Compare(a, b))
}

var versionPart = regexp.MustCompile(`\d+|alpha|beta`)

func versionRank(name string) (rank []int) {
	for _, part := range versionPart.FindAllString(name, -1) {
		number, err := strconv.Atoi(part)
		if err != nil {
			number = map[string]int{"alpha": -2, "beta": -1}[part]
		}
		rank = append(rank, number)
	}
	return append(rank, 0)
}

type migrationStep struct{ from, to string }

// migrationSteps leads to each new version from the one before it, and from
// each dropped version to the latest. Both lists have the oldest first.
func migrationSteps(was, is []string) (steps []migrationStep) {
	for _, to := range slices.Backward(without(is, was)) {
		if i, _ := slices.BinarySearchFunc(was, to, compareVersions); i > 0 {
			steps = append(steps, migrationStep{was[i-1], to})
		}
	}
	if len(is) == 0 {
		return steps
	}
	for _, from := range slices.Backward(without(was, is)) {
		if step := (migrationStep{from, is[len(is)-1]}); !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	return steps
}

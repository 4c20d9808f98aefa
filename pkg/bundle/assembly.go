package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// assembly gathers objects into a Bundle.
type assembly struct {
	parser   *manifest.Parser
	budget   manifest.Budget
	bundle   Bundle
	csv      *manifest.CSV
	csvFile  string
	crds     map[string]definition
	err      error // the first one
	conflict error // the first two different CRDs of one name
}

type definition struct {
	crd  *crd.CRD
	file string
}

func (a *assembly) parse(data []byte) *manifest.File { return a.budget.Parse(a.parser, data) }

// fail records err, if it is the first error.
func (a *assembly) fail(file string, err error) {
	if a.err == nil && err != nil {
		a.err = fmt.Errorf("%s: %w", file, err)
	}
}

func (a *assembly) quirk(file string, cause rule.Cause) {
	a.bundle.Quirks = append(a.bundle.Quirks, Quirk{file, string(cause)})
}

func (a *assembly) obstruct(cause rule.Cause) {
	a.bundle.Obstacles = append(a.bundle.Obstacles, string(cause))
}

func (a *assembly) addFile(name string, file *manifest.File) {
	for _, object := range file.Objects {
		a.addObject(name, object)
	}
	a.fail(name, file.Err)
	if file.Misread {
		a.quirk(name, rule.QuirkEncoding)
		a.obstruct(rule.ObstacleUndecodable)
	}
}

func (a *assembly) addObject(file string, object manifest.Object) {
	a.fail(file, object.Err)
	switch {
	case object.CRD != nil:
		a.addCRD(file, object.CRD)
	case object.CSV != nil:
		if a.csv != nil {
			a.quirk(file, rule.QuirkCSVTwice)
		}
		a.csv, a.csvFile = object.CSV, file
	case object.Kind == "":
		a.quirk(file, rule.QuirkNoKind)
		a.obstruct(rule.ObstacleUndecodable)
		return
	default:
		if !isSupportedKind(object.Kind) {
			a.obstruct(rule.ObstacleKind)
		}
		return
	}
	if object.Late {
		a.quirk(file, rule.QuirkLate)
	}
	if object.Listed {
		a.quirk(file, rule.QuirkListed)
	}
}

func (a *assembly) addCRD(file string, c *crd.CRD) {
	if earlier, twice := a.crds[c.Name()]; twice {
		a.quirk(file, rule.QuirkCRDTwice)
		a.obstruct(rule.ObstacleCRDTwice)
		if a.conflict == nil && earlier.crd.Digest() != c.Digest() {
			a.conflict = fmt.Errorf("%s and %s define the CRD %q differently", earlier.file, file, c.Name())
		}
	}
	if a.crds == nil {
		a.crds = map[string]definition{}
	}
	a.crds[c.Name()] = definition{c, file}
}

func (a *assembly) requireComplete() {
	if a.csv == nil {
		a.err = cmp.Or(a.err, fmt.Errorf("the bundle holds no %s", manifest.KindCSV))
		return
	}
	for _, name := range a.csv.Owned() {
		if _, present := a.crds[name]; !present {
			a.fail(a.csvFile, fmt.Errorf("the CSV owns the CRD %q, which no manifest defines", name))
			return
		}
	}
}

func (a *assembly) finish() (*Bundle, error) {
	b := a.bundle
	if csv := a.csv; csv != nil {
		b.Name, b.Version, b.MinKubeVersion, b.Examples = csv.Name, csv.Version, csv.MinKubeVersion, csv.Examples
		b.Replaces, b.Skips, b.SkipRange = csv.Replaces, csv.Skips, csv.SkipRange
		b.Obstacles = append(b.Obstacles, csvObstacles(csv)...)
	}
	if a.err != nil {
		return &Bundle{Name: b.Name, Package: b.Package, Version: b.Version}, a.err
	}
	for _, name := range slices.Sorted(maps.Keys(a.crds)) {
		c := a.crds[name].crd
		if a.csv != nil {
			if webhook := a.csv.ConversionWebhook(name); webhook != nil {
				c = c.WithCSVWebhook(webhook.AdmissionReviewVersions...)
			}
		}
		b.CRDs = append(b.CRDs, (*crdcheck.CRD)(c))
	}
	slices.Sort(b.Obstacles)
	slices.SortFunc(b.Quirks, func(x, y Quirk) int { return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Message, y.Message)) })
	b.Obstacles, b.Quirks = slices.Compact(b.Obstacles), slices.Compact(b.Quirks)
	return &b, nil
}

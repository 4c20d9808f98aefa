package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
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
	earlyCSV bool // some CSV is the first document of its file
	crds     map[string]definition
	others   []gate.Object
	lister   manifest.Lister
	scale    manifest.Scale
	measured manifest.Measures // before the files were cut down for the cache
	err      error             // the first one
	conflict error             // the first two different CRDs of one name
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
	if len(file.Objects) > 0 && file.Objects[0].Listed && !file.Objects[0].Late {
		a.others = append(a.others, gate.Object{Kind: "List", Only: gate.V0}) // which OLM v0 does not open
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
		a.csv, a.csvFile, a.earlyCSV = object.CSV, file, a.earlyCSV || !object.Late
	case object.Kind == "":
		a.quirk(file, rule.QuirkNoKind)
		a.obstruct(rule.ObstacleUndecodable)
		return
	default:
		if !isSupportedKind(object.Kind) {
			a.obstruct(rule.ObstacleKind)
		}
		if object.Late || object.Listed {
			a.addOther(object, gate.V1)
		} else {
			a.addOther(object, gate.Both)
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

func (a *assembly) addOther(object manifest.Object, only gate.OLMs) {
	if object.Other != nil {
		other := *object.Other
		other.Only = only
		a.others = append(a.others, other)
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
			a.fail(a.csvFile, fmt.Errorf("the CSV owns the CRD %q, which no manifest defines; OLM v1 refuses such a bundle", name))
			return
		}
	}
}

func (a *assembly) finish() (*Bundle, error) {
	b, lister := a.bundle, a.lister
	if csv := a.csv; csv != nil {
		b.Name, b.Version, b.MinKubeVersion, b.Examples = csv.Name, csv.Version, csv.MinKubeVersion, csv.Examples
		b.Replaces, b.Skips, b.SkipRange = csv.Replaces, csv.Skips, csv.SkipRange
	}
	if a.err != nil {
		return &Bundle{Facts: Facts{Name: b.Name, Package: b.Package, Version: b.Version}, lister: &lister}, a.err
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
	var content *install.Content
	if a.csv != nil {
		admission := a.parser.Admit(a.csv)
		b.Obstacles = append(b.Obstacles, csvObstacles(a.csv, admission)...)
		content = a.content(admission)
	}
	slices.Sort(b.Obstacles)
	slices.SortFunc(b.Quirks, func(x, y Quirk) int { return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Message, y.Message)) })
	b.Obstacles, b.Quirks = slices.Compact(b.Obstacles), slices.Compact(b.Quirks)
	b.Content, b.lister = content, &lister
	if content != nil {
		for _, obstacle := range b.Obstacles {
			content.Obstacles = append(content.Obstacles, rule.Cause(obstacle))
		}
		if b.AnnotationsErr != nil {
			content.NoPackage = b.AnnotationsErr.Error()
		}
	}
	return &b, nil
}

func (a *assembly) content(admission manifest.Admission) *install.Content {
	objects := slices.Concat(a.csv.Deployments(), a.others)
	slices.SortStableFunc(objects, func(x, y gate.Object) int { return cmp.Or(cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Name, y.Name)) })
	sizes := a.scale.Sizes()
	sizes.Unpacked, sizes.Bulk = max(sizes.Unpacked, a.measured.Sizes.Unpacked), max(sizes.Bulk, a.measured.Sizes.Bulk)
	rendering := a.scale.Rendering()
	rendering.Digest, rendering.BadTemplate = cmp.Or(a.measured.Rendering.Digest, rendering.Digest), max(a.measured.Rendering.BadTemplate, rendering.BadTemplate)
	return &install.Content{
		Spec: new(a.csv.Spec), Architectures: a.csv.Architectures(), Refusals: admission.Refusals, LateCSV: !a.earlyCSV,
		Objects: objects, Sizes: sizes, Rendering: rendering,
	}
}

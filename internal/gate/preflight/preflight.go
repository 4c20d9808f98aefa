// Package preflight decides as OLM v1's CRD upgrade safety check does. It runs
// crdify's comparators, but hands them only the schema nodes that differ, and
// each such pair once.
package preflight

import (
	"maps"
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/version"
	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/runner"
	"sigs.k8s.io/crdify/pkg/validations"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate"
)

// Config restates OLM v1's configuration of crdify, which OLM does not export.
func Config(engine gate.Engine) *config.Config {
	additions := "Allow"
	if engine.NoEnumAdditions {
		additions = "Disallow"
	}
	return &config.Config{
		Conversion:           config.ConversionPolicyIgnore,
		UnhandledEnforcement: config.EnforcementPolicyError,
		Validations: []config.ValidationConfig{
			{Name: "description", Enforcement: config.EnforcementPolicyNone},
			{Name: "enum", Enforcement: config.EnforcementPolicyError, Configuration: map[string]any{"additionPolicy": additions}},
		},
	}
}

// Checker remembers what it has compared. It is safe for concurrent use.
type Checker struct {
	engine     gate.Engine
	checkNames []string
	crdChecks  []validations.Comparator[v1.CustomResourceDefinition]
	nodeChecks []validations.Comparator[v1.JSONSchemaProps]

	trees memo.Recent[[2]subtree, *Failures]
	nodes memo.Recent[[2]local, []failure]
	texts memo.Table[[2]local, string]
}

// NewChecker fails only if crdify no longer accepts Config.
func NewChecker(engine gate.Engine) (*Checker, error) {
	byName, err := validations.LoadValidationsFromRegistry(runner.DefaultRegistry())
	if err != nil {
		return nil, err
	}
	byName, err = validations.ConfigureValidations(byName, runner.DefaultRegistry(), *Config(engine))
	if err != nil {
		return nil, err
	}
	delete(byName, fieldRemoval) // it walks both schemas whole; compare notes lost paths as it goes
	for name, absent := range map[string]bool{
		"oneOf": engine.NoOneOfCheck, "pattern": engine.NoPatternCheck, "nullable": engine.NoPatternCheck, "description": engine.Literal,
	} {
		if absent {
			delete(byName, name)
		}
	}
	names := slices.Sorted(maps.Keys(byName))
	var all []validations.Validation
	for _, name := range names {
		all = append(all, byName[name])
	}
	return &Checker{
		engine: engine, checkNames: names,
		crdChecks:  validations.ComparatorsForValidations[v1.CustomResourceDefinition](all...),
		nodeChecks: validations.ComparatorsForValidations[v1.JSONSchemaProps](all...),
	}, nil
}

// Result is everything that the preflight holds against an upgrade.
type Result struct {
	// CRDWide holds the failed checks that look at no schema.
	CRDWide []validations.ComparisonResult
	// Schemaless names a version whose missing schema crashes crdify.
	Schemaless string
	// NoneServed means that the check crashes, as the new CRD serves no version.
	NoneServed bool
	// Same holds the failures within each version that both CRDs have.
	Same map[string]*Failures
	// Served holds the pairs of the new CRD's served versions that fail, or may.
	Served []ServedPair
}

// ServedPair is the comparison of two served versions of the new CRD.
type ServedPair struct {
	Lower, Higher string
	// Failures leaves out what the old CRD already had, as crdify forgives that.
	Failures *Failures
	// ByChance holds the failures that crdify forgives only when it happens to word them the same way for the old CRD and the new.
	ByChance *Failures
}

// Check judges the upgrade of one CRD.
func (c *Checker) Check(installed *gate.InstalledCRD, next *crd.CRD) Result {
	var result Result
	if next.Origin().V1beta1 {
		return result // OLM looks at apiextensions v1 objects only
	}
	old, live := installed.CRD, *installed.Head()
	live.Status.StoredVersions = installed.Stored
	for _, check := range c.crdChecks {
		if outcome := check.Compare(&live, next.Head()); len(outcome.Errors) > 0 {
			result.CRDWide = append(result.CRDWide, outcome)
		}
	}
	result.Schemaless = c.schemaless(old, next)
	result.NoneServed = c.engine.Unforgiving && !next.Converts() && len(served(next)) == 0
	for _, was := range old.Versions() {
		is := next.Version(was.Name)
		if is == nil || result.Schemaless == was.Name {
			continue
		}
		if failures := c.compareRoots(c.AsRead(was.Schema), is.Schema); failures != nil {
			if result.Same == nil {
				result.Same = map[string]*Failures{}
			}
			result.Same[was.Name] = failures
		}
	}
	if !next.Converts() && result.Schemaless == "" {
		result.Served = c.servedPairs(old, next)
	}
	return result
}

// AsRead is an installed schema as the preflight reads it from the cluster.
func (c *Checker) AsRead(installed *schema.Node) *schema.Node {
	if c.engine.Literal {
		return installed.Stored()
	}
	return installed
}

// schemaless finds a version that crdify would compare and that has no schema field.
func (c *Checker) schemaless(old, next *crd.CRD) string {
	for _, side := range [][2]*crd.CRD{{old, next}, {next, old}} {
		paired := !next.Converts() && len(served(side[0])) > 1 && (side[0] == next || !c.engine.Unforgiving)
		for _, v := range side[0].Head().Spec.Versions {
			if v.Schema == nil && (side[1].Version(v.Name) != nil || paired && v.Served) {
				return v.Name
			}
		}
	}
	return ""
}

// served lists the served versions, lowest first in Kubernetes order.
func served(c *crd.CRD) []crd.Version {
	versions := slices.DeleteFunc(slices.Clone(c.Versions()), func(v crd.Version) bool { return !v.Served })
	slices.SortStableFunc(versions, func(a, b crd.Version) int { return version.CompareKubeAwareVersionStrings(a.Name, b.Name) })
	return versions
}

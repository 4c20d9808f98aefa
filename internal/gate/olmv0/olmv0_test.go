package olmv0_test

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
	"github.com/catalog-audit/catalog-audit/internal/testing/plainserver"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestNoObjectFailsAnAcceptedUpgrade(t *testing.T) {
	t.Run("of a whole CRD", func(t *testing.T) { checkUpgrades(t, 6, schemagen.Upgrade) })
	t.Run("of one field", func(t *testing.T) { checkUpgrades(t, 25, schemagen.FieldUpgrade) })
}

func checkUpgrades(t *testing.T, perCheck int, upgrade func(*rapid.T) (old, next *v1.CustomResourceDefinition)) {
	accepted, failing := 0, 0
	seeded.Check(t, func(t *rapid.T) {
		for range perCheck {
			oldManifest, nextManifest := upgrade(t)
			oldManifest.Spec.Conversion, nextManifest.Spec.Conversion = nil, nil
			old, next := schemagen.Decode(t, oldManifest), schemagen.Decode(t, nextManifest)
			if !plainserver.Accepts(old) {
				continue
			}
			gates := gatesOf(t, old, next)
			if gates.APIServer != result.Accepted {
				continue
			}
			err := validateAsOLM(t, old, next, storedObjects(t, old))
			switch {
			case err != nil && gates.OLMv0 == result.Accepted:
				t.Fatalf("accepted, but %v\nold: %s\nnew: %s", err, schemagen.JSON(t, oldManifest.Spec.Versions), schemagen.JSON(t, nextManifest.Spec.Versions))
			case err != nil:
				failing++
			case gates.OLMv0 == result.Accepted:
				accepted++
			}
		}
	})
	t.Logf("%d upgrades were accepted, and an object failed in %d others", accepted, failing)
	if accepted < 25 || failing < 25 {
		t.Error("too few to show anything")
	}
}

func TestEveryObjectFailsWhereThatIsClaimed(t *testing.T) {
	tried := 0
	seeded.Check(t, func(t *rapid.T) {
		for range 10 {
			oldManifest, nextManifest := schemagen.FieldUpgrade(t)
			old, next := schemagen.Decode(t, oldManifest), schemagen.Decode(t, nextManifest)
			version := old.Storage()
			claimed := slices.ContainsFunc(schemadiff.Diff(old.Version(version).Schema, next.Version(version).Schema), func(c schemadiff.Change) bool {
				return impact.Failing(impact.Case{Old: old, New: next, OldVersion: version, NewVersion: version, Change: c}) == impact.All
			})
			if !claimed || !plainserver.Accepts(old) || !plainserver.Accepts(next) {
				continue
			}
			for _, object := range storedObjects(t, old) {
				if object["spec"] == nil {
					continue
				}
				tried++
				if validateAsOLM(t, old, next, []map[string]any{object}) == nil {
					t.Fatalf("%s passes\nold: %s\nnew: %s", schemagen.JSON(t, object), schemagen.JSON(t, oldManifest.Spec.Versions), schemagen.JSON(t, nextManifest.Spec.Versions))
				}
			}
		}
	})
	if tried < 25 {
		t.Errorf("only %d objects were tried", tried)
	}
}

func gatesOf(t *rapid.T, old, next *crd.CRD) result.Gates {
	upgrade := crdcheck.Upgrade{Old: []*crdcheck.CRD{(*crdcheck.CRD)(old)}, New: []*crdcheck.CRD{(*crdcheck.CRD)(next)}}
	results, err := crdcheck.Check(t.Context(), []crdcheck.Upgrade{upgrade}, crdcheck.Options{SkipProofs: true, Jobs: 1})
	must(t, err)
	must(t, results[0].Err)
	return results[0].Gates
}

// storedObjects writes objects through every served version, and returns those
// that were accepted as the storage version prunes and defaults them.
func storedObjects(t *rapid.T, c *crd.CRD) []map[string]any {
	var objects []map[string]any
	storage := serverOf(t, c, c.Storage())
	for _, version := range c.Versions() {
		if !version.Served {
			continue
		}
		server := serverOf(t, c, version.Name)
		for _, object := range schemagen.Objects(t, version.Schema.Props(), 20) {
			if written, refusals := server.Write(object, nil); len(refusals) == 0 {
				stored, _ := storage.Write(written, nil) // storing validates nothing
				objects = append(objects, stored)
			}
		}
	}
	return objects
}

// validateAsOLM lists the objects in each version that both CRDs serve, and
// checks them against the new OpenAPI schema alone.
func validateAsOLM(t *rapid.T, old, next *crd.CRD, objects []map[string]any) error {
	for _, was := range old.Versions() {
		is := next.Version(was.Name)
		if !was.Served || is == nil || !is.Served {
			continue
		}
		var internal apiextensions.JSONSchemaProps
		must(t, v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(is.Schema.Props(), &internal, nil))
		validator, _, err := validation.NewSchemaValidator(&internal)
		must(t, err)
		server := serverOf(t, old, was.Name)
		for _, object := range objects {
			listed := server.Prune(object)
			if errs := validation.ValidateCustomResource(nil, listed, validator); len(errs) > 0 {
				return fmt.Errorf("%s fails as %s: %w", schemagen.JSON(t, listed), was.Name, errs.ToAggregate())
			}
		}
	}
	return nil
}

func serverOf(t *rapid.T, c *crd.CRD, version string) *plainserver.Server {
	server, err := plainserver.New(c, version)
	must(t, err)
	return server
}

func must(t *rapid.T, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

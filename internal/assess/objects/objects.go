// Package objects tries a cluster's custom resources against the CRDs that its
// upgrades would bring. It sees each object once for a version, and keeps none.
package objects

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Update is one step of a route, for one CRD.
type Update struct {
	Old, New *crd.CRD
	// Validated holds the schema that OLM validates objects against, by the version that it lists them as.
	Validated map[string]*schema.Node
	// Harm asks what the objects lose, and which edits are refused afterwards.
	Harm bool

	// Outcome is set by Try.
	Outcome
	tallies tallies
}

// Outcome is what an update does to the objects. It is shared, and must not be modified.
type Outcome struct {
	Findings []result.Finding
	// HarmUnseen says why some objects could not be tried for harm, and Unvalidated
	// why some could not be validated, by version.
	HarmUnseen  error
	Unvalidated map[string]error
}

// limit is a reason for which objects cannot be tried, however much of the cluster is seen.
type limit string

func (l limit) Error() string { return string(l) }

const errUnloadable = limit("the new schema cannot be loaded")

// Untriable reports whether an error of an Outcome is a limit of the audit, and not a list that was not seen whole.
func Untriable(err error) bool {
	_, is := errors.AsType[limit](err)
	return is
}

// Trials spares a cluster from listing objects again for a route that was tried before.
// The zero value is ready, and safe for concurrent use.
type Trials struct {
	outcomes memo.Table[string, []Outcome]
	censuses memo.Table[string, census]
}

type census struct {
	tally
	err error
}

// Doom makes the finding that a CRD is deleted name the objects that go with it. The error says why there may be more.
func (t *Trials) Doom(ctx context.Context, source cluster.Source, live *crd.CRD, f *result.Finding) error {
	all := t.censuses.Get(live.Name(), func() (c census) {
		c.err = limit("the CRD serves no version")
		// Every version has the same objects, and the stored one needs no conversion.
		versions := slices.DeleteFunc(slices.Clone(live.Versions()), func(v crd.Version) bool { return !v.Served })
		slices.SortStableFunc(versions, func(a, b crd.Version) int { return sorting.TrueFirst(a.Storage, b.Storage) })
		for _, v := range versions {
			c.err = source.List(ctx, cluster.KindOf(live, v.Name), func(item *unstructured.Unstructured) error {
				c.add(nameOf(item), place{})
				return nil
			})
			if !errors.Is(c.err, cluster.ErrNotInDump) {
				break
			}
		}
		return c
	})
	f.Destroys = true
	if all.count > 0 {
		all.named = slices.Clone(all.named)
		f.Message = "the CRD left the bundle, so OLM v1 deletes it, and with it " + all.name(f, live)
	}
	return all.err
}

func nameOf(item *unstructured.Unstructured) result.Object {
	return result.Object{Namespace: item.GetNamespace(), Name: item.GetName()}
}

// Try takes the updates of one CRD, which the cluster holds as live.
func (t *Trials) Try(ctx context.Context, source cluster.Source, live *crd.CRD, updates []*Update) {
	key := fmt.Sprintf("%x", live.Digest())
	for _, u := range updates {
		key += fmt.Sprintf(" %x %x %t %t", u.Old.Digest(), u.New.Digest(), u.Harm, u.Old == live)
		for _, version := range slices.Sorted(maps.Keys(u.Validated)) {
			key += fmt.Sprintf(" %q %x", version, u.Validated[version].Hash)
		}
	}
	outcomes := t.outcomes.Get(key, func() (outcomes []Outcome) {
		try(ctx, source, live, updates)
		for _, u := range updates {
			u.Findings = u.tallies.findings(u.Old)
			outcomes = append(outcomes, u.Outcome)
		}
		return outcomes
	})
	for i, u := range updates {
		u.Outcome = outcomes[i]
	}
}

// forgetAfter bounds memory: an admit.Cache remembers its verdict on every value.
const forgetAfter = 5000

// probe tries an object, as a client of one version gets it.
type probe struct {
	update *Update
	// miss records why some objects were not tried.
	miss func(error)
	try  func(*admit.Cache, result.Object, admit.Object) error
}

func try(ctx context.Context, source cluster.Source, live *crd.CRD, updates []*Update) {
	probes := map[string][]probe{}
	for _, u := range updates {
		u.Unvalidated = map[string]error{}
		for version, n := range u.Validated {
			probes[version] = append(probes[version], probe{u, func(err error) { u.Unvalidated[version] = err }, u.validate(version, n)})
		}
		if from, to := u.harmedVersions(); u.Harm && from != "" {
			probes[from] = append(probes[from], probe{u, func(err error) { u.HarmUnseen = err }, u.findHarm(from, to)})
		} else if u.Harm {
			u.HarmUnseen = limit("only the new bundle's webhook can convert them")
		}
	}
	for _, version := range slices.Sorted(maps.Keys(probes)) {
		var err error = limit("only a webhook can show them as " + version)
		for _, listed := range viewsOf(live, version, probes[version]) {
			err = run(ctx, source, live, listed, version, probes[version])
			if !errors.Is(err, cluster.ErrNotInDump) {
				break
			}
		}
		if errors.Is(err, cluster.ErrNotInDump) && len(live.Versions()) > 1 {
			err = fmt.Errorf("%w as %s", err, version)
		}
		for _, p := range probes[version] {
			if err != nil {
				p.miss(err)
			}
		}
	}
}

// viewsOf lists the live versions from which objects can be had as the wanted one, the best first.
// With no webhook they are only relabelled, so any version will do that hides no field of them.
func viewsOf(live *crd.CRD, wanted string, probes []probe) (versions []string) {
	shapes := []schema.Digest{}
	if stored := live.Version(live.Storage()); stored != nil {
		shapes = append(shapes, schema.ShapeOf(stored.Schema))
	}
	if v := live.Version(wanted); v != nil && v.Served {
		versions, shapes = append(versions, wanted), append(shapes, schema.ShapeOf(v.Schema))
	} else if slices.ContainsFunc(probes, func(p probe) bool { return p.update.Old.Converts() }) {
		return nil
	}
	for _, v := range live.Versions() {
		if v.Served && v.Name != wanted && !live.Converts() && slices.Contains(shapes, schema.ShapeOf(v.Schema)) {
			versions = append(versions, v.Name)
		}
	}
	return versions
}

func run(ctx context.Context, source cluster.Source, live *crd.CRD, listed, version string, probes []probe) error {
	var cache *admit.Cache
	count := 0
	return source.List(ctx, cluster.KindOf(live, listed), func(item *unstructured.Unstructured) error {
		if count%forgetAfter == 0 {
			cache = &admit.Cache{}
		}
		count++
		name := nameOf(item)
		object := bare(item, live.Head().Spec.Group+"/"+version)
		for _, p := range probes {
			seen := object
			// An earlier step's CRD gives its defaults to what is read through it.
			if e := cache.Endpoint(p.update.Old, version); e != nil && (listed != version || p.update.Old != live) {
				seen = e.List(object)
			}
			if seen == nil {
				p.miss(limit("the API server could not load their schema"))
			} else if err := p.try(cache, name, seen); err != nil {
				p.miss(err)
			}
		}
		return nil
	})
}

// bare leaves of the metadata only what a schema can see.
func bare(item *unstructured.Unstructured, apiVersion string) admit.Object {
	object, metadata := maps.Clone(item.Object), admit.Object{"name": item.GetName()}
	if prefix := item.GetGenerateName(); prefix != "" {
		metadata["generateName"] = prefix
	}
	object["apiVersion"], object["metadata"] = apiVersion, metadata
	return object
}

// Package objects tries a cluster's custom resources against the CRDs that its
// upgrades would bring. It sees each object once for a version, and keeps none.
package objects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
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
	// Unvalidated and HarmUnseen say why some objects could not be tried.
	Unvalidated, HarmUnseen error
}

// Trials spares a cluster from listing objects again for a route that was tried before.
// The zero value is ready, and safe for concurrent use.
type Trials struct{ outcomes memo.Table[string, []Outcome] }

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
	unseen *error
	try    func(*admit.Cache, result.Object, admit.Object) error
}

func try(ctx context.Context, source cluster.Source, live *crd.CRD, updates []*Update) {
	probes := map[string][]probe{}
	for _, u := range updates {
		for version, n := range u.Validated {
			probes[version] = append(probes[version], probe{u, &u.Unvalidated, u.validate(version, n)})
		}
		if from, to := u.harmedVersions(); u.Harm && from != "" {
			probes[from] = append(probes[from], probe{u, &u.HarmUnseen, u.findHarm(from, to)})
		} else if u.Harm {
			u.HarmUnseen = errors.New("only the new bundle's webhook can convert them")
		}
	}
	for _, version := range slices.Sorted(maps.Keys(probes)) {
		err := fmt.Errorf("only a webhook can show them as %s", version)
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
			*p.unseen = cmp.Or(*p.unseen, err)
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
		name := result.Object{Namespace: item.GetNamespace(), Name: item.GetName()}
		object := bare(item, live.Head().Spec.Group+"/"+version)
		for _, p := range probes {
			seen := object
			// An earlier step's CRD gives its defaults to what is read through it.
			if e := cache.Endpoint(p.update.Old, version); e != nil && (listed != version || p.update.Old != live) {
				seen = e.List(object)
			}
			if seen == nil {
				*p.unseen = errors.New("the API server could not load their schema")
			} else if err := p.try(cache, name, seen); err != nil {
				*p.unseen = err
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

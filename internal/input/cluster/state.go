package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
)

// State is what a cluster has installed. Its custom resources stay in the Source.
type State struct {
	Source
	Server Server
	// OpenShift is the release, such as "4.18", if the cluster is one.
	OpenShift string
	// Operators is ordered by package, namespace and name.
	Operators []*Operator
	Catalogs  []Catalog
	// Gaps is what could not be listed, but for CRDs and custom resources.
	Gaps []Gap

	crds map[string]*definition
	// crdsErr says why others may exist.
	crdsErr error
	// roles is read only if an extension names an account.
	roles map[roleName][]rbacv1.PolicyRule
}

// definition is a CRD that is decoded only if it is needed.
type definition struct {
	decode func() (*gate.InstalledCRD, error)
	// extension names the ClusterExtension that owns it, if one does.
	extension string
}

// Read fails if the cluster cannot be reached, or shows no sign of an OLM.
func Read(ctx context.Context, source Source) (*State, error) {
	server, err := source.Server(ctx)
	if err != nil {
		return nil, err
	}
	s := &State{Source: source, Server: server, crds: map[string]*definition{}}
	s.crdsErr = source.List(ctx, crds, s.addCRD)
	s.readOpenShift(ctx)
	classicErr, v1Err := s.readClassic(ctx), s.readExtensions(ctx)
	if classicErr != nil && v1Err != nil && len(s.Operators) == 0 {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("no operator could be read: of %s, %w; of %s, %w", subscriptions, classicErr, clusterExtensions, v1Err))
	}
	s.readAccounts(ctx)
	slices.SortFunc(s.Operators, func(a, b *Operator) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return s, ctx.Err()
}

// listAll decodes the objects of a kind that are few. With an error, it gives those that it did see.
func listAll[T any](ctx context.Context, s *State, kind Kind) (all []T, err error) {
	var malformed error
	err = s.List(ctx, kind, func(object *unstructured.Unstructured) error {
		var typed T
		if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed) != nil {
			// The converter's own message may quote the value.
			malformed = fmt.Errorf("%s %s has a field of the wrong type or form", kind.Name, nameOf(object))
			return nil
		}
		all = append(all, typed)
		return nil
	})
	// A server checks a user's rights before it looks whether it has the API.
	if errors.Is(err, errForbidden) && s.Server.lacks(kind.Group) {
		return nil, errNotServed
	}
	return all, cmp.Or(err, malformed)
}

func (s *State) readOpenShift(ctx context.Context) {
	type clusterVersion struct {
		Status struct {
			Desired struct {
				Version string `json:"version"`
			} `json:"desired"`
		} `json:"status"`
	}
	versions, err := listAll[clusterVersion](ctx, s, clusterVersions)
	s.noteFailure(Gap{Kind: clusterVersions, Err: err, Decides: EveryStep})
	for _, v := range versions {
		if parts := strings.Split(v.Status.Desired.Version, "."); len(parts) > 1 {
			s.OpenShift = parts[0] + "." + parts[1]
		}
	}
}

func (s *State) addCRD(object *unstructured.Unstructured) error {
	name, labels := object.GetName(), object.GetLabels()
	stored, _, _ := unstructured.NestedStringSlice(object.Object, "status", "storedVersions")
	object.SetManagedFields(nil)
	data, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	s.crds[name] = &definition{decode: sync.OnceValues(func() (*gate.InstalledCRD, error) {
		decoded, err := crd.Decode(data)
		if err != nil {
			return nil, fmt.Errorf("the cluster's CRD %s: %w", name, err)
		}
		return &gate.InstalledCRD{CRD: decoded, Stored: stored}, nil
	})}
	if labels["olm.operatorframework.io/owner-kind"] == clusterExtensions.Name {
		s.crds[name].extension = labels["olm.operatorframework.io/owner-name"]
	}
	return nil
}

// CRD returns nil and no error if the cluster is known to lack it. Stored is empty if a dump left out the status.
func (s *State) CRD(name string) (*gate.InstalledCRD, error) {
	if found := s.crds[name]; found != nil {
		return found.decode()
	}
	if errors.Is(s.crdsErr, ErrNotInDump) {
		return nil, fmt.Errorf("%w of that name", ErrNotInDump)
	}
	if s.crdsErr != nil {
		return nil, fmt.Errorf("of %s, %w", crds, s.crdsErr)
	}
	return nil, nil
}

// MayHaveCRD says why it is not known whether the cluster has a CRD. A dump that holds some is taken to hold those that matter.
func (s *State) MayHaveCRD(name string) error {
	if _, err := s.CRD(name); !Omitted(err) || len(s.crds) == 0 {
		return err
	}
	return nil
}

// KindOf names the objects of a CRD under one of its versions.
func KindOf(c *crd.CRD, version string) Kind {
	spec := &c.Head().Spec
	return Kind{spec.Group, version, spec.Names.Kind, spec.Names.Plural}
}

// operands lists the kinds that the installed operators own, under each served version.
func (s *State) operands() []Kind {
	var kinds []Kind
	for _, operator := range s.Operators {
		for _, name := range operator.CRDs {
			if live, _ := s.CRD(name); live != nil {
				for _, version := range live.Versions() {
					if version.Served {
						kinds = append(kinds, KindOf(live.CRD, version.Name))
					}
				}
			}
		}
	}
	return kinds
}

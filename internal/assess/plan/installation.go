package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// installation is the old side of a step: the cluster as it is, or as the steps before leave it.
type installation struct {
	gate.Installation
	// owned names the CRDs of the bundle that runs. ownedKnown is false if there may be more.
	owned      []string
	ownedKnown bool
	// held has the CRDs to use in place of the cluster's own, by name. A nil entry is one that a step deleted.
	held map[string]*gate.InstalledCRD
	// mayBeStored lists, by CRD, the versions that may be in status.storedVersions, where that could not be read.
	mayBeStored map[string][]string
	// unreadCRDs says why reading the cluster's own failed, for those in held.
	unreadCRDs map[string]error
	// unread says why the bundle's other objects are not known.
	unread error
	// err says why nothing at all is known of the installation.
	err error
}

// live is the installation as it is today. It joins what the cluster shows with the installed
// bundle, which supplies the objects that are not read from the cluster.
func (p *planner) live() *installation {
	o := p.Operator
	in := &installation{owned: o.CRDs, ownedKnown: o.CSV != nil, held: map[string]*gate.InstalledCRD{}, mayBeStored: map[string][]string{}, unreadCRDs: map[string]error{}}
	shipped, err := survey.NewSide(p.running, p.Fetch(p.running))
	switch {
	case err == nil:
		in.Installation, in.ownedKnown = shipped.Installed(), true
		in.owned = sets.List(sets.New(o.CRDs...).Insert(namesOf(shipped.CRDs)...))
		for _, fresh := range in.CRDs {
			p.standIn(in, fresh)
		}
	case p.listed:
		in.unread = fmt.Errorf("it could not be read (%w)", err)
	default:
		in.unread = errors.New("the catalog lacks it")
	}
	in.Name, in.Version, in.OnlyCRDs, in.Faults = p.running.Name, p.running.Version, false, nil
	if o.CSV != nil {
		in.adopt(o.CSV)
	}
	return in
}

// standIn takes a CRD from the bundle, if the cluster's own was not seen.
func (p *planner) standIn(in *installation, fresh *gate.InstalledCRD) {
	if _, err := p.Cluster.CRD(fresh.Name()); err != nil {
		p.unseen("the CRD %s, for which the catalog's stands in: %v", fresh.Name(), err)
		in.held[fresh.Name()], in.mayBeStored[fresh.Name()] = fresh, versionsOf(fresh.CRD)
		if !cluster.Omitted(err) {
			in.unreadCRDs[fresh.Name()] = err
		}
	}
}

// adopt takes the Deployments from the CSV that runs, which someone may have edited.
func (in *installation) adopt(csv *v1alpha1.ClusterServiceVersion) {
	in.Objects = slices.DeleteFunc(slices.Clone(in.Objects), func(o gate.Object) bool { return o.FromCSV })
	for _, d := range csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		in.Objects = append(in.Objects, gate.Deployment(d.Name, d.Spec.Selector))
	}
	in.Modes, in.NativeAPIs, in.MinKubeVersion = install.SupportedModes(&csv.Spec), csv.Spec.NativeAPIs, csv.Spec.MinKubeVersion
	in.Spec, in.Examples = &csv.Spec, []byte(csv.Annotations["alm-examples"])
}

// before gives what the gates need to judge the upgrade to a bundle: the cluster's CRDs
// that the old or the new bundle ships, and the install modes in use.
func (p *planner) before(in *installation, next *install.Bundle) (gate.Installation, error) {
	old := in.Installation
	old.CRDs, old.ServedAPIs = nil, p.Cluster.Server.APIs
	for _, name := range sets.List(sets.New(in.owned...).Insert(namesOf(next.CRDs)...)) {
		c, err := p.crdOf(in, name)
		if err != nil && slices.Contains(namesOf(next.CRDs), name) && (!in.ownedKnown || slices.Contains(in.owned, name)) {
			return old, fmt.Errorf("the cluster's CRD %s was not seen, as %w; and of %s, %w", name, err, in.Name, orUnshipped(in.unread))
		}
		if c != nil {
			old.CRDs = append(old.CRDs, c)
		}
	}
	if needed := modesFor(p.Operator.Namespace, p.Operator.Watched); needed != nil {
		// The operator needs all of these modes at once, so the upgrade fails if any one is lost.
		lost := slices.DeleteFunc(slices.Clone(needed), func(m mode) bool { return slices.Contains(install.SupportedModes(next.Spec), m) })
		old.Modes = needed
		if len(lost) > 0 {
			old.Modes = lost
		}
	}
	return old, in.err
}

func orUnshipped(err error) error {
	if err == nil {
		return errors.New("the bundle does not ship it")
	}
	return err
}

// crdOf gives nil for a CRD that the cluster lacks.
func (p *planner) crdOf(in *installation, name string) (*gate.InstalledCRD, error) {
	if c, found := in.held[name]; found {
		return c, nil
	}
	c, err := p.Cluster.CRD(name)
	if c != nil && len(c.Stored) == 0 {
		p.unseen("status.storedVersions of the CRD %s", name)
		c, in.mayBeStored[name] = gate.Fresh(c.CRD), versionsOf(c.CRD)
	}
	return c, err
}

// after is the installation once a step has gone through, and whatever stopped it was cleared.
func (p *planner) after(in *installation, s *step) *installation {
	if s.next == nil {
		return &installation{err: fmt.Errorf("%s could not be read", s.To), held: in.held, mayBeStored: in.mayBeStored, ownedKnown: true}
	}
	out := &installation{Installation: s.next.Installed(), owned: namesOf(s.next.CRDs), ownedKnown: true, held: maps.Clone(in.held), mayBeStored: maps.Clone(in.mayBeStored)}
	out.err, out.Faults = in.err, nil
	for _, was := range s.old.CRDs {
		if p.Operator.OLM == result.V1 && !was.Kept() {
			out.held[was.Name()] = nil
		}
	}
	for _, c := range s.next.CRDs {
		now := gate.Fresh(s.target.Reading(c))
		if was := crd.Named(s.old.CRDs, c.Name()); was != nil {
			now.Stored = sets.List(sets.New(was.Stored...).Delete(was.Dropped(c)...).Insert(now.Stored...))
		}
		out.held[c.Name()] = now
		out.mayBeStored[c.Name()] = slices.DeleteFunc(slices.Clone(in.mayBeStored[c.Name()]), func(v string) bool { return c.Version(v) == nil })
	}
	for _, o := range in.Objects {
		olms, outlives := o.Outlives()
		replaced := slices.ContainsFunc(out.Objects, func(is gate.Object) bool { return is.Key() == o.Key() })
		if outlives && !replaced && (olms == gate.Both || (olms == gate.V0) == s.target.IsClassic()) {
			out.Objects = append(slices.Clip(out.Objects), o)
		}
	}
	return out
}

type mode = v1alpha1.InstallModeType

// modesFor lists the install modes that an operator needs to serve some namespaces.
func modesFor(own string, watched []string) []mode {
	switch {
	case len(watched) == 0:
		return nil
	case slices.Contains(watched, ""):
		return []mode{v1alpha1.InstallModeTypeAllNamespaces}
	case len(watched) > 1 && slices.Contains(watched, own):
		return []mode{v1alpha1.InstallModeTypeMultiNamespace, v1alpha1.InstallModeTypeOwnNamespace}
	case len(watched) > 1:
		return []mode{v1alpha1.InstallModeTypeMultiNamespace}
	case watched[0] == own:
		return []mode{v1alpha1.InstallModeTypeOwnNamespace}
	}
	return []mode{v1alpha1.InstallModeTypeSingleNamespace}
}

func namesOf(crds []*crd.CRD) (names []string) {
	for _, c := range crds {
		names = append(names, c.Name())
	}
	return names
}

func versionsOf(c *crd.CRD) (names []string) {
	for _, v := range c.Versions() {
		names = append(names, v.Name)
	}
	return names
}

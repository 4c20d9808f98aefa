package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// platforms is what a cluster's targets are made of, beside the run's own.
type platforms struct {
	// olm is a release of OLM v1, if one was named, and v1 is then its target.
	olm string
	v1  *gate.Target
	// moves has the targets after each of the cluster's own upgrades, if any are asked about.
	moves []gate.Target
	// unjudged lists the releases on the way for which there is no catalog.
	unjudged []string
}

// destination is the release of OpenShift at which the cluster is to end, or "".
func (p platforms) destination() string {
	if len(p.moves) == 0 {
		return ""
	}
	return p.moves[len(p.moves)-1].OpenShift
}

// startOnCluster takes the platform from the cluster, where the options name none.
func startOnCluster(ctx context.Context, state *cluster.State, options ClusterRequest) (*clusterAudit, error) {
	o, a := options.Request, &clusterAudit{state: state, platforms: platforms{olm: result.Both}}
	var warnings []string
	if strings.HasPrefix(string(o.OLM), result.V1+".") {
		targets, beyond, err := release.Targets(release.Choice{OLM: string(o.OLM), OpenShift: o.OpenShift})
		if err != nil {
			return nil, err
		}
		a.olm, a.v1, warnings = string(o.OLM), &targets[0], beyond
	}
	if len(o.OpenShift) == 0 {
		if server, err := version.ParseGeneric(state.Server.Version); err == nil {
			o.KubeVersion = cmp.Or(o.KubeVersion, server.String())
		}
		o.OpenShift, _ = release.ParseOpenShift(state.OpenShift) // one that is too old is judged as Kubernetes
	} else {
		state.PlatformGiven()
	}
	kube, err := kubeversion.Parse(o.KubeVersion)
	if err != nil {
		return nil, err
	}
	if len(options.OpenShift) == 0 && len(o.OpenShift) > 0 {
		o.KubeVersion = "" // the cluster's own cannot contradict it
	}
	o.OLM, o.Channels, o.Edges, o.Candidates, o.PreflightOff = result.Both, nil, nil, nil, nil
	o.Since = ""
	all, err := start(ctx, o)
	if err != nil {
		return nil, err
	}
	a.run = all[0]
	for _, warning := range warnings {
		a.sources.Warn(warning)
	}
	if kube.Given() {
		a.target.Kube = kube
	}
	if len(all) > 1 {
		err = errors.New("a cluster runs one release of OpenShift; name one with --openshift, and the next with --to-openshift")
	}
	err = cmp.Or(err, a.aimAt(options.ToOpenShift))
	if err != nil {
		all.close()
	}
	return a, err
}

func (a *clusterAudit) aimAt(name string) error {
	if name == "" {
		return nil
	}
	releases, err := release.ParseOpenShift(name)
	switch {
	case err != nil:
		return fmt.Errorf("--to-openshift: %w", err)
	case len(releases) > 1:
		return errors.New("--to-openshift takes one release")
	case release.Compare(releases[0], a.target.OpenShift) <= 0:
		return fmt.Errorf("--to-openshift %s is not ahead of the cluster, which runs %s", releases[0], a.target.OpenShift)
	}
	releases = append(release.Between(a.target.OpenShift, releases[0]), releases[0])
	targets, warnings, err := release.Targets(release.Choice{OLM: result.Both, OpenShift: releases})
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		a.sources.Warn(warning)
	}
	a.moves = targets
	return nil
}

// targetOf narrows a platform to the OLM that installed an operator, and to its settings.
func (a *clusterAudit) targetOf(o *cluster.Operator, target gate.Target) gate.Target {
	target.Platform, target.Images = result.Platform{OLM: o.OLM, PreflightOff: o.PreflightOff}, a.target.Images
	if a.v1 != nil && target.OpenShift == a.target.OpenShift {
		target.Engine, target.V1 = a.v1.Engine, a.v1.V1
	}
	// An extension that watches one namespace shows that the feature is on.
	target.V1.WatchesOneNamespace = o.OLM == result.V1 && o.Watched[0] != ""
	return target
}

// releasesBetween says that a move by several releases passes through catalogs that were not judged.
func (a *clusterAudit) releasesBetween() []string {
	if len(a.unjudged) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the catalogs of OpenShift %s, through which the cluster must pass; give a folder with a catalog for each release, such as v%s", release.Words(a.unjudged), a.unjudged[0])}
}

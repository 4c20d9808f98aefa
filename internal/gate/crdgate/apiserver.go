package crdgate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate/apiserver"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (p *pair) apiServerGate() {
	refused := result.Gates{APIServer: result.Rejected}
	if size := p.next.Origin().Size; size > apiserver.MaxRequestBytes {
		p.report(rule.Finding(rule.CRDTooLarge, result.Finding{Gates: refused, Message: "the CRD is over the 3 MiB that one request may carry"}))
	} else if storedSize(p.next) > maxStoredBytes {
		p.report(rule.Finding(rule.CRDTooLarge, result.Finding{New: rule.Fact("etcd"), Gates: refused, Message: "the CRD is over the 1.5 MiB that etcd stores by default"}))
	}
	check := p.server.Check
	if p.next.Origin().V1beta1 && !p.v1beta1Installs() || p.next.Origin().Size > apiserver.MaxRequestBytes {
		check = p.server.CheckHeads // no server will read these schemas
	}
	for _, refusal := range check(p.old, p.next) {
		if refusal.Field == "status.storedVersions" && p.next.Storage() == "" {
			continue // this follows from the refusal of spec.versions
		}
		if strings.HasPrefix(refusal.Field, "status.storedVersions") && p.reportDropped(refused) {
			continue
		}
		finding := p.explainRefusal(refusal)
		finding.Gates = refused
		p.report(finding)
	}
	p.rulesTooNew()
	if p.next.CSVWebhook() && p.next.ManifestWebhook() {
		p.manifestConversion()
	}
}

// manifestConversion covers classic OLM, which applies the manifest's own
// conversion settings first, and those of the CSV only later.
func (p *pair) manifestConversion() {
	for _, refusal := range p.server.CheckHeads(p.old, p.next.Unwired()) {
		if strings.HasPrefix(refusal.Field, "spec.conversion") {
			finding := p.explainRefusal(refusal)
			finding.Gates.OLMv0 = result.Rejected
			p.report(finding)
		}
	}
}

// maxStoredBytes is etcd's default --max-request-bytes.
const maxStoredBytes = 3 << 19

// storedSize is a low estimate of the CRD's size in etcd, which holds a schema
// once if all versions have the same.
func storedSize(c *crd.CRD) int {
	if !hasOneSchema(c) {
		return c.Origin().Size
	}
	return c.Origin().Size / max(len(c.Versions()), 1)
}

// hasOneSchema reports whether all versions have the same, down to the descriptions.
func hasOneSchema(c *crd.CRD) bool {
	versions := c.Versions()
	return !slices.ContainsFunc(versions, func(v crd.Version) bool { return schema.HashOf(v.Schema) != schema.HashOf(versions[0].Schema) })
}

// rulesTooNew reports the CEL expressions that the target's Kubernetes cannot compile.
func (p *pair) rulesTooNew() {
	for _, version := range p.next.Versions() {
		for _, e := range p.server.TooNew(version.Schema, p.target.Kube) {
			p.report(rule.Finding(rule.CELTooNew, result.Finding{
				Version: version.Name, Path: e.Path.String(), New: rule.Fact(e.Text), Gates: result.Gates{APIServer: result.Rejected},
				Message: fmt.Sprintf("the API server compiles this CEL expression only from Kubernetes 1.%d: %s", e.Since, brief(rule.Fact(e.Text))),
			}))
		}
	}
}

// v1beta1Installs reports a v1beta1 CRD, and whether the server still reads one.
func (p *pair) v1beta1Installs() bool {
	finding := rule.Finding(rule.V1beta1, result.Finding{Message: "the CRD is apiextensions.k8s.io/v1beta1, which installs only up to Kubernetes 1.21"})
	if !p.target.Kube.ServesV1beta1() {
		finding.Gates.APIServer = result.Rejected
		p.note(finding)
		return false
	}
	p.report(finding)
	if hasDefaults(p.next) && (p.old == nil || !hasDefaults(p.old.CRD)) {
		p.report(rule.Finding(rule.CRDInvalid, result.Finding{
			New: rule.Fact("default"), Gates: result.Gates{APIServer: result.Rejected},
			Message: "defaults cannot be introduced through apiextensions.k8s.io/v1beta1",
		}))
	}
	return true
}

func hasDefaults(c *crd.CRD) bool {
	return slices.ContainsFunc(c.Versions(), func(v crd.Version) bool { return v.Schema != nil && v.Schema.HasDefaults })
}

func (p *pair) explainRefusal(refusal apiserver.Refusal) result.Finding {
	if p.old != nil {
		was, is := p.old.Head().Spec.Names.Kind, p.next.Head().Spec.Names.Kind
		switch {
		case refusal.Field == "spec.scope" && p.old.Head().Spec.Scope != p.next.Head().Spec.Scope:
			return p.scopeChanged()
		case refusal.Field == "spec.names.kind" && was != is:
			return rule.Finding(rule.KindChanged, result.Finding{Old: rule.Fact(was), New: rule.Fact(is), Message: fmt.Sprintf("kind changed from %s to %s", was, is)})
		}
	}
	return rule.Finding(rule.CRDInvalid, result.Finding{
		New:     rule.Fact(refusal.Field + ": " + refusal.Kind),
		Message: "the API server refuses " + refusal.Field + ": " + refusal.Message,
	})
}

// reportDropped reports each stored version that the new CRD lacks, and whether there is one.
func (p *pair) reportDropped(gates result.Gates) bool {
	if p.old == nil {
		return false
	}
	dropped := p.old.Dropped(p.next)
	for _, version := range dropped {
		p.report(rule.Finding(rule.StoredVersionRemoved, result.Finding{Version: version, Gates: gates, Message: "this version was removed, but clusters store their objects in it"}))
	}
	return len(dropped) > 0
}

func (p *pair) scopeChanged() result.Finding {
	was, is := string(p.old.Head().Spec.Scope), string(p.next.Head().Spec.Scope)
	return rule.Finding(rule.ScopeChanged, result.Finding{Old: rule.Fact(was), New: rule.Fact(is), Message: fmt.Sprintf("scope changed from %s to %s", was, is)})
}

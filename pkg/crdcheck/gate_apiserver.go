package crdcheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate/apiserver"
	"github.com/catalog-audit/catalog-audit/internal/gate/ruleid"
)

func (j judgement) apiServerGate() {
	refused := Gates{APIServer: Rejected}
	if size := j.next.Origin().Size; size > apiserver.MaxRequestBytes {
		j.report(Finding{Rule: ruleid.CRDTooLarge, Gates: refused, Message: "the CRD is over the 3 MiB that one request may carry"})
	} else if storedSize(j.next) > maxStoredBytes {
		j.report(Finding{Rule: ruleid.CRDTooLarge, New: jsonText("etcd"), Gates: refused, Message: "the CRD is over the 1.5 MiB that etcd stores by default"})
	}
	check := j.server.Check
	if j.next.Origin().V1beta1 && !j.v1beta1Installs() || j.next.Origin().Size > apiserver.MaxRequestBytes {
		check = j.server.CheckHeads // no server will read these schemas
	}
	for _, refusal := range check(j.old, j.next) {
		if refusal.Field == "status.storedVersions" && j.next.Storage() == "" {
			continue // this follows from the refusal of spec.versions
		}
		finding := j.explainRefusal(refusal)
		finding.Gates = refused
		j.report(finding)
	}
	if j.next.CSVWebhook() && j.next.ManifestWebhook() {
		j.manifestConversion()
	}
}

// manifestConversion covers classic OLM, which applies the manifest's own
// conversion settings first, and those of the CSV only later.
func (j judgement) manifestConversion() {
	for _, refusal := range j.server.CheckHeads(j.old, j.next.Unwired()) {
		if strings.HasPrefix(refusal.Field, "spec.conversion") {
			finding := j.explainRefusal(refusal)
			finding.Gates.OLMv0 = Rejected
			j.report(finding)
		}
	}
}

// maxStoredBytes is etcd's default --max-request-bytes.
const maxStoredBytes = 3 << 19

// storedSize is a low estimate of the CRD's size in etcd, which holds a schema
// once if all versions have the same.
func storedSize(c *crd.CRD) int {
	versions := c.Versions()
	if slices.ContainsFunc(versions, func(v crd.Version) bool { return schema.HashOf(v.Schema) != schema.HashOf(versions[0].Schema) }) {
		return c.Origin().Size
	}
	return c.Origin().Size / max(len(versions), 1)
}

// v1beta1Installs reports a v1beta1 CRD, and whether the server still reads one.
func (j judgement) v1beta1Installs() bool {
	finding := Finding{Rule: ruleid.V1beta1, Message: "the CRD is apiextensions.k8s.io/v1beta1, which installs only up to Kubernetes 1.21"}
	if !j.kube.ServesV1beta1() {
		finding.Gates.APIServer = Rejected
		j.report(finding)
		return false
	}
	finding.Hazard = true
	j.report(finding)
	if hasDefaults(j.next) && (j.old == nil || !hasDefaults(j.old)) {
		j.report(Finding{
			Rule: ruleid.CRDInvalid, New: jsonText("default"), Gates: Gates{APIServer: Rejected},
			Message: "defaults cannot be introduced through apiextensions.k8s.io/v1beta1",
		})
	}
	return true
}

func hasDefaults(c *crd.CRD) bool {
	return slices.ContainsFunc(c.Versions(), func(v crd.Version) bool { return v.Schema != nil && v.Schema.HasDefaults })
}

func (j judgement) explainRefusal(refusal apiserver.Refusal) Finding {
	if j.old != nil {
		was, is := j.old.Head().Spec.Names.Kind, j.next.Head().Spec.Names.Kind
		switch {
		case strings.HasPrefix(refusal.Field, "status.storedVersions") && j.dropsStorage():
			return j.storedVersionRemoved()
		case refusal.Field == "spec.scope" && j.old.Head().Spec.Scope != j.next.Head().Spec.Scope:
			return j.scopeChanged()
		case refusal.Field == "spec.names.kind" && was != is:
			return Finding{Rule: ruleid.KindChanged, Old: jsonText(was), New: jsonText(is), Message: fmt.Sprintf("kind changed from %s to %s", was, is)}
		}
	}
	return Finding{
		Rule: ruleid.CRDInvalid, New: jsonText(refusal.Field + ": " + refusal.Kind),
		Message: "the API server refuses " + refusal.Field + ": " + refusal.Message,
	}
}

func (j judgement) dropsStorage() bool {
	return j.old.Storage() != "" && j.next.Version(j.old.Storage()) == nil
}

func (j judgement) storedVersionRemoved() Finding {
	return Finding{Rule: ruleid.StoredVersionRemoved, Version: j.old.Storage(), Message: "the version in which objects are stored was removed"}
}

func (j judgement) scopeChanged() Finding {
	was, is := string(j.old.Head().Spec.Scope), string(j.next.Head().Spec.Scope)
	return Finding{Rule: ruleid.ScopeChanged, Old: jsonText(was), New: jsonText(is), Message: fmt.Sprintf("scope changed from %s to %s", was, is)}
}

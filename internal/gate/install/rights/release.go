// Package rights works out what the service account with which OLM v1 installs a bundle must be
// allowed to do. That account manages each of the bundle's objects, and Kubernetes lets it grant only what it holds itself.
package rights

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
)

// Bundle is what OLM v1 makes its objects of.
type Bundle struct {
	Name    string
	Spec    *v1alpha1.ClusterServiceVersionSpec
	CRDs    []*crd.CRD
	Objects []gate.Object
}

// Setting is how an extension is installed.
type Setting struct {
	// Namespace is its own. Watched is the one that it serves, or empty for all.
	Namespace, Watched string
	// CertManager means that cert-manager issues the certificates of webhooks, and not OpenShift.
	CertManager bool
}

// Release is a Helm release: the objects that OLM v1 applies for a bundle.
type Release struct {
	objects []object
	byID    map[objectID]object
}

// objectID has no namespace for an object of the whole cluster.
type objectID struct{ group, resource, namespace, name string }

type object struct {
	objectID
	// content is equal in two Helm releases only if the upgrade leaves the object as it is.
	content string
	// generated means that its name ends in a hash of the rules that it grants.
	generated bool
	// rules and aggregated are those of a role, and role is what a binding refers to.
	rules      []rbacv1.PolicyRule
	aggregated bool
	role       *objectID
}

const (
	clusterRoles = "clusterroles"
	roles        = "roles"
)

// Render follows the generators of operator-controller's registryv1 package, which it does not export.
func Render(b Bundle, in Setting) *Release {
	r := &Release{byID: map[objectID]object{}}
	for _, c := range b.CRDs {
		digest := c.Digest()
		r.add(object{objectID: objectID{"apiextensions.k8s.io", "customresourcedefinitions", "", c.Name()}, content: string(digest[:])})
	}
	for _, o := range b.Objects {
		if o.Only != gate.V0 {
			r.addManifest(o, b.Name, in.Namespace)
		}
	}
	if b.Spec != nil {
		r.addPermissions(b, in)
		r.addWebhooks(b, in)
	}
	return r
}

func (r *Release) add(o object) {
	if _, found := r.byID[o.objectID]; !found {
		r.objects, r.byID[o.objectID] = append(r.objects, o), o
	}
}

func (r *Release) addManifest(manifest gate.Object, bundle, namespace string) {
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(manifest.APIVersion, manifest.Kind)) // right for each kind that OLM v1 supports
	o := object{objectID: objectID{resource.Group, resource.Resource, namespace, manifest.Name}, content: manifest.Manifest}
	if kind := manifest.Kind; strings.HasPrefix(kind, "Cluster") || strings.HasPrefix(kind, "Console") || kind == "PriorityClass" {
		o.namespace = ""
	}
	switch manifest.Kind {
	case "Role", "ClusterRole":
		role := gate.Decode[rbacv1.ClusterRole](manifest) // which has the fields of a Role
		o.rules, o.aggregated = role.Rules, role.AggregationRule != nil
	case "RoleBinding", "ClusterRoleBinding":
		ref := gate.Decode[rbacv1.RoleBinding](manifest).RoleRef
		o.role = &objectID{rbacv1.GroupName, clusterRoles, "", ref.Name}
		if ref.Kind == "Role" {
			o.role.resource, o.role.namespace = roles, namespace
		}
	case "Deployment":
		o.content = bundle // its pods get the annotations of the CSV, so each upgrade is taken to change it
	}
	r.add(o)
}

func (r *Release) addPermissions(b Bundle, in Setting) {
	strategy := b.Spec.InstallStrategy.StrategySpec
	for _, p := range strategy.ClusterPermissions {
		r.addPermission(b.Name, p, in.Namespace, "")
	}
	for _, p := range strategy.Permissions {
		if in.Watched == "" {
			p.Rules = append(slices.Clip(p.Rules), rbacv1.PolicyRule{Verbs: []string{"get", "list", "watch"}, APIGroups: []string{""}, Resources: []string{"namespaces"}})
		}
		r.addPermission(b.Name, p, in.Namespace, in.Watched)
	}
}

// addPermission adds the account, the role and the binding for one entry of the CSV. scope is empty for the whole cluster.
func (r *Release) addPermission(bundle string, p v1alpha1.StrategyDeploymentPermissions, namespace, scope string) {
	account := cmp.Or(p.ServiceAccountName, "default")
	if account != "default" {
		r.add(object{objectID: objectID{"", "serviceaccounts", namespace, account}})
	}
	hash := sha256.New224()
	_ = json.NewEncoder(hash).Encode(p) // it holds only strings
	role := objectID{rbacv1.GroupName, clusterRoles, scope, withSuffix(bundle+"-"+account, new(big.Int).SetBytes(hash.Sum(nil)).Text(36))}
	if scope != "" {
		role.resource = roles
	}
	binding := role
	binding.resource = strings.TrimSuffix(role.resource, "s") + "bindings"
	r.add(object{objectID: role, generated: true, rules: p.Rules})
	r.add(object{objectID: binding, generated: true, role: &role})
}

func (r *Release) addWebhooks(b Bundle, in Setting) {
	for _, webhook := range b.Spec.WebhookDefinitions {
		content, _ := json.Marshal(webhook) // it was decoded from JSON
		add := func(group, resource, namespace, name string) {
			r.add(object{objectID: objectID{group, resource, namespace, name}, content: string(content)})
		}
		if kind, admits := strings.CutSuffix(string(webhook.Type), "AdmissionWebhook"); admits {
			add("admissionregistration.k8s.io", strings.ToLower(kind)+"webhookconfigurations", "", strings.TrimSuffix(webhook.GenerateName, "-"))
		}
		content = fmt.Append(nil, webhook.ContainerPort, webhook.TargetPort.String())
		service := withSuffix(strings.ReplaceAll(webhook.DeploymentName, ".", "-"), "service")
		add("", "services", in.Namespace, service)
		if certificate := withSuffix(service, "cert"); in.CertManager {
			add("cert-manager.io", "certificates", in.Namespace, certificate)
			add("cert-manager.io", "issuers", in.Namespace, withSuffix(certificate, "selfsigned-issuer"))
		}
	}
}

// withSuffix cuts a name to the length of a DNS label, as OLM v1 does.
func withSuffix(base, suffix string) string {
	const longest = 63
	if len(base)+len(suffix) > longest {
		base = base[:longest-len(suffix)-1]
	}
	return base + "-" + suffix
}

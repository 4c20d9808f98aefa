package manifest

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// digestField takes the place of an immutable object's data in the cache.
const digestField = "dataDigest"

// usedOfOther is an object as gate.Object.Manifest has it: whole, unless it is a ConfigMap
// or a Secret. Any field or annotation of those may repeat the data.
func usedOfOther(v *tree.Value) *tree.Value {
	if kind := v.Get("kind").Scalar(); !strings.EqualFold(kind, "Secret") && !strings.EqualFold(kind, "ConfigMap") {
		return v
	}
	used := v.Pick(tree.Mask{
		"apiVersion": nil, "kind": nil, "type": nil, "immutable": nil,
		"metadata": {"name": nil, "generateName": nil, "labels": nil, "annotations": {crd.KeepAnnotation: nil}},
	})
	for _, field := range []string{"data", "stringData", "binaryData"} {
		if data := v.Get(field); data.Is(tree.Object) {
			used = used.With(field, withoutValues(data))
		}
	}
	if isImmutable(v) {
		return used.With(digestField, tree.NewString(dataDigest(v)))
	}
	return used
}

// dashInBase64 stands for a value of a ConfigMap or Secret. It fits the Go type of each of their data fields.
var dashInBase64 = tree.NewString("LQ==")

// withoutValues keeps the keys of some data, and which of them are empty.
func withoutValues(data *tree.Value) *tree.Value {
	entries := slices.Clone(data.Fields)
	for i, entry := range entries {
		if !entry.Value.IsNull() && (!entry.Value.Is(tree.String) || entry.Value.Text != "") {
			entries[i].Value = dashInBase64
		}
	}
	return tree.NewObject(entries)
}

// readOther reads an object that is neither a CRD nor a CSV.
func readOther(v *tree.Value) *gate.Object {
	o := &gate.Object{
		APIVersion: v.Get("apiVersion").Scalar(), Kind: v.Get("kind").Scalar(), Name: v.Get("metadata", "name").Scalar(),
		Kept: v.Get("metadata", "annotations", crd.KeepAnnotation).Scalar() == "keep", Manifest: string(usedOfOther(v).JSON()),
	}
	o.Unnamed = o.Name == "" && v.Get("metadata", "generateName").Scalar() == ""
	freeze := func(path, value string) { o.Frozen = append(o.Frozen, gate.Field{Path: path, Value: value}) }
	core := !strings.Contains(o.APIVersion, "/")
	switch {
	case o.Kind == "RoleBinding" || o.Kind == "ClusterRoleBinding":
		role := v.Get("roleRef", "kind").Scalar() + " " + v.Get("roleRef", "name").Scalar()
		if group := v.Get("roleRef", "apiGroup").Scalar(); group != "" && group != rbacv1.GroupName {
			role += " of " + group
		}
		freeze(gate.PathRoleRef, role)
	case o.Kind == "PriorityClass":
		freeze(gate.PathPriority, cmp.Or(v.Get(gate.PathPriority).Scalar(), "0"))
		freeze(gate.PathPreemptionPolicy, cmp.Or(v.Get(gate.PathPreemptionPolicy).Scalar(), string(corev1.PreemptLowerPriority)))
	case core && o.Kind == "Service" && v.Get("spec", "type").Scalar() != string(corev1.ServiceTypeExternalName):
		freeze(gate.PathClusterIP, v.Get("spec", "clusterIP").Scalar())
	case core && o.Kind == "Secret":
		freeze(gate.PathSecretType, cmp.Or(v.Get("type").Scalar(), string(corev1.SecretTypeOpaque)))
	}
	if core && isImmutable(v) {
		freeze(gate.PathData, dataDigest(v))
	}
	return o
}

func isImmutable(v *tree.Value) bool {
	kind := v.Get("kind").Scalar()
	return (kind == "Secret" || kind == "ConfigMap") && v.Get("immutable").Scalar() == "true"
}

// dataDigest is equal for data that the API server stores alike.
func dataDigest(v *tree.Value) string {
	if digest := v.Get(digestField).Scalar(); digest != "" {
		return digest
	}
	entries := map[string][]byte{}
	add := func(field, prefix string, encoded bool) {
		if !v.Get(field).Is(tree.Object) {
			return
		}
		for _, entry := range v.Get(field).Fields {
			value := []byte(entry.Value.Scalar())
			if decoded, err := base64.StdEncoding.DecodeString(entry.Value.Scalar()); encoded && err == nil {
				value = decoded
			}
			entries[prefix+entry.Name] = value
		}
	}
	add("data", "", v.Get("kind").Scalar() == "Secret")
	add("stringData", "", false)
	add("binaryData", "binary/", true)
	text, _ := json.Marshal(entries) // bytes always encode
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

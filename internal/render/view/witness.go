package view

import (
	"encoding/json"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/kubectl"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// StatusPatch is the command that writes the status of a witness's object or update.
// It is empty if kubectl apply does that, or if there is none to write.
func StatusPatch(f *result.Finding, object json.RawMessage) string {
	var parts struct {
		APIVersion string `json:"apiVersion"`
		Metadata   struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"metadata"`
		Status json.RawMessage `json:"status"`
	}
	if !f.Witness.StatusSubresource || json.Unmarshal(object, &parts) != nil || parts.Status == nil {
		return ""
	}
	_, version, _ := strings.Cut(parts.APIVersion, "/")
	return plaintext.Line(kubectl.Client{}.WriteStatus(kubectl.Custom{CRD: f.CRD, Version: version, Name: parts.Metadata.Name, Namespace: parts.Metadata.Namespace}, parts.Status))
}

package render

import (
	"encoding/json"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// statusPatch is the command that writes the status of a witness's object or update.
// It is empty if kubectl apply does that, or if there is none to write.
func statusPatch(f *result.Finding, object json.RawMessage) string {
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
	plural, group, _ := strings.Cut(f.CRD, ".")
	_, version, _ := strings.Cut(parts.APIVersion, "/")
	// A merge patch would drop the nulls that some witnesses are about.
	patch := `[{"op":"add","path":"/status","value":` + string(parts.Status) + `}]`
	words := []string{"--subresource=status", "--type=json", "-p", patch}
	if parts.Metadata.Namespace != "" {
		words = append(words, "--namespace="+parts.Metadata.Namespace)
	}
	// The slash keeps a name from being taken for a flag.
	return "kubectl patch " + plaintext.Shell(strings.TrimLeft(plural, "-")+"."+version+"."+group+"/"+parts.Metadata.Name) + " " + strings.Join(lists.Map(words, plaintext.Shell), " ")
}

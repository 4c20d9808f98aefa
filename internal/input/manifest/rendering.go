package manifest

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// fileRendering is worked out once for each distinct file.
type fileRendering struct {
	once sync.Once
	// digests has one for each object.
	digests     []string
	badTemplate string
}

// Rendering sums up the files' objects, but for CRDs, as OLM v1 hands them to Helm.
func (s *Scale) Rendering() install.Rendering {
	var rendering install.Rendering
	var digests []string
	for _, f := range s.files {
		// OLM v1 copies the properties into each Deployment, and nothing else of that folder.
		if strings.HasPrefix(f.name, MetadataDir+"/") && f.name != MetadataDir+"/properties.yaml" {
			continue
		}
		f.rendering.once.Do(func() { f.rendering.add(f.Objects) })
		digests = append(digests, f.rendering.digests...)
		rendering.BadTemplate = max(rendering.BadTemplate, f.rendering.badTemplate) // whatever the order of the files
	}
	slices.Sort(digests)
	sum := sha256.Sum256([]byte(strings.Join(digests, "")))
	rendering.Digest = hex.EncodeToString(sum[:])
	return rendering
}

func (r *fileRendering) add(objects []Object) {
	for _, object := range objects {
		rendered := object.Value
		switch object.Kind {
		case KindCRD:
			continue
		case KindCSV:
			rendered = rendered.Pick(tree.Mask{"metadata": {"annotations": nil}, "spec": {"install": {"spec": nil}, "webhookdefinitions": nil}})
		}
		text := rendered.JSON()
		sum := sha256.Sum256(text)
		r.digests = append(r.digests, string(sum[:]))
		if install.FailsAsTemplate(text) {
			r.badTemplate = strings.TrimSpace(cmp.Or(object.Kind, "properties.yaml") + " " + object.Value.Get("metadata", "name").Scalar())
		}
	}
}

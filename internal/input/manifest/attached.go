package manifest

import "github.com/catalog-audit/catalog-audit/internal/gate/install"

// Attached is what only this module may read of a bundle. The public Bundle embeds it,
// so it must have no exported field or method: they would become public too.
type Attached struct {
	content *install.Content
	lister  *Lister
}

// Attach takes nil for either part.
func Attach(content *install.Content, lister *Lister) Attached { return Attached{content, lister} }

// Bundle is whatever embeds an Attached.
type Bundle interface{ parts() *Attached }

func (a *Attached) parts() *Attached { return a }

// ListingOf is what a catalog that is built from a bundle says of it, as far as it
// could be read. It is empty for a catalog's inline objects.
func ListingOf(b Bundle) Listing { return b.parts().lister.Listing() }

// ContentOf is what the install gates need beside the CRDs. It is nil for CRDs that come with no bundle.
func ContentOf(b Bundle) *install.Content { return b.parts().content }

// DropContent leaves a bundle that counts for its CRDs alone.
func DropContent(b Bundle) { b.parts().content = nil }

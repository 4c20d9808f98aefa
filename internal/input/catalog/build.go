package catalog

import (
	"encoding/json"
	"io/fs"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Folder is a bundle folder that has been read once.
type Folder struct {
	Path  string
	Files fs.FS
	Stamp string // as manifest.Listing's
}

// Stamp is equal for bundles whose folders hold equal files, and empty for one that has none.
func (b *Bundle) Stamp() string {
	var stamps strings.Builder
	for _, f := range b.Folders {
		stamps.WriteString(f.Stamp)
	}
	return stamps.String()
}

// Notice is a remark on how a package was built. One on a bundle also explains
// why that is in no channel, or has no version.
type Notice struct {
	Kind, Channel, Bundle, Message string
	File                           string
	Line                           int
}

// Problem is the notice as a report has it.
func (n Notice) Problem() result.Problem {
	return result.Problem{Kind: n.Kind, Channel: n.Channel, Bundle: n.Bundle, Message: n.Message, File: n.File, Line: n.Line}
}

// Unreadable is a package of which nothing is known but why.
func Unreadable(name, file string, err error) *Package {
	p := &Package{Name: name, Notices: []Notice{{Kind: rule.Unreadable, Message: err.Error(), File: file}}}
	return p.Seal()
}

// Opaque reports whether a part of the package could not be read, so that its
// fingerprint does not show every change.
func (p *Package) Opaque() bool {
	return slices.ContainsFunc(p.Notices, func(n Notice) bool { return n.Kind == rule.Unreadable })
}

// Empty reports whether there is no such package.
func (p *Package) Empty() bool {
	return len(p.Bundles)+len(p.Channels)+len(p.Notices)+len(p.Problems) == 0
}

// NewBundle reads an olm.bundle that was made in memory, as it would from a file.
func NewBundle(made declcfg.Bundle) Bundle {
	made.Schema = declcfg.SchemaBundle
	text, err := json.Marshal(made)
	var b *blob
	if err == nil {
		b, err = (&document{file: &file{name: made.Name}, isJSON: true, line: 1}).decode(text)
	}
	if err != nil {
		return Bundle{Name: made.Name, Image: made.Image, Defect: "its olm.bundle is malformed: " + err.Error()}
	}
	return *b.bundle
}

// Sort puts the channels and the bundles in order of name.
func (p *Package) Sort() {
	slices.SortFunc(p.Channels, func(a, b Channel) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(p.Bundles, func(a, b Bundle) int { return strings.Compare(a.Name, b.Name) })
}

// Seal puts in order a package that was built or edited, and renews its fingerprints.
func (p *Package) Seal() *Package {
	p.Sort()
	for i := range p.Bundles {
		p.Bundles[i].Fingerprint = p.Bundles[i].fingerprint()
	}
	p.Problems = slices.Compact(slices.Sorted(slices.Values(p.Problems)))
	p.Fingerprint = p.fingerprint()
	return p
}

// Outline drops from a package all that is large, and returns it.
func (p *Package) Outline() *Package {
	slices.SortFunc(p.Bundles, func(a, b Bundle) int { return strings.Compare(a.Name, b.Name) })
	for i := range p.Bundles {
		p.Bundles[i].Objects, p.Bundles[i].Folders = nil, nil
	}
	p.Retired = nil
	if p.Published != nil {
		p.Published = p.Published.Clone().Outline()
	}
	return p
}

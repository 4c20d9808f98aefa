package manifest

import "io/fs"

// List gives a bundle's Listing in half the time that reading it for the gates takes.
// It declines any layout but plain files in manifests/ and metadata/.
func (p *Parser) List(fsys fs.FS) (listing Listing, ok bool) {
	files := NewFiles(fsys)
	defer files.Release()
	var lister Lister
	var budget Budget
	for _, dir := range []string{MetadataDir, ManifestsDir} {
		entries, err := files.List(files.Lookup(dir))
		if err != nil {
			return Listing{}, false
		}
		for _, entry := range entries {
			data, err := files.Read(entry)
			if err != nil {
				return Listing{}, false
			}
			lister.Add(entry.Name, data, budget.Parse(p, data))
		}
	}
	return lister.Listing(), true
}

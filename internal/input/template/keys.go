package template

import (
	"fmt"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/keys"
)

// strays finds the keys of a basic or substitutes template that opm passes over. In a channel's
// entry that is any unknown key, and elsewhere a near miss. opm itself refuses those of a semver template.
func (t *Template) strays() []keys.Stray {
	top := catalog.ObjectKeys("schema", "entries")
	var strays []keys.Stray
	if t.schema == Substitutes {
		top.Known = append(top.Known, "substitutions")
		strays = catalog.ObjectKeys("name", "base").In(t.name, keys.Value(t.root, "substitutions"))
	} else {
		top.Elsewhere = append(top.Elsewhere, keys.Home{Where: "in a template whose schema is " + Substitutes, Keys: []string{"substitutions"}})
	}
	strays = append(strays, top.In(t.name, t.root)...)
	entry := catalog.EntryKeys()
	entry.Closed = true
	schemas := []string{declcfg.SchemaPackage, declcfg.SchemaChannel, declcfg.SchemaBundle, declcfg.SchemaDeprecation}
	for _, item := range keys.Value(t.root, "entries").Content {
		schema := keys.Value(item, "schema")
		switch meant := keys.Meant(schema.Value, schemas); {
		case meant == "": // an object of some other tool
		case meant != schema.Value:
			strays = append(strays, keys.Stray{File: t.name, Line: schema.Line, Fault: fmt.Sprintf("unknown schema %q; did you mean %s?", schema.Value, meant)})
		default:
			strays = append(strays, catalog.ObjectKeys("name", "package", "defaultChannel", "image", "entries").In(t.name, item)...)
		}
		if schema.Value == declcfg.SchemaChannel {
			strays = append(strays, entry.In(t.name, keys.Value(item, "entries"))...)
		}
	}
	slices.SortStableFunc(strays, func(a, b keys.Stray) int { return a.Line - b.Line })
	return strays
}

// withLikelyCause adds the first stray key to the error of a template that cannot be rendered.
func (t *Template) withLikelyCause(err error) error {
	if len(t.notices) == 0 {
		return err
	}
	return fmt.Errorf("%w (%s)", err, t.notices[0].Message)
}

package layout

import (
	"bytes"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
)

// headSize is how much of a file is searched. YAML with sorted keys names its schema after a package's icon.
const headSize = 2 << 20

// buffers are reused between folders, since growing a new one for each is slow.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// content is a set of the things that a file holds.
type content uint

const (
	holdsPackage content = 1 << iota
	holdsChannel
	holdsBundle
	holdsDeprecations
	holdsTemplate
	// holdsOldTemplate is a template from before they had a schema: a catalog whose bundles have only images.
	holdsOldTemplate
	holdsCRD
	// holdsCSV is a ClusterServiceVersion that runs something, and so is no kustomize base.
	holdsCSV
	// holdsRecipe is a Containerfile that builds a catalog image.
	holdsRecipe

	holdsObjects = holdsPackage | holdsChannel | holdsBundle | holdsDeprecations
)

// file is what a search of a file's text shows. Nothing is parsed, so that a file with a syntax error is found too.
type file struct {
	path  string
	holds content
	// namesFolder means that it defines a package of its folder's name.
	namesFolder bool
	// crds are the names of its CRDs, each a plural and a group.
	crds   []string
	recipe recipe
}

func (f file) has(some content) bool { return f.holds&some != 0 }

func isData(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

func isContainerfile(name string) bool {
	name = strings.ToLower(name)
	return !isData(name) && (strings.Contains(name, "dockerfile") || strings.Contains(name, "containerfile"))
}

var (
	schemaKey  = regexp.MustCompile(`(?i)(^|[\s{,"'])schema["']?\s*:\s*["']?$`)
	kindKey    = regexp.MustCompile(`(^kind|\nkind|"kind"|\n  kind|- kind|[{,] ?kind)\s*:\s*["']?$`)
	pluralKey  = regexp.MustCompile(`plural"?:\s*["']?([a-z0-9]+)`)
	dottedName = regexp.MustCompile(`name"?:\s*["']?(([a-z0-9]+)\.[a-z0-9.-]+)`)
	nameKey    = regexp.MustCompile(`(name|package)["']?\s*:\s*["']?$`)
	// helmAction matches a line, or a value, that Helm has yet to fill in.
	helmAction = regexp.MustCompile(`(?m)(^\s*|: )\{\{`)
)

// sniff reads a file of a folder into a buffer, which is free again afterwards.
func sniff(folder fs.FS, path string, buffer *bytes.Buffer) file {
	f, text := file{path: path}, head(folder, filepath.Base(path), buffer)
	if isContainerfile(filepath.Base(path)) {
		if f.recipe = parseRecipe(string(text)); len(f.recipe.copied) > 0 {
			f.holds = holdsRecipe
		}
		return f
	}
	if bytes.Contains(text, []byte("olm.")) {
		f.holds = schemasIn(text)
		f.namesFolder = f.has(holdsPackage) && hasValue(text, nameKey, filepath.Base(filepath.Dir(path)))
	}
	if f.holds != 0 {
		return f
	}
	if hasValue(text, kindKey, "ClusterServiceVersion") && bytes.Contains(text, []byte("containers")) {
		f.holds = holdsCSV
	}
	// A kustomize patch of a CRD has no names of its own.
	if hasValue(text, kindKey, "CustomResourceDefinition") && (!bytes.Contains(text, []byte("{{")) || !helmAction.Match(text)) {
		if f.crds = crdsIn(text); len(f.crds) > 0 {
			f.holds |= holdsCRD
		}
	}
	return f
}

// crdsIn gives only the plural of a CRD whose name does not start with it.
func crdsIn(text []byte) (crds []string) {
	names := dottedName.FindAllSubmatch(text, -1)
	for _, plural := range pluralKey.FindAllSubmatch(text, -1) {
		own := lists.Filter(names, func(name [][]byte) bool { return bytes.Equal(name[2], plural[1]) })
		if len(own) == 0 {
			own = append(own, plural)
		}
		crds = append(crds, lists.Map(own, func(match [][]byte) string { return string(match[1]) })...)
	}
	slices.Sort(crds)
	return slices.Compact(crds)
}

func head(folder fs.FS, name string, buffer *bytes.Buffer) []byte {
	opened, err := folder.Open(name)
	if err != nil {
		return nil
	}
	defer opened.Close()
	buffer.Reset()
	_, _ = buffer.ReadFrom(io.LimitReader(opened, headSize)) // whoever parses the file reports a fault
	data := buffer.Bytes()
	if textfile.IsUTF16(data) {
		data, _ = textfile.Decode(data)
	}
	return data
}

func schemasIn(text []byte) (holds content) {
	for schema, kind := range map[string]content{
		"olm.package": holdsPackage, "olm.channel": holdsChannel, "olm.bundle": holdsBundle, "olm.deprecations": holdsDeprecations,
		"olm.semver": holdsTemplate, "olm.template.basic": holdsTemplate, "olm.template.substitutes": holdsTemplate,
	} {
		if hasValue(text, schemaKey, schema) {
			holds |= kind
		}
	}
	switch {
	case holds&holdsTemplate != 0:
		return holdsTemplate
	case holds&holdsPackage != 0 && holds&holdsBundle != 0 && !bytes.Contains(text, []byte("properties")):
		return holdsOldTemplate
	case holds != 0 && len(text) == headSize: // the rest may hold anything
		return holds | holdsChannel | holdsBundle
	}
	return holds
}

// hasValue looks for a whole value, and only then at the key before it, as a regular expression is slow on a large text.
func hasValue(text []byte, key *regexp.Regexp, value string) bool {
	const reach = 24
	for from := 0; ; {
		i := bytes.Index(text[from:], []byte(value))
		if i < 0 {
			return false
		}
		start := from + i
		from = start + len(value)
		if (from == len(text) || bytes.IndexByte([]byte(" \t\r\n\"',}"), text[from]) >= 0) && key.Match(text[max(0, start-reach):start]) {
			return true
		}
	}
}

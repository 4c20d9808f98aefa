package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

var (
	errJSON      = errors.New("invalid JSON")
	errYAML      = errors.New("invalid YAML")
	errNoSchema  = errors.New(`the object has no "schema" field, which every catalog object needs`)
	errNotObject = errors.New("expected a catalog object, found plain text")
)

// lineError is an error at a line of a file.
type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return e.err.Error() }
func (e *lineError) Unwrap() error { return e.err }

// pastLimit reports that the document which starts at line is past a limit.
func pastLimit(line int, err error) error {
	return &lineError{line, fmt.Errorf("the document cannot be read: %w", err)}
}

// checkSchema refuses what is not a catalog object, saying what it is instead.
func checkSchema(o *object) error {
	schema, kind := o.peek("schema"), o.peek("kind")
	switch {
	case o.kind == '[':
		return errors.New("expected a catalog object, found a list; a catalog holds one object after another, with no list around them")
	case o.kind != '{':
		return errNotObject
	case strings.HasPrefix(schema, "olm.template.") || schema == "olm.semver":
		return ErrTemplate
	case schema == "olm.composite":
		return templateError(schema)
	case schema == declcfg.SchemaBundle && !o.has("name") && !o.has("package") && o.has("image"):
		return templateError("a bundle has only an image")
	case schema != "":
		return nil
	case kind == "CustomResourceDefinition" || kind == "CustomResourceDefinitionList":
		return errors.New("this is a CRD, not a catalog; to compare two CRDs, run `catalog-audit diff OLD NEW`")
	case kind == "ClusterServiceVersion":
		return errors.New("this is a bundle's ClusterServiceVersion, not a catalog; " + bundleAdvice)
	case kind == "CatalogSource" || kind == "ClusterCatalog":
		return fmt.Errorf("this is a %s, which only points to a catalog; run `catalog-audit check` on the image that it names", kind)
	case o.has("schemaVersion") && o.has("packages"):
		return errReport
	}
	return errNoSchema
}

const bundleAdvice = "to compare two bundles, run `catalog-audit diff OLD NEW`; " +
	"to try one against a catalog, run `catalog-audit check CATALOG --candidate BUNDLE`"

// The errors for what is no catalog, but may be read otherwise.
var (
	ErrTemplate = errors.New("this is a catalog template, not a catalog; to check it, name the file itself")
	ErrEmpty    = errors.New("the catalog is empty: it holds no olm.package, olm.channel or olm.bundle")
)

var errReport = errors.New("this is a saved report, not a catalog; to show it, run `catalog-audit render REPORT.json`")

// reportStart recognises a report that is too large to parse as one document.
var reportStart = regexp.MustCompile(`^\s*\{\s*"schemaVersion":\s*1\s*,`)

// slashComment recognises JSON that was read as YAML because a comment hid its first brace.
var slashComment = regexp.MustCompile(`^\s*/[/*]`)

func templateError(sign string) error {
	return fmt.Errorf("this is a catalog template (%s), not a catalog; run `opm alpha render-template` on it and check the output", sign)
}

// explainFile adds the place to a file's error, and advice where there is any.
func explainFile(f *file) error {
	_, overLimit := errors.AsType[tree.LimitError](f.err)
	located, hasLine := errors.AsType[*lineError](f.err)
	switch {
	case bytes.HasPrefix(f.head, []byte("SQLite format 3\x00")):
		return fmt.Errorf("%s: this is a SQLite index, not a File-Based Catalog; run `opm migrate INDEX DIR` and check DIR", f.name)
	case overLimit && reportStart.Match(f.head):
		return fmt.Errorf("%s: %w", f.name, errReport)
	case slashComment.Match(f.head) && path.Ext(f.name) == ".json":
		return fmt.Errorf("%s: the file starts with a comment, which JSON does not allow", f.name)
	case !hasLine:
		return fmt.Errorf("%s: %w", f.name, f.err)
	}
	return &parseError{f, located.line}
}

// parseError is a fault in the content of a file.
type parseError struct {
	file *file
	line int
}

func (e *parseError) Error() string {
	return fmt.Sprintf("%s:%d: %v", e.file.name, e.line, e.file.err)
}
func (e *parseError) Unwrap() error { return e.file.err }

// explainFolder gives advice for a folder that could not be read as a catalog.
func explainFolder(files []*file, err error) error {
	parse, ok := errors.AsType[*parseError](err)
	if !ok {
		return err
	}
	switch bundles := bundleFolders(files); {
	case slices.Contains(bundles, "."):
		return errors.New("this is a bundle folder, not a catalog; " + bundleAdvice)
	case len(bundles) > 0:
		return fmt.Errorf("the folder holds bundles, such as %s, and is not a catalog (%w); "+
			"to read CRDs from it, run `catalog-audit check CATALOG --bundles DIR`", bundles[0], err)
	case isUnrelated(parse.file):
		return fmt.Errorf("%w; every file in a catalog is parsed, so if this one is not part of it, list it in %s", err, ignoreFile)
	}
	return err
}

// bundleFolders returns the folders that have both manifests and annotations.
func bundleFolders(files []*file) []string {
	folders := map[string]bool{}
	for _, f := range files {
		folders[path.Dir(f.name)] = true
	}
	var bundles []string
	for _, f := range files {
		root := path.Dir(path.Dir(f.name))
		if f.name == path.Join(root, "metadata", "annotations.yaml") && folders[path.Join(root, "manifests")] {
			bundles = append(bundles, root)
		}
	}
	return bundles
}

// isUnrelated reports whether a file that failed looks like no catalog file at all, such as a README.
func isUnrelated(f *file) bool {
	if slices.ContainsFunc(f.documents, func(d *document) bool { return d.blob != nil }) {
		return false
	}
	isData := slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(path.Ext(f.name)))
	return !isData || errors.Is(f.err, errNoSchema) || errors.Is(f.err, errNotObject)
}

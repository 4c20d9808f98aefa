package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// word is what a parser would read as a key or a value, whatever stands around it.
var word = regexp.MustCompile(`[\w.+-]*\w`)

var versionLike = regexp.MustCompile(`\d\.\d`)

// borrowMends adds to an overlay each file, at or under a path, whose later text differs only in its syntax. It reports whether there is any.
func borrowMends(overlay *disk.Overlay, before disk.Disk, path string, after disk.Disk, later string) (found bool) {
	if before.IsFolder(path) {
		folders, files, _ := before.Names(path)
		for _, name := range slices.Concat(folders, files) {
			found = borrowMends(overlay, before, filepath.Join(path, name), after, filepath.Join(later, name)) || found
		}
		return found
	}
	was, errWas := before.ReadFile(path, catalog.MaxDocumentSize)
	is, errIs := after.ReadFile(later, catalog.MaxDocumentSize)
	if errWas != nil || errIs != nil || bytes.Equal(was, is) || parses(was) || !mendsOnlySyntax(was, is) {
		return false
	}
	overlay.Copy(path, after, later)
	return true
}

// parses keeps an edit to a sound file from counting as a mend. A stream of JSON objects, as in a catalog, is not YAML.
func parses(text []byte) bool {
	if _, err := tree.Nodes(text); err == nil {
		return true
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

// mendsOnlySyntax reports whether a text gains no word, and loses none that could name a bundle.
func mendsOnlySyntax(was, is []byte) bool {
	counts := map[string]int{}
	for _, w := range word.FindAll(was, -1) {
		counts[string(w)]++
	}
	for _, w := range word.FindAll(is, -1) {
		counts[string(w)]--
	}
	for w, lost := range counts {
		if lost < 0 || lost > 0 && versionLike.MatchString(w) {
			return false
		}
	}
	return true
}

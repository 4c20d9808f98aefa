package advice

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/catalog-audit/catalog-audit/internal/input/disk"
)

// Rewrite is a file with an edit. Old is nil for a new file.
type Rewrite struct {
	Path     string
	Old, New []byte
}

// firstLine is the line of the old text at which the two begin to differ.
func (r Rewrite) firstLine() int {
	same := 0
	for same < min(len(r.Old)-1, len(r.New)) && r.Old[same] == r.New[same] {
		same++
	}
	return 1 + bytes.Count(r.Old[:same], []byte("\n"))
}

// Patch is the change to some files in git's form, and the folder in which to apply it.
func Patch(files disk.Disk, rewrites []Rewrite) (root, patch string) {
	if len(rewrites) == 0 {
		return "", ""
	}
	root = rootOf(files, rewrites)
	var text strings.Builder
	for _, r := range rewrites {
		name := filepath.ToSlash(nameFrom(root, r.Path))
		from, to := quoted("a/"+name), quoted("b/"+name)
		text.WriteString("diff --git " + from + " " + to + "\n")
		if r.Old == nil {
			from = "/dev/null"
			text.WriteString("new file mode 100644\n")
		}
		text.WriteString(udiff.Unified(from, to, string(r.Old), string(r.New)))
	}
	return filepath.ToSlash(root), text.String()
}

// rootOf is the top of the git work tree that holds all the files, since git apply takes names from there.
// Without one, it is the current folder or the nearest above it that holds them.
func rootOf(files disk.Disk, rewrites []Rewrite) string {
	holdsAll := func(dir string) bool {
		return !slices.ContainsFunc(rewrites, func(r Rewrite) bool { return !filepath.IsLocal(nameFrom(dir, r.Path)) })
	}
	root, found := disk.Climb(filepath.Dir(rewrites[0].Path), func(dir string) bool { return holdsAll(dir) && files.Exists(filepath.Join(dir, ".git")) })
	if !found {
		root, _ = disk.Climb(".", holdsAll)
	}
	if nameFrom(".", root) == "." {
		return "."
	}
	return root
}

// nameFrom is the way from a folder to a path, and empty if there is none.
func nameFrom(dir, path string) string {
	from, _ := filepath.Abs(dir)
	to, _ := filepath.Abs(path)
	name, _ := filepath.Rel(from, to)
	return name
}

// quoted is as git writes a name that has unusual characters.
func quoted(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' }) {
		return name
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`, "\r", `\r`).Replace(name) + `"`
}

package layout

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// recipe is what a Containerfile says of the catalog image that it builds.
type recipe struct {
	// copied holds the paths, within the build's context, that become the catalog.
	copied []string
	// base is the image of the last stage.
	base string
}

var configsLabel = regexp.MustCompile(`operators\.operatorframework\.io\.index\.configs\.v1["']?[= ]+["']?([^\s"']+)`)

// parseRecipe takes /configs, as opm does, where no label names the catalog's folder.
func parseRecipe(text string) (r recipe) {
	configs, values := "/configs", map[string]string{}
	if label := configsLabel.FindStringSubmatch(text); label != nil && !strings.Contains(label[1], "$") {
		configs = path.Clean(label[1])
	}
	plain := strings.NewReplacer("\\\r\n", " ", "\\\n", " ", `"`, "", "'", "", "[", " ", "]", " ", ",", " ")
	for line := range strings.Lines(plain.Replace(text)) {
		words := strings.Fields(os.Expand(line, func(name string) string {
			name, byDefault, _ := strings.Cut(name, ":-")
			return cmp.Or(values[name], byDefault, "$")
		}))
		fromStage := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "--from") })
		words = slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "--") })
		if len(words) < 2 {
			continue
		}
		switch last := len(words) - 1; strings.ToUpper(words[0]) {
		case "ARG", "ENV":
			if name, value, given := strings.Cut(words[1], "="); given {
				values[name] = value
			}
		case "FROM":
			values["stage "+words[last]] = words[1]
			r.base = cmp.Or(values["stage "+words[1]], words[1])
		case "COPY", "ADD":
			if !fromStage && strings.HasPrefix(path.Join("/", words[last])+"/", configs+"/") {
				r.copied = append(r.copied, words[1:last]...)
			}
		}
	}
	return r
}

// copies finds what a Containerfile copies. The build's context is its own folder, or one above.
func (t *Tree) copies(f file) (paths []string) {
	for _, name := range f.recipe.copied {
		if strings.Contains(name, "*") {
			name = path.Dir(name)
		}
		for _, context := range t.upFrom(filepath.Dir(f.path)) {
			if copied := filepath.Join(context, filepath.FromSlash(name)); t.disk.Exists(copied) {
				paths = append(paths, copied)
				break
			}
		}
	}
	return paths
}

// baseRelease is the OpenShift release in the tag of the base image, if it has one.
func (r recipe) baseRelease() string {
	name, _, _ := strings.Cut(path.Base(r.base), "@")
	_, tag, _ := strings.Cut(name, ":")
	return cmp.Or(ReleaseNamed(tag), ReleaseNamed(strings.TrimSuffix(tag, ".0")))
}

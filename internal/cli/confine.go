package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/engine/config"
	"github.com/catalog-audit/catalog-audit/internal/input/cache"
)

// confineWrites refuses the outputs and the cache folder of a config file that was only found, if they lie
// outside its folder, the working directory. Such a file comes with a checkout, and the user may never have read it.
func confineWrites(cmd *cobra.Command, file *config.File) error {
	for _, d := range file.Defaults {
		for _, value := range defaultOf(cmd, file, config.DefaultName, d.Flag) {
			if slices.ContainsFunc(placesWritten(d.Flag, value), leadsOutside) {
				return fmt.Errorf("%s:%d: %s %s would write outside this file's folder, or into .git; to allow that, give --%s on the command line, or name this file with --config",
					config.DefaultName, d.Line, d.Flag, value, d.Flag)
			}
		}
	}
	return nil
}

func placesWritten(flag, value string) []string {
	if _, file, _ := strings.Cut(value, "="); flag == "output" && file != "" && file != "-" {
		return []string{file}
	}
	if flag == "cache-dir" && value != "" {
		return cache.Folders(value)
	}
	return nil
}

// leadsOutside reports whether a path, with its links followed, leaves the working directory or enters a .git.
func leadsOutside(path string) bool {
	dir, errDir := os.Getwd()
	if !filepath.IsAbs(path) {
		path = dir + string(filepath.Separator) + path // not joined: cleaning "link/.." would change its meaning
	}
	root, errRoot := filepath.EvalSymlinks(dir)
	target, errTarget := followLinks(path)
	name, errName := filepath.Rel(root, target)
	return cmp.Or(errDir, errRoot, errTarget, errName) != nil || !filepath.IsLocal(name) ||
		slices.ContainsFunc(strings.Split(name, string(filepath.Separator)), func(part string) bool { return strings.EqualFold(part, ".git") })
}

// followLinks is filepath.EvalSymlinks for an absolute path whose last names are yet to be made.
// It fails on a link that leads nowhere.
func followLinks(path string) (string, error) {
	dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if _, err := os.Lstat(dir + name); !errors.Is(err, fs.ErrNotExist) || dir == "" || name == ".." {
		return filepath.EvalSymlinks(path)
	}
	dir, err := followLinks(dir)
	return filepath.Join(dir, name), err
}

package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
)

// ConfigFile is the name of this program's config file, which is no part of a catalog.
const ConfigFile = ".catalog-audit.yaml"

const (
	ignoreFile = ".indexignore"
	gitFolder  = ".git"
)

// listFiles returns the files that opm would parse, less git's and our own, in
// the order of a walk. It matches patterns itself, since opm's matcher walks
// .git and splits paths by the host's separator.
func listFiles(ctx context.Context, fsys fs.FS) ([]*file, error) {
	var names []string
	var patterns []gitignore.Pattern
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case err != nil:
			return err
		case entry.IsDir() && base == gitFolder:
			return fs.SkipDir
		case entry.IsDir() || base == gitFolder || base == ConfigFile:
		case base == ignoreFile:
			more, err := readPatterns(fsys, name)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			patterns = append(patterns, more...)
		case len(names) == MaxFiles:
			return fmt.Errorf("the catalog has more than %d files", MaxFiles)
		default:
			names = append(names, name)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	var files []*file
	ignored := gitignore.NewMatcher(patterns)
	for _, name := range names {
		if !ignored.Match(strings.Split(name, "/"), false) {
			files = append(files, &file{name: name, fsys: fsys})
		}
	}
	return files, nil
}

func readPatterns(fsys fs.FS, name string) ([]gitignore.Pattern, error) {
	if err := checkRegular(fsys, name, MaxDocumentSize); err != nil {
		return nil, err
	}
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	data, err = textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	parts := strings.Split(name, "/")
	var patterns []gitignore.Pattern
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, parts[:len(parts)-1]))
		}
	}
	return patterns, nil
}

// checkRegular follows links. It runs before a file is opened, as opening a pipe would hang.
func checkRegular(fsys fs.FS, name string, maxSize int64) error {
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("this is a link to a folder, which opm does not follow; copy the folder or list the link in " + ignoreFile)
	case !info.Mode().IsRegular():
		return errors.New("this is not a regular file; remove it, or list it in " + ignoreFile)
	case info.Size() > maxSize:
		return fmt.Errorf("the file is larger than %d MiB", maxSize>>20)
	}
	return nil
}

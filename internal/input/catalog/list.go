package catalog

import (
	"context"
	"io/fs"
)

// FileNames lists the files that Open would parse.
func FileNames(ctx context.Context, fsys fs.FS) ([]string, error) {
	files, err := listFiles(ctx, fsys)
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.name
	}
	return names, err
}

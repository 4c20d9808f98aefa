package cluster

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	archiveName = regexp.MustCompile(`(?i)\.(tar|tgz|zip|(tar|ya?ml|json)\.(gz|xz|bz2|zst))$`)
	objectStart = regexp.MustCompile(`^(---\s+)?(\{\s*")?apiVersion"?:`)
)

// readFolder reads the YAML and JSON files, and warns of any other that may hold objects.
func (d *dump) readFolder(ctx context.Context, root string) error {
	return filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		wanted := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
		switch info, err := os.Stat(path); {
		case err != nil && wanted:
			return err
		case err != nil:
		case info.IsDir():
			d.warn("passed over " + path + ", which is a link to a folder; give it a --from of its own")
		case !info.Mode().IsRegular():
		case wanted:
			return d.readIfObjects(ctx, path)
		case archiveName.MatchString(path):
			d.warn("passed over " + path + ": " + errArchive.Error())
		default:
			if start, err := startOf(path); err == nil && objectStart.MatchString(start) {
				d.warn("passed over " + path + ", as its name does not end in .yaml, .yml or .json")
			}
		}
		return ctx.Err()
	})
}

// readIfObjects passes over a broken file that began with no object, as a must-gather has templates and
// logs too. After any other, it is not known what is missing.
func (d *dump) readIfObjects(ctx context.Context, path string) error {
	err := d.readFile(ctx, path)
	if err == nil || ctx.Err() != nil || errors.Is(err, errArchive) {
		return err
	}
	if start, unreadable := startOf(path); unreadable != nil || strings.Contains(start, "apiVersion") {
		return err
	}
	d.warn("passed over, as it holds no Kubernetes object: " + err.Error())
	return nil
}

func startOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(decoded(file), 4096))
	return string(start), err
}

func (d *dump) readFile(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	d.location, err = filepath.Abs(path)
	if err != nil {
		return err
	}
	return d.read(ctx, path, file)
}

// gathered reports whether the file that is being read lies where a must-gather, or oc adm inspect, puts one namespace.
func (d *dump) gathered(namespace string) bool {
	return namespace != "" && strings.Contains(filepath.ToSlash(d.location), "/namespaces/"+namespace+"/")
}

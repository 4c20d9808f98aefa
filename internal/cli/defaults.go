package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/catalog-audit/catalog-audit/internal/cli/config"
	"github.com/catalog-audit/catalog-audit/internal/input/image"
)

// applyConfig reads the config file, and sets the flags that the command line left out.
func (a *app) applyConfig(cmd *cobra.Command, path string) (*config.File, error) {
	if path == "" {
		path = config.DefaultName
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			if _, err := os.Stat(".catalog-audit.yml"); err == nil {
				a.warn(".catalog-audit.yml is not read; rename it to " + config.DefaultName)
			}
			return &config.File{}, nil
		}
	}
	check, _, _ := cmd.Root().Find([]string{"check"})
	var names []string
	check.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "config" && flag.Name != "help" {
			names = append(names, flag.Name)
		}
	})
	file, err := config.Load(path, names)
	if err != nil {
		return nil, err
	}
	for _, d := range file.Defaults {
		// Another command must not overwrite the files that check writes.
		forCheckOnly := d.Flag == "output" || d.Flag == "all"
		// A cluster has its own platform, and a catalog's baseline is not its own.
		if cmd.Name() == "cluster" && slices.Contains([]string{"openshift", "olm", "kube-version", "baseline"}, d.Flag) {
			continue
		}
		// Either of these on the command line takes the place of the other.
		overruled := cmd.Flags().Changed(map[string]string{"baseline": "since", "since": "baseline"}[d.Flag])
		if flag := cmd.Flags().Lookup(d.Flag); flag != nil && !flag.Changed && !overruled && (cmd == check || !forCheckOnly) {
			if err := setDefault(flag, d.Values, filepath.Dir(path)); err != nil {
				return nil, fmt.Errorf("%s:%d: %s %w", path, d.Line, d.Flag, err)
			}
		}
	}
	return file, nil
}

func setDefault(flag *pflag.Flag, values []string, dir string) error {
	if _, repeatable := flag.Value.(pflag.SliceValue); !repeatable && len(values) != 1 {
		return errors.New("takes one value")
	}
	for _, value := range values {
		switch err := flag.Value.Set(anchor(flag.Name, value, dir)); {
		case err != nil && flag.Value.Type() == "bool":
			return fmt.Errorf("cannot be %q: write true or false", value)
		case err != nil && flag.Value.Type() == "int":
			return fmt.Errorf("cannot be %q: write a whole number", value)
		case err != nil:
			return fmt.Errorf("cannot be %q: %w", value, err)
		}
	}
	return nil
}

// anchor makes a path in a config file start from that file's folder.
func anchor(flag, value, dir string) string {
	if format, file, found := strings.Cut(value, "="); flag == "output" && found {
		return format + "=" + under(dir, file)
	}
	if flag == "baseline" || flag == "candidate" {
		if _, err := os.Stat(under(dir, value)); err == nil || !image.IsReference(value) {
			return under(dir, value)
		}
	}
	if slices.Contains([]string{"bundles", "extensions", "authfile", "cert-dir", "cache-dir"}, flag) {
		return under(dir, value)
	}
	return value
}

func under(dir, path string) string {
	if dir == "." || path == "" || path == "-" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

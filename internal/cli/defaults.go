package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/catalog-audit/catalog-audit/internal/engine/config"
	"github.com/catalog-audit/catalog-audit/internal/input/image"
)

// flagsWithDefaults names the flags that a config file may set.
func flagsWithDefaults() (names []string) {
	blankCheck().Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "config" {
			names = append(names, flag.Name)
		}
	})
	return names
}

// blankCheck is a check command with none of its flags set.
func blankCheck() *cobra.Command {
	cmd := &cobra.Command{Use: "check"}
	declareCheck(cmd)
	return cmd
}

// takesDefault reports whether a command has a flag, and leaves its value to the config file.
func takesDefault(cmd *cobra.Command, name string) bool {
	switch flag := cmd.Flags().Lookup(name); {
	case flag == nil || flag.Changed:
		return false
	case name == "output" || name == "all":
		// Another command must not overwrite the files that check writes.
		return cmd.Name() == "check"
	case cmd.Name() == "changelog" && name == "since":
		// A config file's since is the base of a pull request, but a changelog starts at the version that users run.
		return false
	case cmd.Name() == "cluster":
		// A cluster has its own platform, and a baseline that is meant for a catalog does not suit it.
		return !slices.Contains([]string{"openshift", "olm", "kube-version", "baseline"}, name)
	}
	// Either of these on the command line takes the place of the other.
	return !cmd.Flags().Changed(map[string]string{"baseline": "since", "since": "baseline"}[name])
}

// defaultOf gives the values that a config file gives to a command's flag, with paths from the working directory.
func defaultOf(cmd *cobra.Command, file *config.File, path, name string) []string {
	var values []string
	for _, d := range file.Defaults {
		if d.Flag == name && takesDefault(cmd, name) {
			for _, value := range d.Values {
				values = append(values, anchor(name, value, filepath.Dir(path)))
			}
		}
	}
	return values
}

// applyDefaults sets the flags that the command line left out.
func applyDefaults(cmd *cobra.Command, file *config.File, path string) error {
	for _, d := range file.Defaults {
		if !takesDefault(cmd, d.Flag) {
			continue
		}
		if err := setDefault(cmd.Flags().Lookup(d.Flag), defaultOf(cmd, file, path, d.Flag)); err != nil {
			return fmt.Errorf("%s:%d: %s %w", path, d.Line, d.Flag, err)
		}
	}
	return nil
}

func setDefault(flag *pflag.Flag, values []string) error {
	if _, repeatable := flag.Value.(pflag.SliceValue); !repeatable && len(values) != 1 {
		return errors.New("takes one value")
	}
	for _, value := range values {
		switch err := flag.Value.Set(value); {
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

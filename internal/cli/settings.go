package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/engine/config"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/git"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// settings are a config file, and what the files that it names say, as they stand at one revision.
type settings struct {
	config.File
	// extensionsOff names the packages whose preflight the config's ClusterExtensions switch off.
	extensionsOff []string
}

// applyConfig sets the flags that the command line left out, and returns the other settings in force.
//
// A change must not choose how it is checked. So under --since, a config file that was only found
// gives its waivers as they are now, and all else as it was at the base of the change.
func (a *app) applyConfig(cmd *cobra.Command, f *auditFlags) (settings, error) {
	path, named := cmp.Or(f.config, config.DefaultName), f.config != ""
	if !named && isPackagesOwn(cmd, path) {
		return settings{}, nil
	}
	var file *config.File
	var err error
	if named {
		file, err = config.Load(path, flagsWithDefaults())
	} else {
		file, err = config.Find(disk.Now, path, flagsWithDefaults())
	}
	if err != nil {
		return settings{}, err
	}
	if named || disk.Disk(disk.Now).Exists(path) {
		f.configRead.File = path
	}
	for _, other := range source.ConfigsIn(disk.Now, ".") {
		if !named && other != path {
			a.warn(other + " is not read; the name of a config file is " + config.DefaultName)
		}
	}
	inForce, err := settingsOf(cmd, disk.Now, file, path)
	if err != nil {
		return settings{}, err
	}
	before, commit, err := a.settingsAtBase(cmd, f, inForce, path)
	if err != nil {
		return settings{}, err
	}
	config.MarkNew(inForce.Waivers, before.Waivers)
	if edited := inForce.editsTo(before); len(edited) > 0 {
		// Values that this run may ignore must still work once the change is merged.
		if err := applyDefaults(blankCheck(), file, path); err != nil {
			return settings{}, err
		}
		f.configRead = result.Config{File: path, Edited: edited}
		if !named {
			before.Waivers = inForce.Waivers
			inForce, f.configRead.Commit = before, commit
			// Not every run ends in a report, and an error may be about a setting that the file no longer has.
			a.warn(fmt.Sprintf("the change edits %s, so all but its waivers are read as of %.12s; --config %s obeys the edit", path, commit, path))
		}
	}
	if !named {
		if err := confineWrites(cmd, &inForce.File); err != nil {
			return settings{}, err
		}
	}
	return inForce, applyDefaults(cmd, &inForce.File, path)
}

// isPackagesOwn reports whether the working folder is a package of the repository that is audited.
// The audit then reads the file there as that package's waivers, just as it does from the top of the repository.
func isPackagesOwn(cmd *cobra.Command, path string) bool {
	files := disk.Disk(disk.Now)
	if cmd.Flags().Lookup("candidate") == nil || !files.Exists(path) {
		return false
	}
	root, pkg, _ := repository.Locate(cmd.Context(), files, ".")
	if pkg == "" {
		return false
	}
	audited, _, found := repository.Locate(cmd.Context(), files, cmd.Flags().Arg(0))
	return found && files.Same(root, audited)
}

func settingsOf(cmd *cobra.Command, files disk.Disk, file *config.File, path string) (settings, error) {
	off, err := config.PreflightOff(files, defaultOf(cmd, file, path, "extensions"))
	return settings{*file, off}, err
}

// openBase opens the revision that --since names, on the command line or in the config file.
// It returns nil if there is no earlier config to compare with.
func openBase(cmd *cobra.Command, f *auditFlags, file *config.File, path string) (*git.Snapshot, error) {
	ref := cmp.Or(f.options.Since, cmp.Or(defaultOf(cmd, file, path, "since")...))
	if info, err := os.Stat(path); ref == "" || err == nil && !info.Mode().IsRegular() {
		return nil, nil // a pipe has no history
	}
	dir := cmd.Flags().Arg(0)
	if info, err := os.Stat(dir); err != nil {
		return nil, nil // the audit refuses --since for a source that is no path, and says why
	} else if !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	offline, _ := strconv.ParseBool(cmp.Or(defaultOf(cmd, file, path, "offline")...))
	base, err := git.OpenSnapshot(cmd.Context(), dir, ref, offline || f.options.Offline)
	if err != nil {
		return nil, fmt.Errorf("--since %s: %w", ref, err)
	}
	return base, nil
}

// settingsAtBase returns the settings from before the change, and their commit. With no base, it returns today's. A
// config that was broken at the base counts as empty, since otherwise no change could mend it.
func (a *app) settingsAtBase(cmd *cobra.Command, f *auditFlags, now settings, path string) (before settings, commit string, err error) {
	base, err := openBase(cmd, f, &now.File, path)
	if base == nil {
		return now, "", err
	}
	defer base.Close()
	if len(defaultOf(cmd, &now.File, path, "extensions")) == 0 && base.PlainlySame(cmd.Context(), path) {
		return now, base.Commit, nil
	}
	files, err := base.Files(cmd.Context())
	if err != nil {
		return settings{}, "", err
	}
	file, err := config.Find(files, path, flagsWithDefaults())
	if err == nil {
		err = applyDefaults(blankCheck(), file, path)
	}
	if err == nil {
		before, err = settingsOf(cmd, files, file, path)
	}
	if err != nil {
		a.warn(fmt.Sprintf("the config cannot be read as of %.12s, so it counts as empty there: %v", base.Commit, err))
		return settings{}, base.Commit, nil
	}
	return before, base.Commit, nil
}

// editsTo names the settings that differ from the earlier ones.
func (s settings) editsTo(before settings) []string {
	edited := s.Edits(&before.File)
	if !slices.Equal(s.extensionsOff, before.extensionsOff) {
		edited = append(edited, "the ClusterExtensions")
	}
	return edited
}

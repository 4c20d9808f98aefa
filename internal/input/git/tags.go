package git

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
)

// Clone answers questions about the git repository that holds a folder. Where git fails, the answer is none.
type Clone struct{ git runner }

// CloneOf runs nothing yet.
func CloneOf(dir string) Clone { return Clone{runner{dir: dir, offline: true}} }

func (c Clone) lines(ctx context.Context, args ...string) []string {
	out, err := c.git.output(ctx, args...)
	if err != nil {
		return nil
	}
	return strings.Fields(out)
}

// IgnoredButTracked lists the files in the folder that git has although a .gitignore excludes them.
func (c Clone) IgnoredButTracked(ctx context.Context) (paths []string) {
	out, _ := c.git.output(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	for name := range records(out) {
		paths = append(paths, filepath.Join(c.git.dir, filepath.FromSlash(name)))
	}
	return paths
}

// IsTag reports whether a ref names a tag.
func (c Clone) IsTag(ctx context.Context, ref string) bool {
	return slices.ContainsFunc(c.lines(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", ref),
		func(name string) bool { return strings.HasPrefix(name, "refs/tags/") })
}

// Tag is a tag that names a version, as v1.2.0 and operator/v1.2.0 do.
type Tag struct {
	Name    string
	Version semver.Version
	// OnLine means that higher tags were passed over, as the work is for a release branch.
	OnLine bool
	// IsHead means that it is on the commit that is checked out. Previous is then the release before it, if there is one.
	IsHead   bool
	Previous string
	prefix   string
}

var versionTag = regexp.MustCompile(`^(?:(.*?)[/@_-])??v?(\d+\.\d+(?:\.\d+(?:[-+].*)?)?)$`)

// ParseTag reports whether a name holds a version.
func ParseTag(name string) (Tag, bool) {
	parts := versionTag.FindStringSubmatch(strings.TrimPrefix(name, "refs/tags/"))
	if parts == nil {
		return Tag{}, false
	}
	version, err := semver.ParseTolerant(parts[2])
	return Tag{Name: name, Version: version, prefix: parts[1]}, err == nil
}

// LastRelease finds the highest version tag, and on a release branch the highest up to that branch's line. A pre-release counts only
// if there is no other. Tags whose prefix is one of names, or the folder's place in the repository, count before those with no prefix.
// But those of the form name-1.2.0 count after them, since that is how chart-releaser tags a Helm chart.
// base is the branch that a change is meant for, and may be empty.
func (c Clone) LastRelease(ctx context.Context, base string, names []string) (Tag, bool) {
	place := strings.Join(c.lines(ctx, "rev-parse", "--show-prefix"), " ")
	var all []Tag
	for _, name := range c.lines(ctx, "tag", "--list") {
		if tag, isVersion := ParseTag(name); isVersion {
			all = append(all, tag)
		}
	}
	isOwn := func(t Tag) bool {
		return t.prefix != "" && (slices.Contains(names, t.prefix) || strings.HasPrefix(place, t.prefix+"/"))
	}
	var tags []Tag
	for _, counts := range []func(Tag) bool{
		func(t Tag) bool { return isOwn(t) && t.Name != t.prefix+"-"+t.Version.String() },
		func(t Tag) bool { return t.prefix == "" || t.prefix == "release" },
		isOwn,
	} {
		if len(tags) == 0 {
			tags = lists.Filter(all, counts)
		}
	}
	if final := lists.Filter(tags, func(t Tag) bool { return len(t.Version.Pre) == 0 }); len(final) > 0 {
		tags = final
	}
	slices.SortStableFunc(tags, func(a, b Tag) int { return b.Version.Compare(a.Version) })
	count := len(tags)
	if line, found := c.line(ctx, base, tags); found {
		tags = lists.Filter(tags, func(t Tag) bool {
			return cmp.Or(cmp.Compare(t.Version.Major, line.Major), cmp.Compare(t.Version.Minor, line.Minor)) <= 0
		})
	}
	if len(tags) == 0 {
		return Tag{}, false
	}
	last, atHead := tags[0], c.lines(ctx, "tag", "--points-at", "HEAD")
	last.OnLine, last.IsHead = len(tags) < count, slices.Contains(atHead, last.Name)
	if i := slices.IndexFunc(tags, func(t Tag) bool { return !slices.Contains(atHead, t.Name) }); last.IsHead && i >= 0 {
		last.Previous = tags[i].Name
	}
	return last, true
}

var (
	releaseBranch = regexp.MustCompile(`(?:^|^origin/|^upstream/|(?:^|[/_-])(?:releases?|rel|stable|maint|maintenance|support)[/_-]?)v?(\d+\.\d+)(?:\.[xz\d]+)?(?:-stable|-branch)?$`)
	mainBranch    = regexp.MustCompile(`^((origin|upstream)/)?(main|master)$`)
)

// line finds the minor version of the release branch that the work is for: by the branch's name, or else by a tag that HEAD has and the
// main branch lacks. tags has the highest first.
func (c Clone) line(ctx context.Context, base string, tags []Tag) (semver.Version, bool) {
	const short = "--format=%(refname:short)"
	names := slices.Concat([]string{base}, c.lines(ctx, "symbolic-ref", "--quiet", "--short", "HEAD"))
	// A pipeline checks out no branch, and may name the base by its commit.
	pointing := c.lines(ctx, "for-each-ref", short, "--points-at="+cmp.Or(base, "HEAD"), "refs/heads", "refs/remotes")
	if !slices.ContainsFunc(pointing, mainBranch.MatchString) {
		names = append(names, pointing...)
	}
	for _, name := range names {
		if parts := releaseBranch.FindStringSubmatch(name); parts != nil {
			line, err := semver.ParseTolerant(parts[1])
			return line, err == nil
		}
	}
	if slices.ContainsFunc(names[1:], mainBranch.MatchString) {
		return semver.Version{}, false
	}
	reached := c.lines(ctx, "tag", "--merged", "HEAD")
	i := slices.IndexFunc(tags, func(t Tag) bool { return slices.Contains(reached, t.Name) })
	if i < 0 {
		return semver.Version{}, false
	}
	branches := func(filter ...string) []string {
		return c.lines(ctx, slices.Concat([]string{"for-each-ref", short}, filter, []string{"refs/heads", "refs/remotes"})...)
	}
	return tags[i].Version, slices.ContainsFunc(branches(), mainBranch.MatchString) && !slices.ContainsFunc(branches("--contains=refs/tags/"+tags[i].Name), mainBranch.MatchString)
}

package promises

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/cli"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

var seedFactor = flag.Int("seeds", 1, "try this many times as many seeds")

// exploreSeeds is eachSeed for a slow test, which gets only a third of its seeds unless THOROUGH is set, as it is in CI.
// It reports whether all were run, since only then must every kind of case have come up.
func exploreSeeds(t *testing.T, count int, test func(*trial)) (all bool) {
	if all = os.Getenv("THOROUGH") != ""; !all {
		count /= 3
	}
	eachSeed(t, count, test)
	return all
}

// eachSeed runs a test for the first few seeds.
func eachSeed(t *testing.T, count int, test func(*trial)) {
	for seed := range count * *seedFactor {
		t.Run(strconv.Itoa(seed), func(t *testing.T) { test(newTrial(t, seed)) })
	}
}

func newTrial(t *testing.T, seed int) *trial {
	dir := filepath.Join(t.TempDir(), "it's here") // which a printed command must quote
	return &trial{T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 0)), dir: dir}
}

// trial is one seed's randomness and files.
type trial struct {
	*testing.T
	*rand.Rand
	dir   string
	files int
	// binary is the program that runs each command. If it is empty, they run in this process.
	binary string
}

func (t *trial) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t *trial) oneIn(n int) bool { return t.IntN(n) == 0 }

func pick[T any](t *trial, choices ...T) T { return choices[t.IntN(len(choices))] }

func (t *trial) newPath() string {
	t.files++
	return filepath.Join(t.dir, strconv.Itoa(t.files))
}

func (t *trial) write(data []byte) string {
	path := t.newPath() + ".json"
	t.must(os.MkdirAll(t.dir, 0o755))
	t.must(os.WriteFile(path, data, 0o644))
	return path
}

func (t *trial) exec(args ...string) (code int, stdout, stderr string) {
	var out, errs bytes.Buffer
	if t.binary == "" {
		code = cli.Run(t.Context(), args, nil, &out, &errs)
		return code, out.String(), errs.String()
	}
	cmd := exec.CommandContext(t.Context(), t.binary, args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), errs.String()
}

// run is for a command that must not end in an error.
func (t *trial) run(args ...string) (code int, stdout string) {
	t.Helper()
	code, stdout, stderr := t.exec(slices.Concat(args, []string{"--offline", "--no-cache"})...)
	if code == 2 {
		t.Fatalf("%q: %s", args, stderr)
	}
	return code, stdout
}

func (t *trial) report(args ...string) *result.Report {
	t.Helper()
	_, text := t.run(slices.Concat(args, []string{"-o", "json"})...)
	var r result.Report
	t.must(json.Unmarshal([]byte(text), &r))
	return &r
}

// traits are what a generated release varies in. Each trips other gates.
type traits struct{ size, extra, required, versions, modes int }

func (t *trial) vary(was traits) traits {
	switch t.IntN(9) {
	case 0, 1:
		was.size = t.IntN(4)
	case 2:
		was.extra = t.IntN(3)
	case 3:
		was.required = t.IntN(2)
	case 4, 7:
		was.versions = (was.versions + 1) % 5
	case 5:
		was.versions = t.IntN(5)
	case 6:
		was.modes = t.IntN(2)
	}
	return was
}

func (s traits) release() fixture.Release {
	if s.versions == 4 {
		return fixture.Release{NoCRD: true}
	}
	limit := int64(8)
	fields := map[string]v1.JSONSchemaProps{
		"size": []v1.JSONSchemaProps{{Type: "string"}, {Type: "string", MaxLength: &limit}, {Type: "string", Pattern: "^a"}, {Type: "integer"}}[s.size],
	}
	if s.extra > 0 {
		fields["extra"] = v1.JSONSchemaProps{Type: "string", Nullable: s.extra == 2}
	}
	version := func(name string, storage bool) fixture.Version {
		return fixture.Version{Name: name, Storage: storage, Fields: fields, Required: []string{"size"}[:s.required]}
	}
	release := fixture.Release{Versions: [][]fixture.Version{
		{version("v1alpha1", true)},
		{version("v1alpha1", true), version("v1", false)},
		{version("v1alpha1", false), version("v1", true)},
		{version("v1", true)},
	}[s.versions]}
	if s.modes > 0 {
		release.CSV = json.RawMessage(`{"spec": {"installModes": [{"type": "OwnNamespace", "supported": true}]}}`)
	}
	return release
}

// listing is a bundle's place in a catalog.
type listing struct {
	traits
	// build tells apart the images of one release.
	build int
	// bare leaves the objects out, so that offline the bundle cannot be read.
	bare bool
}

// generated is a catalog of one package. Bundles go by their index.
type generated struct {
	bundles  map[int]listing
	channels map[string][]declcfg.ChannelEntry
}

func name(index int) string { return fixture.BundleName(index) }

func version(index int) string { return fmt.Sprintf("%d.0.0", index+1) }

func (t *trial) generate() generated {
	g := generated{map[int]listing{}, map[string][]declcfg.ChannelEntry{}}
	current := traits{versions: t.IntN(2), extra: 1}
	count := 3 + t.IntN(4)
	for i := range count {
		g.bundles[i], current = listing{traits: current}, t.vary(current)
		g.channels["stable"] = append(g.channels["stable"], t.entry(i, i-1))
	}
	if t.oneIn(2) {
		for i := 1 + t.IntN(count-1); i < count; i++ {
			g.channels["fast"] = append(g.channels["fast"], t.entry(i, i-1))
		}
	}
	return g
}

func (t *trial) entry(index, replaces int) declcfg.ChannelEntry {
	entry := declcfg.ChannelEntry{Name: name(index)}
	if replaces < 0 {
		return entry
	}
	entry.Replaces = name(replaces)
	if t.oneIn(4) {
		entry.Skips = []string{name(t.IntN(index))}
	}
	if t.oneIn(3) {
		entry.SkipRange = ">=" + version(t.IntN(index)) + " <" + version(index)
	}
	return entry
}

func (g generated) clone() generated {
	channels := map[string][]declcfg.ChannelEntry{}
	for channel, entries := range g.channels {
		channels[channel] = slices.Clone(entries)
	}
	return generated{maps.Clone(g.bundles), channels}
}

func (g generated) indexes() []int { return slices.Sorted(maps.Keys(g.bundles)) }

func (g generated) channelNames() []string { return slices.Sorted(maps.Keys(g.channels)) }

// save writes the catalog as one file.
func (t *trial) save(g generated) string {
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	t.must(out.Encode(declcfg.Package{Schema: declcfg.SchemaPackage, Name: fixture.PackageName, DefaultChannel: "stable"}))
	for _, channel := range g.channelNames() {
		t.must(out.Encode(declcfg.Channel{Schema: declcfg.SchemaChannel, Package: fixture.PackageName, Name: channel, Entries: g.channels[channel]}))
	}
	for _, i := range g.indexes() {
		listed := g.bundles[i]
		blob := declcfg.Bundle{
			Schema: declcfg.SchemaBundle, Package: fixture.PackageName, Name: name(i),
			Image:      fmt.Sprintf("registry.invalid/build%d:%s", listed.build, version(i)),
			Properties: []property.Property{property.MustBuildPackage(fixture.PackageName, version(i))},
		}
		files := listed.release().BundleFiles(t, i)
		for _, file := range slices.Sorted(maps.Keys(files)) {
			if !listed.bare && filepath.Dir(file) == "manifests" {
				blob.Properties = append(blob.Properties, property.MustBuildBundleObject(files[file].Data))
			}
		}
		t.must(out.Encode(blob))
	}
	return t.write(text.Bytes())
}

// folder writes a bundle folder under root.
func (t *trial) folder(root string, index int, content traits) string {
	path := filepath.Join(root, version(index))
	t.must(os.CopyFS(path, content.release().BundleFiles(t, index)))
	return path
}

// candidate gives the flags that put a new release into a catalog.
func (t *trial) candidate(g generated) []string {
	last := slices.Max(g.indexes())
	entry := t.entry(last+1, last-t.IntN(5)/4)
	flags := []string{"--candidate", t.folder(t.newPath(), last+1, t.vary(g.bundles[last].traits)), "--replaces", entry.Replaces}
	for _, skipped := range entry.Skips {
		flags = append(flags, "--skips", skipped)
	}
	if entry.SkipRange != "" {
		flags = append(flags, "--skip-range", entry.SkipRange)
	}
	return flags
}

package source

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/cache"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/git"
	"github.com/catalog-audit/catalog-audit/internal/input/image"
	"github.com/catalog-audit/catalog-audit/internal/input/layout"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// Access has the fields of audit.Access, which documents them.
type Access struct {
	BundleDirs    []string
	Offline       bool
	SkipTLSVerify bool
	AuthFile      string
	CertDir       string
	Remap         map[string]string
	CacheDir      string
	NoCache       bool
	Jobs          int
	Stdin         io.Reader
	Warn          func(message string)
}

// maxPulls bounds the bundle images in flight. Pulling waits on the network,
// so it is well above the number of CPUs.
const maxPulls = 16

// Sources opens everything that one run reads.
type Sources struct {
	// Cache is nil when there is none.
	Cache *cache.Store
	// Jobs bounds the work for the CPUs, and Pulls that for the network.
	Jobs, Pulls int

	warn    func(string)
	warning sync.Mutex
	warned  map[string]bool
	stdin   io.Reader
	images  *image.Client
	pulling chan struct{}

	offline  bool
	workTree *view
	revision *git.Revision // nil unless a change is named by a git ref
	scans    *Scans
	trusted  []trusted
	// releases are the commits that were read of an operator's own repository.
	releases []*git.Revision

	layout Layout
	// parts holds the sources that the user named, under the folder that stands for them, if there are several.
	parts map[string][]string
	trees memo.Table[folderAt, func() (*layout.Tree, error)]

	bundleDirs []string
	folders    map[string][]string // by package; those that name none are under ""
	unlabelled func() map[string][]folder
	// unlabelledStamp serves all packages, as those folders are read only once.
	unlabelledStamp func() string
}

// Open finds the local bundle folders, and dials nothing.
func Open(ctx context.Context, access Access) (*Sources, error) {
	s := &Sources{scans: &Scans{}, Jobs: cmp.Or(max(access.Jobs, 0), runtime.GOMAXPROCS(0)), warn: access.Warn, warned: map[string]bool{}, stdin: access.Stdin}
	s.Pulls = max(maxPulls, s.Jobs)
	if access.Jobs > 0 {
		s.Pulls = min(s.Pulls, 8*access.Jobs)
	}
	s.pulling = make(chan struct{}, s.Pulls)

	var err error
	s.offline, s.bundleDirs = access.Offline, access.BundleDirs
	s.workTree = &view{Disk: disk.Now}
	s.folders, err = findFolders(ctx, s.workTree, access.BundleDirs)
	if err != nil {
		return nil, err
	}
	s.unlabelled, s.unlabelledStamp = s.stampedFolders(ctx, bundle.NewReader(), s.folders[""])

	if !access.NoCache {
		if dir, err := CacheDir(access.CacheDir); err != nil {
			s.Warn(fmt.Sprintf("running without a cache: %v", err))
		} else {
			s.Cache, s.trusted = cache.Open(dir, s.Warn), append(s.trusted, trustedCache(cache.Entries(dir)))
		}
	}
	if access.AuthFile != "" {
		s.trusted = append(s.trusted, trustedAuthFile(access.AuthFile))
	}
	options := image.Options{
		Offline: access.Offline, SkipTLSVerify: access.SkipTLSVerify, AuthFile: access.AuthFile, CertDir: access.CertDir,
		Cache: s.Cache, Warn: s.Warn, DistillVersion: manifest.DistillVersion(),
	}
	for from, to := range access.Remap {
		options.Remaps = append(options.Remaps, image.Remap{From: from, To: to})
	}
	s.images = image.NewClient(options)
	return s, nil
}

// CacheDir is the chosen folder, or else the default one.
func CacheDir(chosen string) (string, error) {
	if chosen != "" {
		return chosen, nil
	}
	return cache.DefaultDir()
}

// Warn tells the user, once, of something that does not stop the run.
func (s *Sources) Warn(message string) {
	s.warning.Lock()
	defer s.warning.Unlock()
	if s.warn != nil && !s.warned[message] {
		s.warned[message] = true
		s.warn(message)
	}
}

// UsedImages reports whether anything has been read from an image.
func (s *Sources) UsedImages() bool { return s.images.Used() }

// Close drops connections, processes and temporary files.
func (s *Sources) Close() {
	if s.revision != nil {
		s.revision.Close()
	}
	for _, revision := range s.releases {
		revision.Close()
	}
	if err := s.images.Close(); err != nil {
		s.Warn(err.Error())
	}
}

// Probe asks a registry about an image that a bundle's pods run.
func (s *Sources) Probe(ctx context.Context, reference string) gate.Image {
	return s.images.Probe(ctx, reference)
}

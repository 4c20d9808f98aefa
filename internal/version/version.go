// Package version says which build this is, and whose checks it mirrors.
package version

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/gate/olmv0"
	releases "github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// release is set by the Makefile, through the linker.
var release string

// Tool describes this build.
func Tool() result.Tool {
	return result.Tool{
		Version:    cmp.Or(release, moduleVersion("github.com/catalog-audit/catalog-audit"), "devel"),
		OLMv1:      releases.Newest(),
		OLMv0:      olmv0.Release,
		Checks:     rule.Revision,
		AddedRules: rule.Added(),
		Crdify:     moduleVersion("sigs.k8s.io/crdify"),
		// Kubernetes 1.N publishes its libraries as v0.N.
		Kubernetes: strings.Replace(moduleVersion("k8s.io/apiextensions-apiserver"), "v0.", "1.", 1),
	}
}

func moduleVersion(path string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path == path && module.Version != "(devel)" {
				return module.Version
			}
		}
	}
	return ""
}

// Fingerprint hashes the running program, so that no build trusts another's
// cached conclusions. It is empty if the program cannot be read.
func Fingerprint() string { return fingerprint() }

var fingerprint = sync.OnceValue(hashProgram)

func hashProgram() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}

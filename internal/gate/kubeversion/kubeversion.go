// Package kubeversion reads the Kubernetes version that an audit assumes.
package kubeversion

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
)

// Version is a version of Kubernetes. The zero value stands for a current one.
type Version struct {
	text  string
	minor uint
}

// String is the version as it was given.
func (v Version) String() string { return v.text }

// Parse reads a version such as 1.30 or v1.30.2. Empty text gives the zero Version.
func Parse(text string) (Version, error) {
	if text == "" {
		return Version{}, nil
	}
	parsed, err := version.ParseGeneric(text)
	if err != nil || parsed.Major() != 1 || parsed.Minor() < 16 {
		return Version{}, fmt.Errorf("%q is not a Kubernetes version from 1.16 on, such as 1.30", text)
	}
	return Version{text, parsed.Minor()}, nil
}

// Current is the minor number of the newest Kubernetes that this program knows.
const Current = 37

// OldestCurrent is the oldest Kubernetes that an audit stands for if no version is given:
// the audit takes the APIs that this version removed to be gone.
const OldestCurrent = "1.25.0"

// Given reports whether the version is a certain one, and not just a current one.
func (v Version) Given() bool { return v.text != "" }

// Minor is the version's second number.
func (v Version) Minor() uint { return cmp.Or(v.minor, Current) }

// ServesV1beta1 reports whether the version takes apiextensions v1beta1 CRDs.
func (v Version) ServesV1beta1() bool { return v.text != "" && v.minor < 22 }

// Below reports whether the version is older than minimum. A version with no patch number stands for its latest patch.
func (v Version) Below(minimum string) bool {
	needed, err := version.ParseGeneric(minimum)
	if v.text == "" || err != nil {
		return false
	}
	parsed := version.MustParseGeneric(v.text)
	if len(parsed.Components()) == 2 {
		needed = version.MajorMinor(needed.Major(), needed.Minor())
	}
	return parsed.LessThan(needed)
}

// Raised reports whether the minimum next is above the minimum old. No
// minimum, or one that cannot be read, is the lowest.
func Raised(old, next string) bool {
	is, err := version.ParseGeneric(next)
	if err != nil {
		return false
	}
	was, err := version.ParseGeneric(old)
	return err != nil || was.LessThan(is)
}

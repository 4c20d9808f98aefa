package git_test

import (
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/git"
)

func TestLastRelease(t *testing.T) {
	for _, c := range []struct{ tags, dir, base, want string }{
		{tags: "v1.9.0 v1.10.0 v2.0.0-rc.1 apis/v3.0.0 chart-4.0.0 nightly", want: "v1.10.0"},
		{tags: "0.1.0-alpha.1 0.1.0-alpha.2", want: "0.1.0-alpha.2"},
		{tags: "v3.0.0 widgets-v0.2.0 widgets-v0.1.0", want: "widgets-v0.2.0"},
		{tags: "v3.0.0 operator/v0.8.0", dir: "operator", want: "operator/v0.8.0"},
		{tags: "v1.1.0 v1.2.0 v1.2.3 v1.3.0", base: "origin/release-1.2", want: "v1.2.3"},
		{tags: "v1.1.0 v1.3.0", base: "release/v1.2.x", want: "v1.1.0"},
		{tags: "v1.1.0 v1.30.0", base: "bump-go-1.22", want: "v1.30.0"},
		{tags: "v1.2.0 widgets-0.1.0 widgets-5.0.0", want: "v1.2.0"},
		{tags: "widgets-0.1.0", want: "widgets-0.1.0"},
		{tags: "nightly"},
	} {
		r := newRepo(t, files{"operator/file": "text"})
		for name := range strings.FieldsSeq(c.tags) {
			r.git("tag", name)
		}
		if got, _ := git.CloneOf(r.path(c.dir)).LastRelease(t.Context(), c.base, []string{"widgets"}); got.Name != c.want {
			t.Errorf("%+v: got %q", c, got.Name)
		}
	}
}

package browser

import (
	"bytes"
	"context"
	"path/filepath"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/cli"
)

func testReleases(browser context.Context, t *testing.T) {
	var output bytes.Buffer
	file := filepath.Join(t.TempDir(), "report.html")
	args := []string{"check", "../../../testdata/catalogs/demo", "--offline", "--no-cache", "--openshift", "4.17-4.19", "-o", "html=" + file}
	if code := cli.Run(t.Context(), args, nil, &output, &output); code != 1 {
		t.Fatalf("got exit code %d, want 1:\n%s", code, &output)
	}
	b := openFile(browser, t, file, "")
	b.wantText(".totals", "Rejected 3")
	b.wantCount(".columns .packages tbody tr", 1)
	b.wantText("#releases", "4.17", "4.18-4.19")
	b.click("#releases tbody a")
	b.wantText(".totals", "Rejected 1")
	b.wantCount(".columns .packages tbody tr", 1)

	// A cell of the grid opens its upgrade on its release.
	b.click(".columns .packages tbody a")
	b.wantText("#releases", "1.3.1 → 1.4.0", "accepted", "rejected, harmless", "description-edited")
	b.click("#releases tbody a[href*='openshift=4.18']")
	b.wantText("#panel", "Rejected, but harmless", "4.17", "4.18-4.19")
	b.click("#panel tbody a[href*='openshift=4.17']")
	b.wantText("#panel .verdict", "Accepted")

	b.goTo("#package=widgets&channel=fast")
	b.wantText(".side", "under OLM v1 on 4.18-4.19")
	b.pick("olm", "v0")
	b.wantText(".totals", "Rejected 1")
	b.wantText(".callout", "are still those of both OLMs")
}

package browser

import (
	"testing"
)

func testReleases(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 1, "check", demo, "--openshift", "4.17-4.19"), "")
	b.wantText(".totals", "Rejected 3")
	b.wantCount("#packages tbody tr", 1)
	b.wantText("#releases", "4.17", "4.18-4.19")
	b.click("#releases tbody a")
	b.wantText(".totals", "Rejected 1")
	b.wantCount("#packages tbody tr", 1)

	// A cell of the grid opens its upgrade on its release.
	b.click("#packages tbody a")
	b.wantText(".by-release", "Worst of all 3 rejected 4.17 1 rejected 4.18-4.19 3 rejected")
	b.wantText("#releases", "1.3.1 → 1.4.0", "accepted", "rejected, harmless", "description-edited")
	b.click("#releases tbody a[href*='openshift=4.18']")
	b.wantText("#panel", "Rejected, but harmless", "4.17", "4.18-4.19")
	b.click("#panel tbody a[href*='openshift=4.17']")
	b.wantText("#panel .verdict", "Accepted")

	b.goTo("#package=widgets&channel=fast")
	b.wantText(".side", "under OLM v1 on 4.18-4.19")
	b.pick("olm", "v0")
	b.wantText(".totals", "Rejected 1")
	b.wantText(".callout", "The outcome is that of both OLMs")
}

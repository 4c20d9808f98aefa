package olm

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// tally counts what became of the upgrades of a sample. A nil tally only logs.
type tally struct {
	sync.Mutex
	counts map[string]int
}

func (c *tally) note(t *testing.T, what string, detail any) {
	t.Helper()
	t.Logf("%s: %.600v", what, detail)
	if c == nil {
		return
	}
	c.Lock()
	defer c.Unlock()
	c.counts[what]++
}

func (c *tally) String() string {
	var text strings.Builder
	for _, what := range slices.Sorted(maps.Keys(c.counts)) {
		fmt.Fprintf(&text, "\n%5d %s", c.counts[what], what)
	}
	return text.String()
}

// untried notes why a cluster gives no verdict on the upgrade, and returns none.
func (u upgrade) untried(t *testing.T, why string) result.Verdict {
	t.Helper()
	u.tally.note(t, "untried: "+why, u.from+" to "+u.to)
	return ""
}

//go:build linux || darwin

package source

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// stateOf goes by the time of the last change, which no program can set, unlike that of the last write.
func stateOf(path string) (state string, changed time.Time) {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return "", changed
	}
	return fmt.Sprint(stat.Dev, stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()), time.Unix(stat.Ctim.Unix())
}

//go:build linux || darwin

package source

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// stateOf follows links. It goes by the time of the last change, which no program can set, unlike that of the last write.
func stateOf(path string) (fileState, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return fileState{}, err
	}
	identity := fmt.Sprint(stat.Dev, stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano())
	return fileState{identity, time.Unix(stat.Ctim.Unix()), stat.Mode&unix.S_IFMT == unix.S_IFDIR}, nil
}

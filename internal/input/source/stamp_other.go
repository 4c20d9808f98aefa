//go:build !linux && !darwin

package source

import "time"

// stateOf cannot tell, as any program can set a file's times back here.
func stateOf(string) (state string, changed time.Time) { return "", changed }

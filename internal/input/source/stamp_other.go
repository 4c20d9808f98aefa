//go:build !linux && !darwin

package source

import "errors"

// stateOf cannot tell, as any program can set a file's times back here.
func stateOf(string) (fileState, error) { return fileState{}, errors.ErrUnsupported }

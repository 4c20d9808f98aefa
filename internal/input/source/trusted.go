package source

import (
	"context"
	"fmt"
)

// trusted is a file or folder whose content a run believes without checking it.
// A cache entry stands in for an image or a verdict, and an auth file names programs to run.
type trusted struct{ path, what, cure string }

func trustedCache(entries string) trusted {
	return trusted{entries, "the cache", "remove it with git rm --cached, and have git ignore the cache's folder"}
}

func trustedAuthFile(path string) trusted {
	return trusted{path, "the auth file", "give --authfile a file outside the repository"}
}

// refuseCommitted keeps a change from supplying what it is checked with. It is an error, since
// a pipeline that went on would keep the change's cache entries for its later runs.
func (s *Sources) refuseCommitted(ctx context.Context) error {
	for _, t := range s.trusted {
		file, err := s.revision.Committed(ctx, t.path)
		if err != nil {
			return err
		}
		if file != "" {
			return fmt.Errorf("the change commits %s, which this run would trust as %s; %s", file, t.what, t.cure)
		}
	}
	return nil
}

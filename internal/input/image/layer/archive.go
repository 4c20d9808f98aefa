package layer

import (
	"archive/tar"
	"fmt"
	"io"
	"path"
)

// CheckArchive reads a tar archive that other code is about to extract. It
// fails if the archive is past a limit, or holds anything but files, folders
// and links that stay inside it. With nested set, the limits also apply to what
// its compressed members unpack to.
func CheckArchive(r io.Reader, limits Limits, nested bool) error {
	links := map[string]bool{}
	return scan(r, &budget{Limits: limits}, func(e entry, content io.Reader) error {
		for dir := path.Dir(e.name); dir != "."; dir = path.Dir(dir) {
			if links[dir] {
				return fmt.Errorf("%q lies behind a link", e.name)
			}
		}
		switch e.kind {
		case tar.TypeReg:
			if nested {
				return checkCompressed(content, limits)
			}
			_, err := io.Copy(io.Discard, content)
			return err
		case tar.TypeDir, tar.TypeXGlobalHeader:
			return nil
		case tar.TypeSymlink:
			links[e.name] = true
			target := path.Join(path.Dir(e.name), e.link)
			if e.link == path.Clean(e.link) && !path.IsAbs(e.link) && target == Clean(target) {
				return nil
			}
		case tar.TypeLink:
			if target := Clean(e.link); target == path.Clean(e.link) && !links[target] {
				return nil
			}
		}
		return fmt.Errorf("%q is a special file, or a link that leaves the archive", e.name)
	})
}

func checkCompressed(content io.Reader, limits Limits) error {
	b := &budget{Limits: limits}
	plain, err := decompress(meter{content, &b.stored, b})
	if err != nil {
		return err
	}
	defer plain.Close()
	_, err = io.Copy(io.Discard, meter{plain, &b.inflated, b})
	return err
}

package layer

import (
	"archive/tar"
	"path"
	"strings"
)

const (
	whiteoutPrefix = ".wh."
	opaqueMarker   = ".wh..wh..opq"
)

// node is a file, folder or link of the image. Nothing is ever created on
// disk under a name from a layer, so no name or link can reach the host.
type node struct {
	entry
	parent   *node
	children map[string]*node
	touched  int // The last layer that wrote this node or one below it.
}

// tree is the image's file system after some of its layers.
type tree struct {
	root            *node
	layer           int
	nodes, maxNodes int
	steps           int
}

func newTree(maxNodes int) *tree {
	root := &node{entry: entry{kind: tar.TypeDir}}
	root.parent = root
	return &tree{root: root, maxNodes: maxNodes}
}

func (t *tree) apply(layer int, entries []entry) error {
	t.layer = layer
	for _, e := range entries {
		if e.name != "." && e.kind != tar.TypeXGlobalHeader {
			t.applyEntry(e)
		}
		if err := t.checkLimits(); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) checkLimits() error {
	if t.nodes > t.maxNodes {
		return limitf("it holds more than %d files", t.maxNodes)
	}
	if t.steps > maxTreeSteps {
		return limitf("its links and whiteouts take more than %d steps to follow", maxTreeSteps)
	}
	return nil
}

func (t *tree) applyEntry(e entry) {
	dirName, base := path.Split(e.name)
	hidden, isWhiteout := strings.CutPrefix(base, whiteoutPrefix)
	dir := t.resolve(t.root, dirName, !isWhiteout)
	if dir == nil || dir.kind != tar.TypeDir {
		return
	}
	switch old := dir.children[base]; {
	case base == opaqueMarker:
		for name := range dir.children {
			t.removeLower(dir, name)
		}
	case isWhiteout:
		t.removeLower(dir, hidden)
	case e.kind == tar.TypeDir && old != nil && old.kind == tar.TypeDir:
		t.touch(old)
	case e.kind == tar.TypeLink:
		t.add(dir, base, t.hardLinkTarget(e))
	default:
		t.add(dir, base, e)
	}
}

// hardLinkTarget returns the link itself if there is nothing to link to.
func (t *tree) hardLinkTarget(link entry) entry {
	dirName, base := path.Split(Clean(link.link))
	if dir := t.resolve(t.root, dirName, false); dir != nil {
		if target := dir.children[base]; target != nil && target.kind != tar.TypeDir {
			return target.entry
		}
	}
	return link
}

func (t *tree) add(dir *node, name string, e entry) *node {
	if dir.children == nil {
		dir.children = map[string]*node{}
	}
	n := &node{entry: e, parent: dir, touched: -1}
	dir.children[name] = n
	t.nodes++
	t.touch(n)
	return n
}

func (t *tree) touch(n *node) {
	for ; n.touched != t.layer; n = n.parent {
		n.touched = t.layer
	}
}

// removeLower removes what earlier layers put at name. A whiteout never hides
// its own layer's files, wherever it stands in the archive.
func (t *tree) removeLower(dir *node, name string) {
	t.steps++
	n := dir.children[name]
	if n == nil || n.touched != t.layer {
		delete(dir.children, name)
		return
	}
	for child := range n.children {
		t.removeLower(n, child)
	}
}

// resolve follows a path from a folder, through symbolic links, as the kernel
// would after a chroot. With create set it makes the folders that are missing.
// It returns nil if the path leads nowhere.
func (t *tree) resolve(at *node, name string, create bool) *node {
	for hops := 0; name != ""; t.steps++ {
		var part string
		part, name, _ = strings.Cut(name, "/")
		next := at.children[part]
		switch {
		case at.kind != tar.TypeDir:
			return nil
		case part == "" || part == ".":
		case part == "..":
			at = at.parent
		case next != nil && next.kind == tar.TypeSymlink:
			hops++
			if hops > maxLinkHops || next.link == "" {
				return nil
			}
			if path.IsAbs(next.link) {
				at = t.root
			}
			name = strings.TrimSuffix(next.link+"/"+name, "/")
		case create && (next == nil || next.kind != tar.TypeDir):
			at = t.add(at, strings.Clone(part), entry{kind: tar.TypeDir})
		case next == nil:
			return nil
		default:
			at = next
		}
	}
	return at
}

func (n *node) isBelow(dir *node) bool {
	for n != dir && n != n.parent {
		n = n.parent
	}
	return n == dir
}

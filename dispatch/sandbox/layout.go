package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinel/internal/folder"
)

type mountKind int

const (
	readOnly mountKind = iota + 1
	writable
	// private is a folder of the room. It shows nothing of the host at its place.
	private
	// hidden is an empty read-only folder, and fresh an empty writable one.
	hidden
	fresh
	// masked is an empty file.
	masked
	link
)

// mount is what stands at one place. source is a host path, or a link's target.
type mount struct {
	kind   mountKind
	source string
}

func (m mount) showsHost() bool { return m.kind == readOnly || m.kind == writable }

// layout is the file system inside the sandbox, by place. Places are free of
// links, so a hidden folder has no second name, and the deepest place wins.
type layout map[string]mount

// show makes path lead to the same file as on the host, if that exists.
func (l layout) show(path string, kind mountKind) {
	if real, ok := l.follow(path); ok && l[real].kind != writable {
		l[real] = mount{kind, real}
	}
}

// hide covers path, if it exists.
func (l layout) hide(path string) {
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		return
	}
	l[real] = mount{kind: masked}
	if info, err := os.Stat(real); err == nil && info.IsDir() {
		l[real] = mount{kind: hidden}
	}
}

// follow resolves path, and adds the links on the way. It stops at a link in a
// writable place, which confined code may have made.
func (l layout) follow(path string) (real string, ok bool) {
	const maxLinks = 40
	links := layout{}
	real = "/"
	for rest, hops := strings.Split(path, "/"), 0; len(rest) > 0; {
		next := filepath.Join(real, rest[0])
		rest = rest[1:]
		info, err := os.Lstat(next)
		if err != nil || hops > maxLinks {
			return "", false
		}
		if info.Mode()&os.ModeSymlink == 0 {
			real = next
			continue
		}
		target, err := os.Readlink(next)
		if _, outer := l.above(next); err != nil || outer.kind == writable {
			return "", false
		}
		if filepath.IsAbs(target) {
			real = "/"
		}
		links[next] = mount{link, target}
		rest, hops = append(strings.Split(target, "/"), rest...), hops+1
	}
	maps.Copy(l, links)
	return real, filepath.IsAbs(path)
}

// above returns the nearest mount that holds place, or else the empty root.
func (l layout) above(place string) (string, mount) {
	for place != "/" {
		place = filepath.Dir(place)
		if m, ok := l[place]; ok {
			return place, m
		}
	}
	return "", mount{}
}

// places lists parents before what they hold.
func (l layout) places() []string { return slices.Sorted(maps.Keys(l)) }

// simplify drops the mounts that would change nothing; each costs time.
func (l layout) simplify() {
	places := l.places()
	for _, place := range places {
		m := l[place]
		_, outer := l.above(place)
		needed := true
		switch m.kind {
		case readOnly, writable:
			needed = outer.kind != m.kind
		case link:
			needed = !outer.showsHost()
		case hidden, masked:
			// The root is empty and read-only already.
			holds := func(p string) bool { return p != place && folder.Within(p, place) }
			needed = outer.showsHost() || outer != mount{} && slices.ContainsFunc(places, holds)
		}
		if !needed {
			delete(l, place)
		}
	}
}

// anchor keeps confined code from steering a later command's mounts. Bubblewrap
// follows links as it makes mount points, and those in a room's folders last. So
// only direct entries serve there, which are checked here and cannot be replaced
// while mounted; deeper ones get a new file system to stand in.
func (l layout) anchor() error {
	for _, place := range l.places() {
		top, outer := l.above(place)
		if outer.kind != private {
			continue
		}
		name, _, deeper := strings.Cut(place[len(top)+1:], "/")
		entry := filepath.Join(top, name)
		if deeper && top == "/tmp" {
			// Writing beside a shown file should fail, rather than be lost.
			l[entry] = mount{kind: hidden}
		} else if deeper {
			l[entry] = mount{kind: fresh}
		}
		if err := makePoint(filepath.Join(outer.source, name), l[entry]); err != nil {
			return err
		}
		if l[entry].kind == link {
			delete(l, entry)
		}
	}
	return nil
}

// makePoint leaves at path the link that m is, or nothing that is a link.
func makePoint(path string, m mount) error {
	target, err := os.Readlink(path)
	switch {
	case m.kind == link && target == m.source:
		return nil
	case m.kind == link:
		if err := folder.Remove(path); err != nil {
			return err
		}
		return os.Symlink(m.source, path)
	case err == nil:
		return os.Remove(path)
	}
	return nil
}

// arguments spells the layout for bubblewrap. empty is an empty file.
func (l layout) arguments(empty string) []string {
	var args, seal []string
	for _, place := range l.places() {
		switch m := l[place]; m.kind {
		case readOnly:
			args = append(args, "--ro-bind", m.source, place)
		case writable, private:
			args = append(args, "--bind", m.source, place)
		case masked:
			args = append(args, "--ro-bind", empty, place)
		case link:
			args = append(args, "--symlink", m.source, place)
		case fresh:
			args = append(args, "--tmpfs", place)
		case hidden:
			args = append(args, "--tmpfs", place)
			seal = append(seal, "--remount-ro", place)
		}
	}
	return append(append(args, seal...), "--remount-ro", "/")
}

// Command apidiff fails if a module's packages under pkg/ break code that was
// written against an earlier copy of the module.
//
//	apidiff OLD_DIR NEW_DIR
//
// It is a module of its own, so that library users do not inherit its dependencies.
package main

import (
	"errors"
	"fmt"
	"go/types"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

// exportedPrefix makes a name such as report.Edge count as exported.
const exportedPrefix = "API:"

// prefixes matches what stands before such a name in a message.
var prefixes = regexp.MustCompile(`[\w./-]*` + exportedPrefix)

func main() { os.Exit(run(os.Args[1:], os.Stdout)) }

// run returns 0 if the new API is compatible, 1 if it is not, and 2 on an error.
func run(args []string, out io.Writer) int {
	say := func(line string) { _, _ = fmt.Fprintln(out, line) }
	if len(args) != 2 {
		say("usage: apidiff OLD_DIR NEW_DIR")
		return 2
	}
	old, oldErr := load(args[0])
	next, nextErr := load(args[1])
	if err := errors.Join(oldErr, nextErr); err != nil {
		say(err.Error())
		return 2
	}
	code := 0
	for _, change := range apidiff.Changes(old, next).Changes {
		if !change.Compatible {
			say("incompatible: " + prefixes.ReplaceAllString(change.Message, ""))
			code = 1
		}
	}
	if code == 0 {
		say(fmt.Sprintf("All %d released names are compatible.", old.Scope().Len()))
	}
	return code
}

// load returns the API of the module in dir as one package.
//
// apidiff follows a type only within one package. If the type moves to another
// and leaves an alias, apidiff either calls that a break or never looks at its
// fields. Within one package the same move is a renaming, which it checks in full.
func load(dir string) (*types.Package, error) {
	public, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes | packages.NeedModule}, "./pkg/...")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if len(public) == 0 {
		return nil, fmt.Errorf("%s has no package under pkg/", dir)
	}
	m := merger{api: types.NewPackage("api", "api"), seen: map[*types.Package]bool{}}
	for _, p := range public {
		if len(p.Errors) > 0 {
			return nil, fmt.Errorf("%s: %w", dir, p.Errors[0])
		}
		m.module = p.Module.Path
		m.add(p.Types)
	}
	return m.api, nil
}

// merger moves the declarations of a module's packages into one.
type merger struct {
	module string
	api    *types.Package
	seen   map[*types.Package]bool
}

// add takes in p, and the module's packages that it imports. Their names are not
// part of the API, but a public name may expose one of their types.
func (m merger) add(p *types.Package) {
	path, ours := strings.CutPrefix(p.Path(), m.module+"/")
	if !ours || m.seen[p] {
		return
	}
	m.seen[p] = true
	path, public := strings.CutPrefix(path, "pkg/")
	public = public && !strings.Contains("/"+path+"/", "/internal/")
	for _, name := range p.Scope().Names() {
		object := p.Scope().Lookup(name)
		if public && object.Exported() {
			m.api.Scope().Insert(m.move(object, exportedPrefix+path+"."+name))
		} else {
			m.move(object, path+"."+name)
		}
	}
	for _, imported := range p.Imports() {
		m.add(imported)
	}
}

// move returns the object under another name, in the merged package.
func (m merger) move(object types.Object, name string) types.Object {
	switch object := object.(type) {
	case *types.TypeName:
		// Overwritten in place, as every use of the type points at this object.
		*object = *types.NewTypeName(object.Pos(), m.api, name, object.Type())
		return object
	case *types.Const:
		return types.NewConst(object.Pos(), m.api, name, object.Type(), object.Val())
	case *types.Func:
		return types.NewFunc(object.Pos(), m.api, name, object.Signature())
	}
	return types.NewVar(object.Pos(), m.api, name, object.Type())
}

package install

import (
	"bytes"
	"slices"
	"text/template"
	"text/template/parse"
)

// FailsAsTemplate reports whether Helm fails on a manifest, given as JSON, that it takes for a template. The text is never
// run. Helm has more functions than Go's own, and a call of one counts as a failure, as it does on a value that is absent.
func FailsAsTemplate(manifest []byte) bool {
	if !bytes.Contains(manifest, []byte("{{")) {
		return false
	}
	parsed, err := template.New("manifest").Parse(string(manifest))
	return err != nil || parsed.Tree != nil && slices.ContainsFunc(parsed.Root.Nodes, readsAbsentValue)
}

// readsAbsentValue reports a field of something that Helm does not have, as in .Spec.Size. A plain .Size is only blank.
func readsAbsentValue(node parse.Node) bool {
	switch node := node.(type) {
	case *parse.ActionNode:
		return readsAbsentValue(node.Pipe)
	case *parse.IfNode:
		return readsAbsentValue(node.Pipe)
	case *parse.RangeNode:
		return readsAbsentValue(node.Pipe)
	case *parse.WithNode:
		return readsAbsentValue(node.Pipe)
	case *parse.PipeNode:
		return slices.ContainsFunc(node.Cmds, func(command *parse.CommandNode) bool { return slices.ContainsFunc(command.Args, readsAbsentValue) })
	case *parse.FieldNode:
		if slices.Contains([]string{"Values", "Release", "Chart", "Template"}, node.Ident[0]) {
			return len(node.Ident) > 2
		}
		return len(node.Ident) > 1 && node.Ident[0] != "Capabilities"
	}
	return false
}

// badTemplate names an object of the bundle that FailsAsTemplate, if there is one.
func (m *Memory) badTemplate(b *Bundle) string {
	for _, def := range b.CRDs {
		if m.badCRDs.Get(def.Digest(), func() bool { return FailsAsTemplate(def.Text().JSON()) }) {
			return "the CRD " + def.Name()
		}
	}
	return b.Rendering.BadTemplate
}

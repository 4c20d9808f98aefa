package plan

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/shellword"
)

func word(text string) string { return shellword.Quote(text) }

// kubectl spells a command. Names come from a cluster or a dump, so each stays one word,
// and callers write kind/name so that no name is taken for a flag.
func kubectl(namespace string, args ...string) string {
	if namespace != "" {
		args = append(args, "-n", namespace)
	}
	words := []string{"kubectl"}
	for _, arg := range args {
		words = append(words, word(arg))
	}
	return strings.Join(words, " ")
}

// patch spells the command that sets one field.
func patch[T any](namespace, resource, name string, value T, path ...string) string {
	data, _ := json.Marshal(value) // it holds only strings
	text := string(data)
	for _, key := range slices.Backward(path) {
		text = `{"` + key + `":` + text + `}`
	}
	args := []string{"patch", resource + "/" + name, "--type=merge", "-p", text}
	if path[0] == "status" {
		args = append(args, "--subresource=status")
	}
	return kubectl(namespace, args...)
}

// pin takes "" for no version range.
func (p *planner) pin(versions string) string {
	var value *string
	if versions != "" {
		value = &versions
	}
	return patch("", "clusterextension", p.Operator.Name, value, "spec", "source", "catalog", "version")
}

func (p *planner) await(version string) string {
	return kubectl("", "wait", "clusterextension/"+p.Operator.Name, "--for=jsonpath={.status.install.bundle.version}="+version, "--timeout=10m")
}

// Package kubectl spells every command that a report tells a user to run on a cluster.
//
// Each exported method gives one line for a POSIX shell, and e2e/olm runs each on a server.
// A line may be run twice, too early, or after the line before it has failed. So steps that depend on
// each other share a line, and a line that is right in only one state first asks the cluster for that state.
package kubectl

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/shellword"
)

// Client says how kubectl finds the cluster that was audited. With the zero value, that is its current context.
type Client struct{ Kubeconfig, Context string }

// object names an object as kubectl does. Namespace is empty for one that has none.
type object struct {
	Client                    Client
	Resource, Name, Namespace string
}

// do spells a command on the object. The slash keeps its name from being taken for a flag.
func (o object) do(verb string, flags ...string) string {
	args := append([]string{verb, strings.TrimLeft(o.Resource, "-") + "/" + o.Name}, flags...)
	if o.Namespace != "" {
		args = append(args, "-n", o.Namespace)
	}
	return o.Client.call(args...)
}

// call keeps each argument one word, as names come from a cluster or a catalog.
func (k Client) call(args ...string) string {
	if k.Kubeconfig != "" {
		args = append(args, "--kubeconfig="+k.Kubeconfig)
	}
	if k.Context != "" {
		args = append(args, "--context="+k.Context)
	}
	return "kubectl " + words(args...)
}

func words(all ...string) string { return strings.Join(lists.Map(all, shellword.Quote), " ") }

// read prints a field, or nothing if there is no such object.
func (o object) read(path string) string {
	return o.do("get", "--ignore-not-found", "-o", "jsonpath={"+path+"}")
}

// is holds if a field has one of the values. It does not hold if the server cannot be asked.
func (o object) is(path string, values ...string) string {
	return o.read(path) + " | grep -qxF -e " + strings.Join(lists.Map(values, shellword.Quote), " -e ")
}

// absent holds if the server says that there is no such object.
func (o object) absent() string {
	return printsNothing(o.do("get", "--ignore-not-found", "-o", "name"))
}

// printsNothing holds if a command succeeds with no output.
func printsNothing(command string) string { return `[ "$(` + command + ` || echo failed)" = "" ]` }

// when runs a command if a condition holds, and otherwise says why it did not.
func when(condition, command, otherwise string) string {
	return "if " + condition + "; then " + command + "; else echo " + words("Skipped: "+otherwise) + "; fi"
}

// all stops at the first command that fails.
func all(commands ...string) string { return strings.Join(commands, " && ") }

// patch sets the field at a path. What else an object holds stays as it is.
func patch[T any](o object, value T, path ...string) string {
	data, _ := json.Marshal(value) // it holds only strings
	text := string(data)
	for _, key := range slices.Backward(path) {
		text = `{"` + key + `":` + text + `}`
	}
	if path[0] == "status" {
		return o.do("patch", "--type=merge", "-p", text, "--subresource=status")
	}
	return o.do("patch", "--type=merge", "-p", text)
}

// null removes a field in a merge patch.
type null = *struct{}

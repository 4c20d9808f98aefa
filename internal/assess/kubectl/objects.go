package kubectl

import (
	"encoding/json"
	"strings"
)

// resource is the name by which kubectl reads and writes a CRD's objects in one version.
// Without the version it would take the preferred one, and drop the fields which that lacks.
func resource(crd, version string) string {
	plural, group, _ := strings.Cut(crd, ".")
	return strings.TrimLeft(plural, "-") + "." + version + "." + group
}

// Custom is a custom resource, and the version to read and write it through.
type Custom struct {
	CRD, Version, Name, Namespace string
	// InStatus means that the command bears on a status subresource.
	InStatus bool
}

func (c Custom) object(k Client) object {
	return object{k, resource(c.CRD, c.Version), c.Name, c.Namespace}
}

func (c Custom) backup() string { return backupName(c.Namespace, c.Name, c.CRD) }

func backupName(namespace, name, kind string) string {
	return "./" + strings.ReplaceAll(strings.Trim(namespace+"_"+name, "_")+"."+kind+".yaml", "/", "_")
}

// saveAndDelete deletes an object only if the file holds it exactly. So it spares an object that was made anew.
// The file appears only when it is whole, and is never written again. Only its owner may read it, as objects hold credentials.
func saveAndDelete(o object, file string, flags ...string) string {
	remove := strings.Join(append([]string{o.do("delete"), "--timeout=2m"}, flags...), " ")
	return `(umask 077; f=` + words(file) + `; trap 'rm -f "$f.new"' EXIT; ` + o.do("get", "--ignore-not-found", "-o", "yaml") + ` > "$f.new" && ` +
		`if [ -s "$f.new" ]; then if [ -e "$f" ]; then cmp "$f.new" "$f"; else mv "$f.new" "$f"; fi && ` + remove + `; fi)`
}

// Edit opens an object in the user's editor.
func (k Client) Edit(c Custom) string {
	if c.InStatus {
		return c.object(k).do("edit", "--subresource=status")
	}
	return c.object(k).do("edit")
}

// SaveAndDelete moves an object to a file, while the CSV that the upgrade starts from exists.
// The objects that it owns are not collected.
func (k Client) SaveAndDelete(c Custom, from CSV) string {
	return when(from.exists(k), saveAndDelete(c.object(k), c.backup(), "--cascade=orphan"), from.Name+" is not installed")
}

// Restore creates an object from the file that SaveAndDelete wrote, once the upgrade has removed that CSV.
func (k Client) Restore(c Custom, from CSV) string {
	saved := k.call("patch", "--local", "-f", c.backup(), "--type=merge", "-p", `{"metadata":{"uid":null,"resourceVersion":null}}`, "-o", "json")
	// Both create and a plain apply rewrite the annotation last-applied-configuration, and the owner's next apply then fails.
	create := all(`saved=$(`+saved+`)`, `printf %s "$saved" | `+k.call("apply", "--server-side", "--field-manager=catalog-audit", "-f", "-"))
	if c.InStatus {
		create = all(create, c.object(k).do("patch", "--subresource=status", "--type=merge")+` -p "$saved"`)
	}
	return when(all(from.object(k).absent(), c.object(k).absent()), create, from.Name+" is still installed, or the object exists")
}

// Save writes every object of a CRD, as one version shows it, to a new file that only its owner may read.
func (k Client) Save(crd, version string) string {
	return all(k.saveAll(crd, version), `echo "Saved to $f"`)
}

// saveAll leaves the name of the file in $f.
func (k Client) saveAll(crd, version string) string {
	return all(`f=$(mktemp `+words(backupName("", version, crd)+".XXXXXX")+`)`, k.call("get", resource(crd, version), "-A", "-o", "yaml")+` > "$f"`)
}

// Migrate stores every object of a CRD in its storage version, and lists that as the only stored one if all were rewritten.
// It first saves the objects as each version in lossy shows them, to a new file on every run.
func (k Client) Migrate(crd, storage string, lossy ...string) string {
	definition := object{Client: k, Resource: "crd", Name: crd}
	due, otherwise := definition.is(".spec.versions[?(@.storage==true)].name", storage), storage+" is not the storage version"
	var steps []string
	for _, version := range lossy {
		steps = append(steps, k.saveAll(crd, version))
	}
	if len(lossy) > 0 { // A later run would have nothing left to save.
		due, otherwise = all(due, definition.read(".status.storedVersions[*]")+" | grep -q ' '"), otherwise+", or is the only stored one"
	}
	// The list goes into a variable, since a pipe would hide a get that breaks off. An empty
	// patch stores each object anew, and takes only the names from its input.
	steps = append(steps,
		`objects=$(`+k.call("get", resource(crd, storage), "-A", "-o", "jsonpath={.items[*]}")+`)`,
		`{ [ -z "$objects" ] || printf %s "$objects" | `+k.call("patch", "-f", "-", "--type=merge", "-p", "{}")+`; }`,
		patch(definition, []string{storage}, "status", "storedVersions"))
	return when(due, all(steps...), otherwise)
}

// WriteStatus sets the status of an object. A merge patch would drop the nulls in it.
func (k Client) WriteStatus(c Custom, status json.RawMessage) string {
	return c.object(k).do("patch", "--subresource=status", "--type=json", "-p", `[{"op":"add","path":"/status","value":`+string(status)+`}]`)
}

// Frozen is an object of a bundle that the API server refuses to update.
type Frozen struct{ APIVersion, Kind, Name, Namespace string }

// deleteIfRefused saves and deletes the object, but only while OLM's messages show that the API
// server refuses to update it. At any other time, OLM might not create it again.
func (f Frozen) deleteIfRefused(k Client, messages string, then ...string) string {
	kind := f.Kind
	if group, _, named := strings.Cut(f.APIVersion, "/"); named {
		kind += "." + group
	}
	o := object{k, strings.ToLower(f.Kind), f.Name, f.Namespace}
	return when(messages+" | grep -qF "+words(" "+kind+` "`+f.Name+`" is invalid`),
		all(append([]string{saveAndDelete(o, backupName(o.Namespace, o.Name, o.Resource))}, then...)...), "OLM is not failing on this object")
}

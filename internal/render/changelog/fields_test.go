package changelog_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/internal/render/changelog"
)

func manifest(kind string, versions ...string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.example.com}
spec: {group: example.com, scope: Namespaced, names: {kind: %[1]s, plural: %[2]ss}, versions: [%[3]s]}`,
		kind, strings.ToLower(kind), strings.Join(versions, ", "))
}

func object(fields string) string { return "{type: object, properties: {" + fields + "}}" }

func text(description string) string {
	return "{type: string, description: " + strconv.Quote(description) + "}"
}

func version(name, spec string) string {
	return "{name: " + name + ", served: true, schema: {openAPIV3Schema: " + object("spec: "+object(spec)) + "}}"
}

// specNotes compares two lists of the fields of spec.
func specNotes(t testing.TB, old, next string) string {
	t.Helper()
	return notes(t, release(t, "a", manifest("Widget", version("v1", old))), release(t, "b", manifest("Widget", version("v1", next))), changelog.Options{})
}

func found(pattern, page string) (matches []string) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		matches = append(matches, strings.Join(m[1:], " > "))
	}
	return matches
}

func TestMoves(t *testing.T) {
	const plain, strs = "{type: string}", "{type: array, items: {type: string}}"
	wait, secret := text("How long to wait for an answer."), text("Selects one key of a Secret.")
	login := object("user: " + text("Whom to log in as.") + ", realm: " + text("Where accounts are looked up."))
	memory := text("The size of a machine's memory in mebibytes.")
	platform := func(name, fields string) string {
		return name + ": {type: object, description: The settings for installing machines on " + name + "., properties: {" + fields + "}}"
	}
	for name, c := range map[string]struct {
		old, next string
		want      []string
	}{
		"respelled":             {"node_name: " + plain, "nodeName: " + plain, []string{"node_name > nodeName"}},
		"typo":                  {"privatKey: " + plain, "privateKey: " + plain, []string{"privatKey > privateKey"}},
		"plural":                {"zone: " + plain, "zones: " + strs, []string{"zone > zones"}},
		"same description":      {"patience: " + wait, "timeout: " + wait, []string{"patience > timeout"}},
		"into an object":        {"port: " + plain, "http: " + object("port: "+plain), []string{"port > http.port"}},
		"out of an object":      {"http: " + object("port: "+plain), "port: " + plain, []string{"http.port > port"}},
		"name became a path":    {"proxyPort: " + plain, "net: " + object("proxy: "+object("port: "+plain)), []string{"proxyPort > net.proxy.port"}},
		"object, not members":   {"ldap: " + login, "directory: " + login, []string{"ldap > directory"}},
		"value became a member": {"route: " + wait, "route: " + object("timeout: "+wait), []string{"route > route.timeout"}},
		"new name came earlier": {"zone: " + plain + ", zones: " + strs, "zones: " + strs, []string{"zone > zones"}},
		"rename within a move": {
			"db: " + object("host: "+plain+", user_name: "+plain), "parts: " + object("db: "+object("host: "+plain+", userName: "+plain)),
			[]string{"db > parts.db", "db.user_name > parts.db.userName"},
		},
		"a tie goes with its siblings": {
			"a: " + wait + ", mode: " + plain, "get: " + object("a: "+wait+", mode: "+plain) + ", list: " + object("mode: "+plain),
			[]string{"a > get.a", "mode > get.mode"},
		},

		"unrelated":             {"colour: " + plain, "weight: " + plain, nil},
		"other type":            {"patience: " + wait, "timeout: {type: boolean, description: How long to wait for an answer.}", nil},
		"tie":                   {"port: " + plain, "http: " + object("port: "+plain) + ", grpc: " + object("port: "+plain), nil},
		"description of a type": {"password: " + secret + ", token: " + secret, "licence: " + secret + ", token: " + secret, nil},
		"alike neighbour":       {"readTimeout: " + wait + ", writeTimeout: " + wait, "writeTimeout: " + wait, nil},
		"any reference's name":  {"name: " + plain, "source: " + object("name: "+text("Name of the referent.")), nil},
		"the opposite list":     {"keep: " + login, "drop: " + login, nil},
		"words along a long path": {
			"initImage: " + plain, "pod: " + object("template: "+object("spec: "+object("initSteps: {type: array, items: "+object("image: "+plain)+"}"))), nil,
		},
		"one platform for another": {
			platform("alpha", "zone: "+plain) + ", " + platform("beta", "memoryMiB: "+memory+", cores: "+plain+", disk: "+plain),
			platform("alpha", "zone: "+plain) + ", " + platform("gamma", "memoryMB: "+memory+", cluster: "+plain+", profile: "+plain), nil,
		},
		"embedded type": {
			"auth: " + login + ", old: " + object("x: "+object("auth: "+login)),
			"auth: " + login + ", fresh: " + object("z: "+object("auth: "+login)), nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			page := specNotes(t, c.old, c.next)
			if diff := cmp.Diff(c.want, found("`.spec.(.*)` likely became `.spec.(.*)`", page)); diff != "" {
				t.Errorf("-want +got:\n%s\n%s", diff, page)
			}
			if c.want == nil && !strings.Contains(page, "no replacement") {
				t.Errorf("the field is not listed as removed:\n%s", page)
			}
		})
	}
}

func TestDeprecations(t *testing.T) {
	const line = "- `.spec.mode`"
	for description, want := range map[string]string{
		"Deprecated.": line,
		"The mode. Deprecated: use `style` instead.":   line + ": Use `style` instead.",
		"DEPRECATED - no longer used. Picks the mode.": line + ": No longer used.",
		"**Deprecated** this value is ignored":         line + ": This value is ignored.",
		"Picks the mode (deprecated).":                 line,
		"This field is deprecated. Please use style.":  line + ": Please use style.",
		"Mode is deprecated. It picks the mode.":       line,
		"Deprecated in favor of style, kept for now.":  line + ": Deprecated in favor of style.",

		"Fast or slow. The `slow` mode is deprecated.":                "",
		"Whether to warn of deprecated APIs.":                         "",
		"One of:\n* fast\n* slow: Deprecated: it is ignored.\n* off.": "",
	} {
		page := specNotes(t, "mode: "+text("Picks the mode."), "mode: "+text(description))
		if got := strings.Join(found("(?m)^(- `.*)$", page), "\n"); got != want {
			t.Errorf("%q gives %q, want %q", description, got, want)
		}
	}
	if page := specNotes(t, "mode: "+text("Deprecated."), "mode: "+text("Deprecated: use style.")); strings.Contains(page, "mode") {
		t.Errorf("an old deprecation is announced again:\n%s", page)
	}
}

func TestWording(t *testing.T) {
	const choice = "{type: object, properties: {a: {type: string}, b: {type: string}%s}, oneOf: [{required: [a]}, {required: [b]}%s]}"
	for _, c := range []struct{ old, next, want string }{
		{"{type: string}", `{type: string, enum: ["", "1", a]}`, "must now be `\"\"`, `\"1\"` or `a`."},
		{"{type: string}", "{type: string, pattern: ^a+$}", "must now match `^a+$`."},
		{"{type: string}", "{type: string, pattern: " + strings.Repeat("a", 200) + "}", "must now match a new pattern."},
		{"{type: string}", "{type: string, format: date}", "must now be in the format `date`."},
		{"{type: string, nullable: true}", "{type: string}", "may no longer be `null`."},
		{"{type: string, default: a}", "{type: string}", "no longer defaults to `a`."},
		{"{type: number}", "{type: integer}", "now an integer, instead of a number."},
		{"{type: integer}", "{type: integer, multipleOf: 2}", "must now be a multiple of 2."},
		{"{type: integer, minimum: 0}", "{type: integer, minimum: 0, exclusiveMinimum: true}", "may no longer equal its minimum."},
		{"{type: object, x-kubernetes-preserve-unknown-fields: true}", "{type: object}", "no longer keeps unknown fields."},
		{"{type: object, x-kubernetes-preserve-unknown-fields: true}", "{type: object, additionalProperties: {type: string}}", "must now be a map of strings."},
		{object("a: {type: string}, b: {type: string}"), fmt.Sprintf(choice, "", ""), "must now set exactly one of `a` or `b`."},

		// These ask nothing of users.
		{fmt.Sprintf(choice, "", ""), fmt.Sprintf(choice, ", c: {type: string}", ", {required: [c]}"), ""},
		{object("a: {type: string}"), "{type: object, x-kubernetes-preserve-unknown-fields: true}", ""},
		{"{type: integer}", "{type: integer, format: int32}", ""},
		{"{type: integer}", "{type: number}", ""},
	} {
		page := specNotes(t, "x: "+c.old, "x: "+c.next)
		if got := strings.Join(found("- `.spec.x[^`]*`:? ?(.*)", page), "\n"); got != c.want || c.want == "" && strings.Contains(page, "##") {
			t.Errorf("%s to %s: want %q in\n%s", c.old, c.next, c.want, page)
		}
	}
}

func TestARuleIsBreakingOnlyWithAWitness(t *testing.T) {
	const old = "size: {type: integer}, mode: {type: string, enum: [disk]}"
	const next = "size: {type: integer}, mode: {type: string, enum: [disk, cloudEast]}, shared: {type: boolean}, owner: {type: string}"
	for rule, breaks := range map[string]bool{
		"!has(self.size) || self.size > 1":                                    true,
		"!has(self.shared) || !self.shared || has(self.owner)":                false,
		"!has(self.mode) || !self.mode.startsWith('cloud') || has(self.size)": false,
	} {
		page := specNotes(t, "x: "+object(old), "x: {type: object, x-kubernetes-validations: [{rule: "+strconv.Quote(rule)+"}], properties: {"+next+"}}")
		if strings.Contains(page, "Breaking changes") != breaks {
			t.Errorf("%s: want breaking to be %t in\n%s", rule, breaks, page)
		}
		if strings.Contains(rule, "cloud") && !strings.Contains(page, "### New rules that no old object was found to fail in `v1`") {
			t.Errorf("%s is not proven harmless, and must be listed:\n%s", rule, page)
		}
	}
}

func TestMigrationsStartFromTheVersionBefore(t *testing.T) {
	for _, c := range []struct{ old, next, want string }{
		{"v1alpha1 v1beta1", "v1alpha1 v1beta1 v1", "v1beta1 > v1"},
		{"v1 v2alpha1", "v1 v2alpha1 v2beta1", "v2alpha1 > v2beta1"},
		{"v1alpha9 v1alpha10", "v1alpha9 v1alpha10 v1alpha11", "v1alpha10 > v1alpha11"},
		{"v1beta1 v1", "v1", "v1beta1 > v1"},
		{"v1", "v1alpha1 v1", ""},
	} {
		serving := func(names string) changelog.Release {
			var versions []string
			for name := range strings.FieldsSeq(names) {
				versions = append(versions, version(name, ""))
			}
			return release(t, names, manifest("Widget", versions...))
		}
		page := notes(t, serving(c.old), serving(c.next), changelog.Options{})
		if got := strings.Join(found("Migrating from `(.*)` to `(.*)`", page), ", "); got != c.want {
			t.Errorf("%s to %s: got %q, want %q", c.old, c.next, got, c.want)
		}
	}
}

func numbered(count int, format string) string {
	fields := make([]string, count)
	for i := range fields {
		fields[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(fields, ", ")
}

func TestLongListIsWrittenOnce(t *testing.T) {
	side := func(fields, extra string) changelog.Release {
		return release(t, "", manifest("Bolt", version("v1", fields))+"\n---\n"+manifest("Nut", version("v1", fields+extra)))
	}
	old, next := side(numbered(30, "f%d: {type: integer}"), ", gone: {type: string}"), side(numbered(30, "f%[1]d: {type: integer, maximum: %[1]d}"), "")
	page := notes(t, old, next, changelog.Options{})
	for _, want := range []string{"`.spec.f7`", "<summary>30 changes</summary>", "The same as for Bolt, under “Breaking changes in `v1`”."} {
		if strings.Count(page, want) != 1 {
			t.Errorf("want %q once in\n%s", want, page)
		}
	}
}

func TestVolumeTypesShareOneLine(t *testing.T) {
	volume := func(cinder, rbd, pool string) string {
		return "volume: " + object("emptyDir: {type: object}, hostPath: {type: object}, cinder: "+text(cinder)+", rbd: "+text(rbd)+", ceph: "+object("pool: "+pool))
	}
	page := specNotes(t, volume("A disk.", "A device.", "{type: string}"),
		volume("Deprecated: use a driver.", "Deprecated: no longer works.", "{type: string, default: rbd}"))
	want := []string{"`.spec.volume.cinder` and `.spec.volume.rbd`: Kubernetes has deprecated this type of volume."}
	if diff := cmp.Diff(want, found("(?m)^- (`.*)$", page)); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkManyRenames(b *testing.B) {
	side := func(format string) changelog.Release {
		return release(b, "", manifest("Widget", version("v1", numbered(2000, format))))
	}
	old, next := side("old%[1]d: "+object("a%[1]d: {type: string}, b%[1]d: {type: string}")), side("Old%[1]d: "+object("A%[1]d: {type: string}, b%[1]d: {type: string}"))
	for b.Loop() {
		notes(b, old, next, changelog.Options{})
	}
}

package advice

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/yamledit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func releasesOf(outcomes []*Outcome) []string {
	return lists.Map(outcomes, func(o *Outcome) string { return o.OpenShift })
}

// narrowingReleases keeps a bundle from the releases of OpenShift on which it cannot be installed.
func (b *newBundle) narrowingReleases(d *Draft, _ sets.Set[result.Hop]) error {
	if len(b.others) == 0 {
		return errNoEdit
	}
	d.withheld = append(d.withheld, b.name)
	if !b.others[0].After.Bundle(b.name).Placed {
		return b.unlisting(d)
	}
	for _, entry := range b.others[0].After.Entries(b.name) {
		if repository.IsReleaseConfig(entry.File) {
			return b.narrowingTemplates(d, entry.File)
		}
	}
	return b.narrowingAnnotation(d)
}

func (b *newBundle) narrowingAnnotation(d *Draft) error {
	const key = "com.redhat.openshift.versions"
	good, bad, value := releasesOf(b.others), releasesOf(b.tooNewFor), ""
	_, err := d.change(filepath.Join(b.folder, manifest.AnnotationsFile), "", func(document *yamledit.Document) {
		annotations := yamledit.Get(document.Root, "annotations")
		first, last, _ := strings.Cut(yamledit.Get(annotations, key).Value, "-")
		// The run may cover only some releases. So move each end of the range just past
		// the nearest release that was seen to fail, and no further.
		all := slices.SortedFunc(slices.Values(slices.Concat(release.OpenShifts(), good)), release.Compare)
		first = cmp.Or(strings.TrimSpace(strings.Split(first, ",")[0]), "v"+all[0])
		for _, name := range bad {
			if release.Compare(name, good[0]) < 0 {
				first = "v" + all[slices.IndexFunc(all, func(other string) bool { return release.Compare(other, name) > 0 })]
			}
		}
		if i := slices.IndexFunc(bad, func(name string) bool { return release.Compare(name, good[len(good)-1]) > 0 }); i >= 0 {
			below := lists.Filter(all, func(other string) bool { return release.Compare(other, bad[i]) < 0 })
			last = "v" + below[len(below)-1]
		}
		value = strings.TrimSuffix(first+"-"+strings.TrimSpace(last), "-")
		document.Set(annotations, yamledit.Pair{Key: key, Text: value})
	})
	d.say("Set %s of %s to %s, as it cannot be installed on OpenShift %s.", key, b.name, value, release.Words(bad))
	return err
}

// narrowingTemplates takes a bundle out of the templates that are only for such releases. A template that
// is for other releases too is split in two, since the pipeline renders one catalog for all of its releases.
func (b *newBundle) narrowingTemplates(d *Draft, config string) error {
	var dropped []string
	for _, same := range lists.Group(b.tooNewFor, func(o *Outcome) string { return o.After.Template }) {
		template := same[0].After.Template
		if !b.needs(template) {
			dropped = append(dropped, filepath.Base(template))
		} else if _, err := b.split(d, template, releasesOf(same)); err != nil {
			return err
		}
	}
	if len(dropped) == 0 {
		return nil
	}
	d.say("Take %s out of the release-config.yaml of %s, as that bundle cannot be installed on OpenShift %s.", allOf(dropped), b.name, release.Words(releasesOf(b.tooNewFor)))
	_, err := d.change(config, "", func(document *yamledit.Document) {
		items := yamledit.Get(document.Root, "catalog_templates")
		document.RemoveItems(items, lists.Filter(items.Content, func(item *yaml.Node) bool { return slices.Contains(dropped, yamledit.Get(item, "template_name").Value) })...)
	})
	return err
}

// needs reports whether a template is also for a release on which the bundle can be installed.
func (b *newBundle) needs(template string) bool {
	return slices.ContainsFunc(b.others, func(o *Outcome) bool { return o.After.Template == template })
}

// unlisting is narrowingTemplates for a bundle that a person has written into the templates.
func (b *newBundle) unlisting(d *Draft) (err error) {
	for _, same := range lists.Group(b.tooNewFor, func(o *Outcome) string { return o.After.Template }) {
		template, image := same[0].After.Template, same[0].After.Bundle(b.name).Image
		if template != "" && b.needs(template) {
			template, err = b.split(d, template, releasesOf(same))
		}
		if template == "" || err != nil {
			return cmp.Or(err, errNoEdit)
		}
		changed, err := d.change(template, "", func(document *yamledit.Document) {
			for _, m := range yamledit.Mappings(document.Root) {
				for _, list := range lists.Filter(m.Content, func(node *yaml.Node) bool { return node.Kind == yaml.SequenceNode }) {
					document.RemoveItems(list, lists.Filter(list.Content, func(item *yaml.Node) bool {
						return named(b.name)(item) || image != "" && cmp.Or(yamledit.Get(item, "image").Value, yamledit.Get(item, "Image").Value) == image
					})...)
				}
			}
		})
		if !changed {
			return cmp.Or(err, errNoEdit)
		}
		for _, o := range lists.Filter(same, func(o *Outcome) bool { return o.After.Built == nil }) {
			if err := o.unrender(d); err != nil {
				return err
			}
		}
		d.say("Take %s out of the template %s, as it cannot be installed on OpenShift %s.", b.name, filepath.Base(template), release.Words(releasesOf(same)))
	}
	return nil
}

// unrender puts the package's generated catalog back as it was before the change, so that a trial judges the template.
func (o *Outcome) unrender(d *Draft) (err error) {
	for _, channel := range o.After.Channels {
		for _, entry := range channel.Entries {
			if file := filepath.Clean(entry.File); !d.Generated[file] {
				if d.Texts[file], err = o.Former(file); err != nil {
					return err
				}
				d.Generated[file] = true
			}
		}
	}
	return nil
}

// split gives some releases a copy of their template, and returns its path.
func (b *newBundle) split(d *Draft, template string, releases []string) (copied string, err error) {
	extension := filepath.Ext(template)
	copied = strings.TrimSuffix(template, extension) + "-v" + releases[len(releases)-1] + extension
	text, err := d.read(template)
	if err != nil || d.files.Exists(copied) {
		return "", errNoEdit
	}
	d.Texts[filepath.Clean(copied)] = text
	names := lists.Map(releases, func(name string) string { return "v" + name })
	changed, err := d.change(repository.SettingsOf(disk.Parent(disk.Parent(template))), "", func(document *yamledit.Document) {
		mapping := yamledit.Get(document.Root, "fbc", "catalog_mapping")
		for _, item := range lists.Filter(mapping.Content, func(item *yaml.Node) bool {
			return yamledit.Get(item, "template_name").Value == filepath.Base(template)
		}) {
			listed := yamledit.Get(item, "catalog_names")
			moved := lists.Filter(listed.Content, func(name *yaml.Node) bool { return slices.Contains(names, name.Value) })
			document.RemoveItems(listed, moved...)
			document.Append(mapping, yamledit.Pair{Pairs: lists.Filter([]yamledit.Pair{
				{Key: "template_name", Text: filepath.Base(copied)}, {Key: "catalog_names", List: names}, {Key: "type", Text: yamledit.Get(item, "type").Value},
			}, func(p yamledit.Pair) bool { return p.Text != "" || len(p.List) > 0 })})
		}
	})
	d.say("Give OpenShift %s a template of its own, %s, as %s cannot be installed there.", release.Words(releases), filepath.Base(copied), b.name)
	if !changed {
		return "", cmp.Or(err, errNoEdit)
	}
	return copied, nil
}

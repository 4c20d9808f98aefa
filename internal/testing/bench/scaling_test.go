package bench

import (
	"fmt"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

func scalingRows(b *testing.B, t table) {
	few := median(b, fromFolders(generate(b, shape{packages: 20, bundles: 20, editEvery: 2}))...)
	many := median(b, fromFolders(generate(b, shape{packages: 200, bundles: 20, editEvery: 2}))...)
	t.row("20 generated packages", few, "")
	t.row("200 generated packages", many, "%.1f times the time and %.1f times the memory", many.seconds/few.seconds, many.peakMB/few.peakMB)
	for _, editEvery := range []int{50, 5} {
		m := median(b, fromFolders(generate(b, shape{packages: 1, bundles: 500, editEvery: editEvery, skipAll: true}))...)
		distinct := 500 / editEvery
		t.row(fmt.Sprintf("500 bundles that skip all, %d distinct CRDs", distinct), m,
			"%d edges, %d CRD pairs, a report of %d MB", m.edges.Total, distinct*(distinct+1)/2, m.reportBytes/1e6)
	}
}

func findingsRow(b *testing.B, t table) {
	w := generate(b, shape{packages: 1, bundles: 300, skipAll: true, spec: func(release int) v1.JSONSchemaProps {
		return objectOf(1, v1.JSONSchemaProps{Type: "string", MaxLength: new(int64(1000 - release))})
	}})
	m := median(b, fromFolders(w)...)
	t.row("300 bundles that skip all, and lower a maxLength", m, "%d findings, a report of %d MB", m.findings, m.reportBytes/1e6)
}

// proofRows runs each change at two sizes. The time to start the program is in both.
func proofRows(b *testing.B, t table) {
	for _, row := range []struct {
		work string
		size int
		spec func(size, release int) v1.JSONSchemaProps
	}{
		{"An enum of %d values, halved", 16_000, func(size, release int) v1.JSONSchemaProps {
			field := v1.JSONSchemaProps{Type: "string"}
			for i := range size >> release {
				field.Enum = append(field.Enum, v1.JSON{Raw: fmt.Appendf(nil, `"value%d"`, i)})
			}
			return objectOf(1, field)
		}},
		{"%d fields made required", 1000, func(size, release int) v1.JSONSchemaProps {
			spec := objectOf(size, v1.JSONSchemaProps{Type: "string"})
			for i := range size * release {
				spec.Required = append(spec.Required, fmt.Sprintf("field%d", i))
			}
			return spec
		}},
	} {
		run := func(size int) measurement {
			return median(b, fromFolders(generate(b, shape{packages: 1, bundles: 2, spec: func(release int) v1.JSONSchemaProps { return row.spec(size, release) }}))...)
		}
		small, large := run(row.size), run(4*row.size)
		t.row(fmt.Sprintf(row.work, row.size), small, "%.1f times that at four times the size", large.seconds/small.seconds)
	}
}

func objectOf(fields int, each v1.JSONSchemaProps) v1.JSONSchemaProps {
	object := v1.JSONSchemaProps{Type: "object", Properties: map[string]v1.JSONSchemaProps{}}
	for i := range fields {
		object.Properties[fmt.Sprintf("field%d", i)] = each
	}
	return object
}

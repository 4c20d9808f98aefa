package apiserver

import (
	"slices"

	"github.com/google/cel-go/cel"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
)

// The first versions of Kubernetes that keep a part of a CEL rule. Earlier ones drop it unread.
const (
	rulesSince              = 25
	messageExpressionsSince = 27
	optionalOldSelfSince    = 30
)

// NewExpression is a CEL expression that an older Kubernetes cannot compile.
type NewExpression struct {
	Path schema.Path
	Text string
	// Since is the minor number of the first Kubernetes that takes it.
	Since uint
	// readSince is that of the first Kubernetes that reads it at all.
	readSince uint
}

// TooNew lists the CEL expressions in a schema that use something which a version of Kubernetes does
// not have yet. The server's validation has no setting for that, so each is compiled on its own, in
// the CEL environment that this version gives to new expressions.
func (c *Checker) TooNew(root *schema.Node, kube kubeversion.Version) []NewExpression {
	if !kube.Given() || kube.Minor() < rulesSince {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.newExpressions(root)), func(e NewExpression) bool {
		return e.Since <= kube.Minor() || e.readSince > kube.Minor()
	})
}

func (c *Checker) newExpressions(n *schema.Node) []NewExpression {
	if n == nil || !n.HasRules {
		return nil
	}
	return c.expressions.Get(n.Shape, func() (found []NewExpression) {
		for _, rule := range n.Keywords.XValidations {
			for _, e := range []NewExpression{{Text: rule.Rule, readSince: rulesSince}, {Text: rule.MessageExpression, readSince: messageExpressionsSince}} {
				e.Since = c.since(e.Text, rule)
				if e.Since > e.readSince {
					found = append(found, e)
				}
			}
		}
		beneath := func(step schema.Step) {
			for _, e := range c.newExpressions(n.Child(step)) {
				e.Path = slices.Concat(schema.Path{step}, e.Path)
				found = append(found, e)
			}
		}
		for _, p := range n.Properties {
			beneath(schema.Field(p.Name))
		}
		beneath(schema.Step{Kind: schema.IntoItems})
		beneath(schema.Step{Kind: schema.IntoValues})
		return found
	})
}

type expression struct {
	text            string
	optionalOldSelf bool
}

// since gives the minor number of the first Kubernetes that compiles an
// expression. It is zero if none does, which Validate reports.
func (c *Checker) since(text string, rule v1.ValidationRule) uint {
	if text == "" {
		return 0
	}
	e := expression{text, rule.OptionalOldSelf != nil && *rule.OptionalOldSelf}
	return c.known.firstMinors.Get(e, func() uint {
		for minor := uint(rulesSince); minor <= kubeversion.Current; minor++ {
			env := envOf(envKey{minor, e.optionalOldSelf && minor < optionalOldSelfSince})
			if _, issues := env.Compile(text); issues.Err() == nil {
				return minor
			}
		}
		return 0
	})
}

type envKey struct {
	minor uint
	// plainOldSelf means that the rule uses oldSelf as an optional value, though it is a plain one.
	plainOldSelf bool
}

var envs memo.Table[envKey, *cel.Env]

// envOf leaves the type of self open, as Validate has checked the types.
func envOf(key envKey) *cel.Env {
	return envs.Get(key, func() *cel.Env {
		oldSelf := cel.DynType
		if key.plainOldSelf {
			oldSelf = cel.MapType(cel.StringType, cel.DynType)
		}
		// An API server takes only expressions that the minor version before it can run, so that a cluster can be rolled back.
		base := environment.MustBaseEnvSet(version.MajorMinor(1, key.minor-1)).NewExpressionsEnv()
		env, err := base.Extend(cel.Variable("self", cel.DynType), cel.Variable("oldSelf", oldSelf))
		if err != nil {
			panic(err) // the declarations are constant
		}
		return env
	})
}

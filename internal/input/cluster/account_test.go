package cluster_test

import (
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
)

func TestASavedBindingNamesNoPerson(t *testing.T) {
	const text = `
{apiVersion: olm.operatorframework.io/v1, kind: ClusterExtension, metadata: {name: pumps}, spec: {namespace: ops, serviceAccount: {name: installer}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader}, rules: [{apiGroups: [''], resources: [nodes], verbs: [get]}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: readers}
roleRef: {kind: ClusterRole, name: reader}
subjects: [{kind: User, name: alice}, {kind: Group, name: payroll}, {kind: User, name: 'system:serviceaccount:ops:installer'}]
`
	source, err := cluster.OpenDump(t.Context(), []string{"-"}, strings.NewReader("---"+text), func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	var saved strings.Builder
	state, err := cluster.Read(t.Context(), cluster.Save(source, &saved))
	if err != nil {
		t.Fatal(err)
	}
	if account := state.Operators[0].Account; len(account.Rules) != 1 || account.Unseen != nil {
		t.Errorf("the account is %+v", account)
	}
	if got := saved.String(); strings.Contains(got, "alice") || strings.Contains(got, "payroll") || !strings.Contains(got, "system:serviceaccount:ops:installer") {
		t.Errorf("the dump is\n%s", got)
	}
}

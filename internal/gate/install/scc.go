package install

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// privileges is a set of the things that only some of OpenShift's security context constraints allow.
type privileges uint

const (
	fixedID privileges = 1 << iota // a user ID other than 0, or an fsGroup
	rootUser
	escalation
	hostNetwork // or a host port
	hostProcesses
	hostPath
	seccompDefault // the profile runtime/default, which the older SCCs refuse
	bindService    // the capability NET_BIND_SERVICE, which they refuse too
	anything       // what only the SCC privileged allows

	ofV2 = seccompDefault | bindService
)

type scc struct {
	name   string
	allows privileges
}

// defaultSCCs are those of every OpenShift from 4.11, the narrowest first. Every service account may use the first.
var defaultSCCs = []scc{
	{"restricted-v2", ofV2},
	{"nonroot-v2", ofV2 | fixedID},
	{"hostnetwork-v2", ofV2 | hostNetwork},
	{"restricted", escalation},
	{"nonroot", escalation | fixedID},
	{"hostnetwork", escalation | hostNetwork},
	{"anyuid", escalation | fixedID | rootUser},
	{"hostmount-anyuid", escalation | fixedID | rootUser | hostPath},
	{"hostaccess", escalation | hostNetwork | hostProcesses | hostPath},
	{"privileged", ^privileges(0)},
}

func (s scc) admits(needs privileges) bool { return needs&^s.allows == 0 }

// narrowestFor always finds one, as the last allows everything.
func narrowestFor(needs privileges) scc {
	return defaultSCCs[slices.IndexFunc(defaultSCCs, func(s scc) bool { return s.admits(needs) })]
}

func (c *Checker) refusedPods(found *findings, was, is *operator) {
	if c.target.OpenShift == "" {
		return
	}
	for _, p := range is.pods {
		needs, settings := p.privileges()
		if is.admits(p, needs) {
			continue
		}
		// Where the old pods were refused too, whoever runs them has granted an SCC by hand.
		if slices.ContainsFunc(was.pods, func(old pod) bool {
			had, _ := old.privileges()
			return !was.admits(old, had) && narrowestFor(had).admits(needs&^ofV2)
		}) {
			continue
		}
		fitting := narrowestFor(needs).name
		found.add(rule.SCCNeeded, result.Finding{
			New: rule.Fact(p.deployment + ": " + fitting),
			Message: fmt.Sprintf("the pods of Deployment %s set %s, and the bundle grants the service account %s no SCC that admits them, as %s would",
				p.deployment, strings.Join(settings, ", "), p.account(), fitting),
			Detail: []string{"The ReplicaSet reports: pods ... is forbidden: unable to validate against any security context constraint"},
		})
	}
}

const (
	securityGroup = "security.openshift.io"
	sccResource   = "securitycontextconstraints"
)

// admits reports whether the bundle lets a pod use an SCC that allows what it needs. One that is not OpenShift's own may allow anything.
func (o *operator) admits(p pod, needs privileges) bool {
	return defaultSCCs[0].admits(needs) || slices.ContainsFunc(o.grants, func(g Grant) bool {
		if g.Account != p.account() {
			return false
		}
		names := lists.Map(defaultSCCs, func(s scc) string { return s.name })
		for _, r := range g.Rules {
			names = append(names, r.ResourceNames...)
		}
		return g.mayHoldAnything() || slices.ContainsFunc(names, func(name string) bool {
			known := slices.IndexFunc(defaultSCCs, func(s scc) bool { return s.name == name })
			return (known < 0 || defaultSCCs[known].admits(needs)) &&
				(g.Role.Name == "system:openshift:scc:"+name || g.allows(securityGroup, sccResource, []string{name}, "use"))
		})
	})
}

// privileges also names the settings that restricted-v2 forbids.
func (p pod) privileges() (needs privileges, settings []string) {
	note := func(applies bool, need privileges, setting string) {
		if !applies {
			return
		}
		needs |= need
		if !defaultSCCs[0].admits(need) && !slices.Contains(settings, setting) {
			settings = append(settings, setting)
		}
	}
	note(p.Spec.HostNetwork, hostNetwork, "hostNetwork")
	note(p.Spec.HostPID, hostProcesses, "hostPID")
	note(p.Spec.HostIPC, hostProcesses, "hostIPC")
	note(slices.ContainsFunc(p.Spec.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil }), hostPath, "a hostPath volume")
	shared := orZero(p.Spec.SecurityContext)
	if shared.FSGroup != nil {
		note(true, fixedID, fmt.Sprint("fsGroup: ", *shared.FSGroup))
	}
	for _, container := range p.containers() {
		own := orZero(container.SecurityContext)
		if user := cmp.Or(own.RunAsUser, shared.RunAsUser); user != nil {
			note(*user == 0, rootUser, "runAsUser: 0")
			note(*user != 0, fixedID, fmt.Sprint("runAsUser: ", *user))
		}
		if profile := cmp.Or(own.SeccompProfile, shared.SeccompProfile); profile != nil {
			note(true, seccompDefault, "")
			note(profile.Type != corev1.SeccompProfileTypeRuntimeDefault, anything, "seccompProfile: "+string(profile.Type))
		}
		for _, capability := range orZero(own.Capabilities).Add {
			note(true, bindService, "")
			note(capability != "NET_BIND_SERVICE", anything, "the capability "+string(capability))
		}
		note(orZero(own.Privileged), anything, "privileged")
		note(orZero(own.AllowPrivilegeEscalation), escalation, "allowPrivilegeEscalation")
		note(slices.ContainsFunc(container.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 }), hostNetwork, "a hostPort")
	}
	return needs, settings
}

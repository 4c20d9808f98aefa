package install

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// privileges is a set of the things that only some of OpenShift's security context constraints allow.
type privileges uint

const (
	mappedID privileges = 1 << iota // a user ID or fsGroup from 1000 to 65534, in a user namespace of the pod's own
	otherID                         // any other user ID but 0, or fsGroup
	rootUser
	escalation
	hostNetwork // or a host port
	hostProcesses
	hostPath
	nfs
	seccompDefault // the profile runtime/default, which the older SCCs refuse
	bindService    // the capability NET_BIND_SERVICE, which they refuse too
	anything       // what only the SCC privileged allows

	fixedID = mappedID | otherID
	ofV2    = seccompDefault | bindService
)

type scc struct {
	name   string
	allows privileges
}

// defaultSCCs are OpenShift's own, as in the manifests of cluster-kube-apiserver-operator, the narrowest first.
var defaultSCCs = []scc{
	{"restricted-v2", ofV2},
	{"restricted-v3", ofV2 | mappedID},
	{"nonroot-v2", ofV2 | fixedID},
	{"hostnetwork-v2", ofV2 | hostNetwork},
	{"restricted", escalation},
	{"nonroot", escalation | fixedID},
	{"hostnetwork", escalation | hostNetwork},
	{"anyuid", escalation | fixedID | rootUser},
	{"hostmount-anyuid", escalation | fixedID | rootUser | hostPath | nfs},
	{"hostaccess", escalation | hostNetwork | hostProcesses | hostPath},
	{"privileged", ^privileges(0)},
}

// everyonesSCCs are those that any service account may use without a grant.
var everyonesSCCs = defaultSCCs[:2]

const (
	securityGroup = "security.openshift.io"
	sccResource   = "securitycontextconstraints"
	sccRolePrefix = "system:openshift:scc:"
	// requiredSCC is the annotation by which a pod has OpenShift try one SCC and no other.
	requiredSCC = "openshift.io/required-scc"

	// OpenShift reads that annotation from 4.14, and has restricted-v3 from 4.20.
	// These are the versions of Kubernetes in those releases.
	requiredSCCFrom, userNamespacesFrom = 27, 33
)

func (s scc) admits(needs privileges) bool { return needs&^s.allows == 0 }

// sccNamed looks an SCC up by its name. One that is not in the table is assumed to allow anything.
func sccNamed(name string) scc {
	if i := slices.IndexFunc(defaultSCCs, func(s scc) bool { return s.name == name }); i >= 0 {
		return defaultSCCs[i]
	}
	return scc{name, ^privileges(0)}
}

// narrowestFor always finds one, as the last allows everything.
func narrowestFor(needs privileges) scc {
	return defaultSCCs[slices.IndexFunc(defaultSCCs, func(s scc) bool { return s.admits(needs) })]
}

// demand is what a pod asks of an SCC.
type demand struct {
	needs    privileges
	settings []podSetting
	// required names the only SCC that is tried, if there is one.
	required string
}

type podSetting struct {
	text  string
	needs privileges
}

func (d demand) metBy(usable []scc) bool {
	return slices.ContainsFunc(usable, func(s scc) bool { return s.admits(d.needs) && (d.required == "" || d.required == s.name) })
}

// beyond names the settings that an SCC refuses.
func (d demand) beyond(s scc) string {
	refused := lists.Filter(d.settings, func(setting podSetting) bool { return !s.admits(setting.needs) })
	return strings.Join(lists.Map(refused, func(setting podSetting) string { return setting.text }), ", ")
}

func (c *Checker) refusedPods(found *findings, was, is *operator) {
	if c.target.OpenShift == "" {
		return
	}
	for _, p := range is.pods {
		d := c.demandOf(p)
		if d.metBy(everyonesSCCs) {
			continue
		}
		usable := append(is.usableSCCs(p.account(), d), c.grantedByHand(was, p.account())...)
		if !d.metBy(usable) {
			found.add(rule.SCCNeeded, result.Finding{
				New: rule.Fact(p.deployment + ": " + narrowestFor(d.needs).name), Message: "the pods of Deployment " + p.deployment + " " + d.refusal(p.account(), usable),
				Detail: []string{"The ReplicaSet reports: pods ... is forbidden: unable to validate against any security context constraint"},
			})
		}
	}
}

// refusal says why none of the usable SCCs admits the pods.
func (d demand) refusal(account string, usable []scc) string {
	fitting := narrowestFor(d.needs)
	if d.required != "" {
		lead := fmt.Sprintf("ask for the SCC %s by the annotation %s", d.required, requiredSCC)
		if required := sccNamed(d.required); !required.admits(d.needs) {
			return fmt.Sprintf("%s, and set %s, which that refuses and %s would admit", lead, d.beyond(required), fitting.name)
		}
		return fmt.Sprintf("%s, and the bundle does not grant that to the service account %s", lead, account)
	}
	// What restricted-v2 allows is named only where it rules out an older SCC that would do.
	harmless := everyonesSCCs[0]
	if rest := (demand{needs: d.needs &^ ofV2}); rest.metBy(usable) || narrowestFor(rest.needs) != fitting {
		harmless = scc{}
	}
	return fmt.Sprintf("set %s, and the bundle grants the service account %s no SCC that admits them, as %s would", d.beyond(harmless), account, fitting.name)
}

// grantedByHand gives the SCCs that an admin must have granted an account, as its old pods would not have run otherwise.
func (c *Checker) grantedByHand(was *operator, account string) (granted []scc) {
	for _, p := range was.pods {
		if d := c.demandOf(p); p.account() == account && !d.metBy(was.usableSCCs(account, d)) {
			s := sccNamed(cmp.Or(d.required, narrowestFor(d.needs).name))
			s.allows |= ofV2 // which one the admin chose is not known
			granted = append(granted, s)
		}
	}
	return granted
}

// usableSCCs lists those that the bundle lets an account use, of OpenShift's own and of those that a grant or the pod names.
func (o *operator) usableSCCs(account string, d demand) []scc {
	return o.sccs.Get([2]string{account, d.required}, func() []scc { return slices.Clip(o.findSCCs(account, d.required)) })
}

func (o *operator) findSCCs(account, required string) []scc {
	usable := slices.Clone(everyonesSCCs)
	for _, g := range o.grants {
		if g.Account != account {
			continue
		}
		names := append(lists.Map(defaultSCCs, func(s scc) string { return s.name }), required, strings.TrimPrefix(g.Role.Name, sccRolePrefix))
		for _, r := range g.Rules {
			names = append(names, r.ResourceNames...)
		}
		for _, name := range names {
			if g.mayHoldAnything() || g.Role.Name == sccRolePrefix+name || g.allows(securityGroup, sccResource, []string{name}, "use") {
				usable = append(usable, sccNamed(name))
			}
		}
	}
	return usable
}

func (c *Checker) demandOf(p pod) (d demand) {
	if c.target.Kube.Minor() >= requiredSCCFrom {
		d.required = p.Annotations[requiredSCC]
	}
	note := func(applies bool, needs privileges, text string) {
		if setting := (podSetting{text, needs}); applies && !slices.Contains(d.settings, setting) {
			d.needs, d.settings = d.needs|needs, append(d.settings, setting)
		}
	}
	noteID := func(field string, id *int64) {
		switch {
		case id == nil:
		case *id == 0 && field == "runAsUser":
			note(true, rootUser, "runAsUser: 0")
		case c.target.Kube.Minor() >= userNamespacesFrom && !ptr.Deref(p.Spec.HostUsers, true) && *id >= 1000 && *id <= 65534:
			note(true, mappedID, fmt.Sprint(field, ": ", *id))
		default:
			note(true, otherID, fmt.Sprint(field, ": ", *id))
		}
	}
	note(p.Spec.HostNetwork, hostNetwork, "hostNetwork")
	note(p.Spec.HostPID, hostProcesses, "hostPID")
	note(p.Spec.HostIPC, hostProcesses, "hostIPC")
	for _, volume := range p.Spec.Volumes {
		note(volume.HostPath != nil, hostPath, "a hostPath volume")
		note(volume.NFS != nil, nfs, "an nfs volume")
	}
	shared := orZero(p.Spec.SecurityContext)
	noteID("fsGroup", shared.FSGroup)
	for _, container := range p.containers() {
		own := orZero(container.SecurityContext)
		noteID("runAsUser", cmp.Or(own.RunAsUser, shared.RunAsUser))
		if profile := cmp.Or(own.SeccompProfile, shared.SeccompProfile); profile != nil {
			usual := profile.Type == corev1.SeccompProfileTypeRuntimeDefault
			note(usual, seccompDefault, "seccompProfile: "+string(profile.Type))
			note(!usual, anything, "seccompProfile: "+string(profile.Type))
		}
		for _, capability := range orZero(own.Capabilities).Add {
			note(capability == "NET_BIND_SERVICE", bindService, "the capability "+string(capability))
			note(capability != "NET_BIND_SERVICE", anything, "the capability "+string(capability))
		}
		label := orZero(cmp.Or(own.SELinuxOptions, shared.SELinuxOptions)).Type
		note(label != "", anything, "the SELinux type "+label)
		note(orZero(own.Privileged), anything, "privileged")
		note(orZero(own.AllowPrivilegeEscalation), escalation, "allowPrivilegeEscalation")
		note(slices.ContainsFunc(container.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 }), hostNetwork, "a hostPort")
	}
	return d
}

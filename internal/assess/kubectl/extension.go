package kubectl

import "strings"

// Extension is the name of a ClusterExtension of OLM v1.
type Extension string

const installedVersion, wantedVersion = ".status.install.bundle.version", ".spec.source.catalog.version"

func (e Extension) object(k Client) object {
	return object{Client: k, Resource: "clusterextension", Name: string(e)}
}

// whileAt keeps an old or early command from pinning a version that would be a downgrade, or an upgrade that was not judged.
func (e Extension) whileAt(k Client, versions []string, command string) string {
	return when(e.object(k).is(installedVersion, versions...), command, "the installed version is not "+strings.Join(versions, " or "))
}

func (e Extension) whilePinned(k Client, version, command string) string {
	return when(e.object(k).is(wantedVersion, version), command, version+" is not pinned")
}

// set changes the version range together with the rest, so that OLM never sees one without the other.
// An empty range is removed, and empty channels or an empty enforcement are left as they are.
func (e Extension) set(k Client, versions string, channels []string, enforcement string) string {
	var spec struct {
		Source struct {
			Catalog struct {
				Version  *string  `json:"version"`
				Channels []string `json:"channels,omitempty"`
			} `json:"catalog"`
		} `json:"source"`
		Install struct {
			Preflight struct {
				CRDUpgradeSafety struct {
					Enforcement string `json:"enforcement"`
				} `json:"crdUpgradeSafety"`
			} `json:"preflight"`
		} `json:"install,omitzero"`
	}
	if versions != "" {
		spec.Source.Catalog.Version = &versions
	}
	spec.Source.Catalog.Channels, spec.Install.Preflight.CRDUpgradeSafety.Enforcement = channels, enforcement
	return patch(e.object(k), spec, "spec")
}

// Pin sets the version range, or removes it if that is empty, while one of the versions in installed runs.
func (k Client) Pin(e Extension, versions string, installed ...string) string {
	return e.whileAt(k, installed, e.set(k, versions, nil, ""))
}

// PinInChannel switches to a channel, and pins the version that runs.
func (k Client) PinInChannel(e Extension, installed, channel string) string {
	return e.whileAt(k, []string{installed}, e.set(k, installed, []string{channel}, ""))
}

// Await waits until a pinned version is installed.
func (k Client) Await(e Extension, version string) string {
	return e.whilePinned(k, version, e.object(k).do("wait", "--for=jsonpath={"+installedVersion+"}="+version, "--timeout=10m"))
}

// PreflightOff pins a version, and switches the preflight off for the one upgrade to it.
func (k Client) PreflightOff(e Extension, installed, version string) string {
	return e.whileAt(k, []string{installed}, e.set(k, version, nil, "None"))
}

// PreflightOn undoes PreflightOff, whether or not the upgrade went through, and sets the version range.
func (k Client) PreflightOn(e Extension, pinned, versions string) string {
	return e.whilePinned(k, pinned, e.set(k, versions, nil, "Strict"))
}

// RecreateInExtension saves and deletes an object on which an upgrade fails. It then
// touches the ClusterExtension, as OLM v1 may otherwise take minutes to make the object anew.
func (k Client) RecreateInExtension(f Frozen, e Extension) string {
	return f.deleteIfRefused(k, e.object(k).read(`.status.conditions[?(@.type=="Progressing")].message`), e.touch(k))
}

// Grant applies the roles and bindings that an extension's account lacks, given in JSON, and has OLM v1 try again at once.
func (k Client) Grant(objects []byte, e Extension) string {
	return all(words("printf", "%s", string(objects))+" | "+k.call("apply", "-f", "-"), e.touch(k))
}

func (e Extension) touch(k Client) string {
	return e.object(k).do("annotate", "--overwrite") + ` catalog-audit/retried="$(date +%s).$$"`
}

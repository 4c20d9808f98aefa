package kubectl

import "strings"

// Extension is the name of a ClusterExtension of OLM v1.
type Extension string

const installedVersion, wantedVersion = ".status.install.bundle.version", ".spec.source.catalog.version"

func (e Extension) object() object { return object{Resource: "clusterextension", Name: string(e)} }

// whileAt keeps an old or early command from pinning a version that would be a downgrade, or an upgrade that was not judged.
func (e Extension) whileAt(versions []string, command string) string {
	return when(e.object().is(installedVersion, versions...), command, "the installed version is not "+strings.Join(versions, " or "))
}

func (e Extension) whilePinned(version, command string) string {
	return when(e.object().is(wantedVersion, version), command, version+" is not pinned")
}

// set changes the version range together with the rest, so that OLM never sees one without the other.
// An empty range is removed, and empty channels or an empty enforcement are left as they are.
func (e Extension) set(versions string, channels []string, enforcement string) string {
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
	return patch(e.object(), spec, "spec")
}

// Pin sets the version range, or removes it if that is empty, while one of the versions in installed runs.
func Pin(e Extension, versions string, installed ...string) string {
	return e.whileAt(installed, e.set(versions, nil, ""))
}

// PinInChannel switches to a channel, and pins the version that runs.
func PinInChannel(e Extension, installed, channel string) string {
	return e.whileAt([]string{installed}, e.set(installed, []string{channel}, ""))
}

// Await waits until a pinned version is installed.
func Await(e Extension, version string) string {
	return e.whilePinned(version, e.object().do("wait", "--for=jsonpath={"+installedVersion+"}="+version, "--timeout=10m"))
}

// PreflightOff pins a version, and switches the preflight off for the one upgrade to it.
func PreflightOff(e Extension, installed, version string) string {
	return e.whileAt([]string{installed}, e.set(version, nil, "None"))
}

// PreflightOn undoes PreflightOff, whether or not the upgrade went through, and sets the version range.
func PreflightOn(e Extension, pinned, versions string) string {
	return e.whilePinned(pinned, e.set(versions, nil, "Strict"))
}

// RecreateInExtension saves and deletes an object on which an upgrade fails. It then
// touches the ClusterExtension, as OLM v1 may otherwise take minutes to make the object anew.
func RecreateInExtension(f Frozen, e Extension) string {
	touch := e.object().do("annotate", "--overwrite") + ` catalog-audit/retried="$(date +%s).$$"`
	return f.deleteIfRefused(e.object().read(`.status.conditions[?(@.type=="Progressing")].message`), touch)
}

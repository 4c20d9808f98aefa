package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/docker/docker-credential-helpers/client"
	"github.com/docker/docker-credential-helpers/credentials"
	"go.podman.io/image/v5/docker/reference"
	"go.podman.io/image/v5/pkg/docker/config"
	"go.podman.io/image/v5/types"
)

// keychain finds logins. It asks once per repository, as a credential helper
// is a program, and may prompt.
type keychain struct {
	system types.SystemContext
	warn   func(string)
	logins sync.Map // Repository to *pendingLogin.

	mu     sync.Mutex
	stored map[string]types.DockerAuthConfig // Answers of credsStore, by host.
}

type pendingLogin struct {
	done  chan struct{}
	login types.DockerAuthConfig
	err   error
}

// lookup returns the login for ref's repository, empty if there is none.
func (k *keychain) lookup(ctx context.Context, ref reference.Named) (types.DockerAuthConfig, error) {
	value, started := k.logins.LoadOrStore(ref.Name(), &pendingLogin{done: make(chan struct{})})
	pending := value.(*pendingLogin)
	if !started {
		go func() { // The library cannot interrupt a helper, but we can stop waiting.
			defer close(pending.done)
			pending.login, pending.err = k.find(ref)
		}()
	}
	select {
	case <-ctx.Done():
		return types.DockerAuthConfig{}, ctx.Err()
	case <-pending.done:
		return pending.login, pending.err
	}
}

func (k *keychain) find(ref reference.Named) (login types.DockerAuthConfig, err error) {
	if file := k.system.AuthFilePath; file != "" {
		if _, err := os.Stat(file); err != nil {
			return login, failf(permanent, "the auth file %s cannot be found; check --authfile and REGISTRY_AUTH_FILE", file)
		}
	}
	login, err = config.GetCredentialsForRef(&k.system, ref)
	if err != nil {
		// The cause is left out: it can quote the file, or a helper's output.
		return login, failf(permanent, "the login for %s cannot be looked up; check registries.conf, and that these files "+
			"are valid JSON and their credHelpers run: %s", reference.Domain(ref), strings.Join(k.files(), ", "))
	}
	if login == (types.DockerAuthConfig{}) {
		login = k.fromStore(reference.Domain(ref))
	}
	return login, nil
}

// fromStore asks the helper named by credsStore, which the library ignores.
func (k *keychain) fromStore(host string) types.DockerAuthConfig {
	k.mu.Lock()
	defer k.mu.Unlock()
	login, known := k.stored[host]
	if known {
		return login
	}
	if helper := k.storeHelper(host); helper != "" {
		login = k.ask("docker-credential-"+helper, host)
	}
	if k.stored == nil {
		k.stored = map[string]types.DockerAuthConfig{}
	}
	k.stored[host] = login
	return login
}

func (k *keychain) storeHelper(host string) string {
	for _, file := range k.files() {
		var settings struct {
			CredsStore  string            `json:"credsStore"`
			CredHelpers map[string]string `json:"credHelpers"`
		}
		data, err := os.ReadFile(file)
		if err == nil && json.Unmarshal(data, &settings) == nil && settings.CredsStore != "" && settings.CredHelpers[host] == "" {
			return settings.CredsStore
		}
	}
	return ""
}

func (k *keychain) ask(program, host string) types.DockerAuthConfig {
	server := host
	if host == "docker.io" {
		server = "https://index.docker.io/v1/" // Docker's own name for it.
	}
	answer, err := client.Get(client.NewShellProgramFunc(program), server)
	switch {
	case credentials.IsErrCredentialsNotFound(err):
	case err != nil: // A public image needs no login, so go on.
		k.warn(fmt.Sprintf("%s, named by credsStore, is missing or failed; trying %s without a login", program, host))
	case answer.Username == "<token>":
		return types.DockerAuthConfig{IdentityToken: answer.Secret}
	default:
		return types.DockerAuthConfig{Username: answer.Username, Password: answer.Secret}
	}
	return types.DockerAuthConfig{}
}

// files lists where the library looks for logins, in its order.
func (k *keychain) files() []string {
	if k.system.AuthFilePath != "" {
		return []string{k.system.AuthFilePath}
	}
	home, _ := os.UserHomeDir()
	var files []string
	if dir := os.Getenv("XDG_RUNTIME_DIR"); runtime.GOOS == "linux" && dir != "" {
		files = append(files, filepath.Join(dir, "containers", "auth.json"))
	} else if runtime.GOOS == "linux" {
		files = append(files, fmt.Sprintf("/run/containers/%d/auth.json", os.Getuid()))
	}
	return append(files,
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "containers", "auth.json"),
		filepath.Join(cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker")), "config.json"),
		filepath.Join(home, ".dockercfg"))
}

// advice says what to do about a refusal of ref, whose login was looked up.
func (k *keychain) advice(ref reference.Named) string {
	outcome := "no login was found"
	if login, _ := k.lookup(context.Background(), ref); login != (types.DockerAuthConfig{}) {
		outcome = "the login that was found is not accepted"
	}
	return fmt.Sprintf("%s (tried %s); run \"podman login %s\" or \"docker login\", or pass --authfile",
		outcome, strings.Join(k.files(), ", "), reference.Domain(ref))
}

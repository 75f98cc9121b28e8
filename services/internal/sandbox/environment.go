package sandbox

import (
	"os"
	"slices"
	"strings"
)

// Names are listed one by one, since prefixes such as CARGO_ and NPM_CONFIG_
// also cover tokens.
var allowed = strings.Fields(`
	PATH HOME USER LOGNAME SHELL LANG LANGUAGE TZ TERM COLORTERM NO_COLOR
	XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_DATA_DIRS

	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
	SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE GIT_SSL_CAINFO
	NODE_EXTRA_CA_CERTS PIP_CERT CARGO_HTTP_CAINFO

	CC CXX AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH
	PKG_CONFIG_PATH SDKROOT DEVELOPER_DIR

	GOROOT GOPATH GOBIN GOCACHE GOMODCACHE GOENV GOFLAGS GOTOOLCHAIN GOEXPERIMENT
	GOPROXY GONOPROXY GOPRIVATE GOSUMDB GONOSUMDB GOINSECURE
	CGO_ENABLED CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS

	VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION PYTHONUTF8 PYTHONIOENCODING
	PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED PYTHONUSERBASE
	PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST PIP_CACHE_DIR PIP_CONFIG_FILE
	UV_INDEX_URL UV_DEFAULT_INDEX UV_CACHE_DIR UV_NATIVE_TLS UV_PYTHON_INSTALL_DIR

	NODE_PATH NVM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME
	NPM_CONFIG_REGISTRY NPM_CONFIG_CACHE NPM_CONFIG_PREFIX
	npm_config_registry npm_config_cache npm_config_prefix

	CARGO_HOME CARGO_NET_OFFLINE RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS

	JAVA_HOME MAVEN_HOME M2_HOME GRADLE_HOME GRADLE_USER_HOME ANDROID_HOME
	GEM_HOME GEM_PATH RBENV_ROOT DOTNET_ROOT ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
`)

// Environment returns the host's variables that a task may see: those that
// toolchains commonly need, and those named in pass. A URL with a login in it
// must be named, and AGENTLOOP_ variables never pass.
func Environment(pass []string) []string {
	var visible []string
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		common := slices.Contains(allowed, name) || strings.HasPrefix(name, "LC_")
		if common && !holdsLogin(name, value) || slices.Contains(pass, name) && !strings.HasPrefix(name, "AGENTLOOP_") {
			visible = append(visible, variable)
		}
	}
	return visible
}

func holdsLogin(name, value string) bool {
	urls := strings.Split(value, "://")
	if !strings.HasSuffix(strings.ToUpper(name), "_PROXY") { // Only proxies may lack a scheme.
		urls = urls[1:]
	}
	return slices.ContainsFunc(urls, func(url string) bool {
		authority, _, _ := strings.Cut(url, "/")
		return strings.Contains(authority, "@")
	})
}

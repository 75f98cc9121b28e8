package console

import (
	"bytes"
	"cmp"
	"embed"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/sameorigin"
)

//go:embed assets
var assets embed.FS

// The machine's own table of types may be wrong, and browsers refuse a module of the wrong type.
var assetTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml",
}

// serveAsset needs no token, and lets other sites link here: the files hold no data.
func serveAsset(w http.ResponseWriter, r *http.Request) {
	if err := sameorigin.CheckHost(r); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	name := cmp.Or(strings.TrimPrefix(r.URL.Path, root), "index.html")
	content, err := assets.ReadFile("assets/" + name)
	if err != nil || assetTypes[path.Ext(name)] == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", assetTypes[path.Ext(name)])
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", strconv.Quote(blob.Hash(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

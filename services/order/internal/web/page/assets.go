package page

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"net/http"
)

// Assets serves the files of an embedded folder named assets, under URLs that change with their content.
type Assets struct {
	files    embed.FS
	prefix   string
	versions map[string]string
}

// NewAssets returns the assets in files, to be served at prefix + "{name}".
func NewAssets(files embed.FS, prefix string) *Assets {
	assets := &Assets{files: files, prefix: prefix, versions: map[string]string{}}
	entries, _ := files.ReadDir("assets") // the compiler has checked that it exists
	for _, entry := range entries {
		content, _ := files.ReadFile("assets/" + entry.Name())
		sum := sha256.Sum256(content)
		assets.versions[entry.Name()] = hex.EncodeToString(sum[:6])
	}
	return assets
}

// URL returns where a page finds the named asset.
func (a *Assets) URL(name string) string { return a.prefix + name + "?v=" + a.versions[name] }

func (a *Assets) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	version, ok := a.versions[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	// During a rollout, an old replica must not pin its file under the new URL.
	if r.URL.Query().Get("v") == version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, a.files, "assets/"+name) //nolint:gosec // The name is one of the embedded files.
}

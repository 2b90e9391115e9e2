package app

import "runtime/debug"

// Version is the module version that Go stamped into the binary: a tag, a
// pseudo-version that names the commit, or "(devel)".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

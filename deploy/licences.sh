#!/bin/sh
# Writes the licences and notices of Go and of every module in the binary to one file, as their terms ask of an archive.
set -eu
export GOWORK=off CGO_ENABLED=0

{
	echo "go $(go env GOROOT)"
	for system in linux darwin; do
		GOOS=$system go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./services/agentloop
	done
} | sort -u | while read -r module dir; do
	files=$(find -H "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort)
	[ -n "$files" ] || { echo "$module has no licence file in $dir; find its terms before you release" >&2; exit 1; }
	echo "$files" | while read -r file; do
		printf '\n===== %s: %s\n\n' "$module" "${file##*/}"
		cat "$file"
	done
done > "$1"

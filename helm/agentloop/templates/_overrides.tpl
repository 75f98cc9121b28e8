{{/* Lays one map over another, in place. Takes (list BASE PATCH). Helm's own merge would drop false and 0, and replace a pod's containers whole. */}}
{{- define "agentloop.merge" -}}
{{- $base := first . -}}
{{- range $key, $new := last . -}}
  {{- $old := get $base $key -}}
  {{- if and (kindIs "map" $old) (kindIs "map" $new) -}}
    {{- include "agentloop.merge" (list $old $new) -}}
  {{- else if and (include "agentloop.isNamedList" $old) (include "agentloop.isNamedList" $new) -}}
    {{- range $item := $new -}}
      {{- $found := false -}}
      {{- range $old -}}
        {{- if eq .name $item.name -}}
          {{- /* A variable has one source. */ -}}
          {{- if eq $key "env" }}{{ $_ := unset (unset . "value") "valueFrom" }}{{ end -}}
          {{- include "agentloop.merge" (list . $item) -}}
          {{- $found = true -}}
        {{- end -}}
      {{- end -}}
      {{- if not $found }}{{ $old = append $old $item }}{{ end -}}
    {{- end -}}
    {{- $_ := set $base $key $old -}}
  {{- else if kindIs "invalid" $new -}}
    {{- $_ := unset $base $key -}}
  {{- else -}}
    {{- $_ := set $base $key $new -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{- define "agentloop.isNamedList" -}}
{{- if kindIs "slice" . }}{{ with first . }}{{ if kindIs "map" . }}{{ get . "name" }}{{ end }}{{ end }}{{ end -}}
{{- end }}

{{/* Prints the objects of a template with their overrides, and notes each object's name. Takes (list $ TEMPLATE). */}}
{{- define "agentloop.emit" -}}
{{- $ := first . -}}
{{- range include (last .) $ | splitList "\n---\n" -}}
  {{- $text := . -}}
  {{- with $object := fromYaml $text -}}
    {{- with .Error }}{{ fail (printf "%s in:%s" . $text) }}{{ end -}}
    {{- $id := printf "%s/%s" .kind (trimPrefix (printf "%s-" (include "agentloop.name" $)) .metadata.name) -}}
    {{- $_ := set $.Values "emitted" (append ($.Values.emitted | default list) $id) -}}
    {{- /* In order of keys, so a pattern comes before the whole names that it matches. */ -}}
    {{- range $key, $patch := $.Values.overrides -}}
      {{- if include "agentloop.matches" (list $key $id) -}}
        {{- include "agentloop.merge" (list $object (deepCopy $patch)) -}}
        {{- $text = toYaml $object -}}
      {{- end -}}
    {{- end -}}
    {{- printf "\n---\n%s" (trim $text) -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{- define "agentloop.matches" -}}
{{- if regexMatch (printf "^%s$" (regexQuoteMeta (first .) | replace `\*` ".*")) (last .) }}yes{{ end -}}
{{- end }}

{{/* NOTES.txt calls this, since Helm renders that last. */}}
{{- define "agentloop.checkOverrides" -}}
{{- range $key, $_ := .Values.overrides -}}
  {{- $used := false -}}
  {{- range $.Values.emitted }}{{ if include "agentloop.matches" (list $key .) }}{{ $used = true }}{{ end }}{{ end -}}
  {{- if not $used }}{{ fail (printf "overrides: %q matches no object; these exist: %s" $key (sortAlpha $.Values.emitted | join ", ")) }}{{ end -}}
{{- end -}}
{{- end }}

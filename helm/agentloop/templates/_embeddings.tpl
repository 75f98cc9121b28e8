{{/* The memory service's variables for its embeddings endpoint. */}}
{{- define "agentloop.embeddingsVariables" -}}
{{- with .Values.embeddings -}}
{{- if .model -}}
{{- if not (or .baseURL .keySecret) }}{{ fail "OpenAI's embeddings need a key: set embeddings.keySecret, or embeddings.baseURL for another server" }}{{ end }}
- {name: AGENTLOOP_EMBEDDINGS_MODEL, value: {{ quote .model }}}
{{- with .baseURL }}
- {name: AGENTLOOP_EMBEDDINGS_BASE_URL, value: {{ quote . }}}
{{- end }}
{{- with .keySecret }}
{{ include "agentloop.secretVariable" (list "OPENAI_API_KEY" . "api-key") }}
{{- end }}
{{- else if or .baseURL .keySecret -}}
{{- fail "the embeddings have no model: set embeddings.model" -}}
{{- end -}}
{{- end -}}
{{- end }}

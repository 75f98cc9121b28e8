{{/* What a pool's pods share with the pod of `helm test`. */}}

{{/* Takes (list $ NAMESPACE). */}}
{{- define "agentloop.workerVariables" -}}
- {name: AGENTLOOP_SERVER, value: "{{ include "agentloop.host" (list (first .) "gateway") }}:7420"}
- {name: AGENTLOOP_NAMESPACE, value: {{ last . | quote }}}
- {name: AGENTLOOP_CA, value: /etc/agentloop/tls/ca.crt}
- {name: AGENTLOOP_TOKEN_FILE, value: /etc/agentloop/worker/token}
- {name: AGENTLOOP_WORK_DIR, value: /work}
- {name: HOME, value: /home/agentloop}
{{- end }}

{{- define "agentloop.workerMounts" -}}
volumeMounts:
  - {name: settings, mountPath: /etc/agentloop, readOnly: true}
  - {name: work, mountPath: /work}
  - {name: home, mountPath: /home/agentloop}
  - {name: tmp, mountPath: /tmp}
{{- end }}

{{/* Takes (list $ TOKEN_SECRET). Of the services' Secret, only the CA's certificate enters the pod. */}}
{{- define "agentloop.workerVolumes" -}}
volumes:
  - name: settings
    projected:
      defaultMode: 288 # 0440
      sources:
        {{- include "agentloop.secretFiles" (list (include "agentloop.tlsSecret" (first .)) "tls" "ca.crt") | nindent 8 }}
        {{- include "agentloop.secretFiles" (list (last .) "worker" "token") | nindent 8 }}
  - {name: work, emptyDir: {}}
  - {name: home, emptyDir: {}}
  - {name: tmp, emptyDir: {}}
{{- end }}

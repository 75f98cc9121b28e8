{{/* The pod brings its own worker and has a namespace to itself, so that no team's loops or cases are touched. */}}
{{- define "agentloop.test" }}
apiVersion: v1
kind: Pod
metadata: {{- include "agentloop.metadata" (list . "test" "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "agentloop.pod" . | nindent 2 }}
  restartPolicy: Never
  activeDeadlineSeconds: 240
  containers:
    - name: agentloop
      image: {{ include "agentloop.workerImage" . | quote }}
      {{- include "agentloop.container" . | nindent 6 }}
      {{- include "agentloop.workerMounts" . | nindent 6 }}
      resources: {{ toJson .Values.services.resources }}
      env: {{- include "agentloop.workerVariables" (list . "helm-test") | nindent 8 }}
      workingDir: /home/agentloop
      command:
        - sh
        - -ec
        - |
          cat >test.yaml <<'PIPELINE'
          name: helm-test
          agents:
            default: {template: {greeting.txt: "Hello from {{ "{{.goal}}" }}."}}
          stages:
            - id: greet
              role: Greeter
              prompt: Write a greeting.
              outputs: [greeting.txt]
              gates:
                - file: {path: greeting.txt, contains: helm test}
          PIPELINE
          agentloop worker &
          agentloop run test.yaml "helm test"
          kill $! && wait
  {{- include "agentloop.workerVolumes" (list . (include "agentloop.adminSecret" .)) | nindent 2 }}
{{- end }}
{{- include "agentloop.emit" (list . "agentloop.test") }}

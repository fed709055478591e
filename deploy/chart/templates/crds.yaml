{{- /*
Not in Helm's own crds folder: from there, Helm 4 replaces a peer's CRD of the same name if Helm
installed that one too. Here a CRD is written only if it is missing, or this release's.
*/ -}}
{{- if .Values.crds.install }}
{{- range .Files.Get "definitions/berth.yaml" | splitList "\n---\n" | rest }}
{{- $crd := fromYaml . }}
{{- $installed := lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
{{- $release := dig "metadata" "annotations" "meta.helm.sh/release-name" "" $installed }}
{{- $namespace := dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" $installed }}
{{- if or (not $installed) (and (eq $release $.Release.Name) (eq $namespace $.Release.Namespace)) }}
{{- /* Deleting a CRD would delete all its objects. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false" }}
{{- $_ := set $crd.metadata "annotations" $keep }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}

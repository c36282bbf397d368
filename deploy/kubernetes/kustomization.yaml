# Set the image here and the host in ingress.yaml. docs/deploy.md says how to make the two secrets.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: agent-fix
resources: [receiver.yaml, ingress.yaml, workers.yaml]
images:
  - name: agent-fix
    newName: registry.example.com/agent-fix
    newTag: 0.1.0

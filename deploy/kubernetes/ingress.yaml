# Only the webhook is public. Add /dashboard as a Prefix path to reach that from outside too.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: receiver
spec:
  tls:
    - hosts: [agent-fix.example.com]
      secretName: tls
  rules:
    - host: agent-fix.example.com
      http:
        paths:
          - path: /webhook
            pathType: Exact
            backend:
              service:
                name: receiver
                port: {name: http}

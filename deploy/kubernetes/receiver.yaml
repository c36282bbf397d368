# Stores deliveries and serves the dashboard. It starts no run, so it needs no engine and no disk.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: receiver
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: agent-fix, app.kubernetes.io/component: receiver}
  template:
    metadata:
      labels: {app.kubernetes.io/name: agent-fix, app.kubernetes.io/component: receiver}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {fsGroup: 10001}
      containers:
        - name: receiver
          image: agent-fix
          envFrom:
            - secretRef: {name: settings}
          env:
            - {name: AGENT_FIX_CONCURRENCY, value: "0"}
            - {name: AGENT_FIX_HOME, value: /data}
            - {name: AGENT_FIX_PRIVATE_KEY_FILE, value: /key/private-key.pem}
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          lifecycle:
            # GitHub does not repeat a delivery, so keep answering until the Service has stopped sending.
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: key, mountPath: /key, readOnly: true}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - name: key
          secret: {secretName: private-key, defaultMode: 288}  # 0440
---
apiVersion: v1
kind: Service
metadata:
  name: receiver
spec:
  selector: {app.kubernetes.io/name: agent-fix, app.kubernetes.io/component: receiver}
  ports:
    - {name: http, port: 80, targetPort: http}

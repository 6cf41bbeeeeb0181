# Keeps the caches equal to their database.
#
# It needs the config file, and a secret with the two addresses:
#   kubectl create configmap cachectl --from-file=cachectl.toml
#   kubectl create secret generic cachectl --from-env-file=environment
# where the file `environment` has the lines CACHECTL_URL=... and CACHECTL_SQL_URL=...
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cachectl-sync
spec:
  # Two copies may run side by side, so a rolling update leaves no gap.
  replicas: 1
  selector:
    matchLabels: { app: cachectl-sync }
  template:
    metadata:
      labels: { app: cachectl-sync }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      automountServiceAccountToken: false
      containers:
        - name: cachectl
          image: cachectl:0.2.0
          args: ["sync", "--follow", "--listen", "0.0.0.0:9464"]
          env:
            - name: CACHECTL_CONFIG
              value: /etc/cachectl/cachectl.toml
          envFrom:
            - secretRef:
                name: cachectl
          ports:
            - { name: metrics, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 512Mi }
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/cachectl, readOnly: true }
            # Checked rows are kept here, so it needs room for a copy of the tables.
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: config
          configMap: { name: cachectl }
        - name: tmp
          emptyDir: {}

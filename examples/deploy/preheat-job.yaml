# Fills the caches once, as before a sale.
#
# It needs the config file, and a secret with the two addresses:
#   kubectl create configmap cachectl --from-file=cachectl.toml
#   kubectl create secret generic cachectl --from-env-file=environment
# where the file `environment` has the lines CACHECTL_URL=... and CACHECTL_SQL_URL=...
apiVersion: batch/v1
kind: Job
metadata:
  name: cachectl-preheat
spec:
  backoffLimit: 3
  # Exit 2 is bad input or a guard's refusal, which another try does not mend.
  podFailurePolicy:
    rules:
      - action: FailJob
        onExitCodes: { containerName: cachectl, operator: In, values: [2] }
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: cachectl
          image: cachectl:0.2.0
          args: ["preheat", "--keep-newer", "--min-rows", "10"]
          env:
            - name: CACHECTL_CONFIG
              value: /etc/cachectl/cachectl.toml
          envFrom:
            - secretRef:
                name: cachectl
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

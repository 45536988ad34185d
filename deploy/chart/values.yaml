# cluster: Headway runs the workflows. attach: it is a dashboard beside Argo's controller.
mode: cluster
# Look after the release's namespace only, with Roles in place of ClusterRoles. For another one, set config.namespace.
singleNamespace: false

# The server, and the containers that join steps' pods.
image:
  repository: headway
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# More than one needs PostgreSQL.
replicas: 1

# A ConfigMap of the release's namespace to read settings from, such as Argo's workflow-controller-configmap.
existingConfigMap: ""
# Headway's settings. They are merged over those of existingConfigMap and of the values below.
config: {}

# With a host, cluster mode keeps the history, saved logs and sessions there, and makes no claim.
postgresql:
  host: ""
  port: 5432
  database: headway
  sslMode: verify-full
  # A Secret with the keys username and password.
  secretName: ""

# The claim that holds them otherwise. It stays when the release is uninstalled.
storage:
  size: 10Gi
  className: ""
  existingClaim: ""

# With an issuer, people sign in by OpenID Connect. Further settings go under config.sso.
sso:
  issuer: ""
  # A Secret with the keys client-id and client-secret.
  secretName: ""
  # /oauth2/callback at the ingress's host if empty.
  redirectUrl: ""

# HTTPS on the pod's own port. Choose one, or neither for plain HTTP.
tls:
  # A Secret of type kubernetes.io/tls.
  secretName: ""
  selfSigned: false

service:
  type: ClusterIP
  port: 2746
  annotations: {}

# With a host, an Ingress is made.
ingress:
  host: ""
  className: ""
  annotations: {}
  # A Secret of type kubernetes.io/tls, for the ingress controller.
  tlsSecretName: ""

# For the Prometheus Operator, with a service account and token that may list workflows.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
  # With tls.secretName: how Prometheus checks the certificate, such as its `ca` and `serverName`.
  tlsConfig: {}

serviceAccount:
  # Such as eks.amazonaws.com/role-arn, for a cloud identity.
  annotations: {}

rbac:
  # With one namespace: also a ClusterRole to read ClusterWorkflowTemplates, and for the access reviews that sso needs.
  clusterRole: true
  # In attach mode: read WorkflowTaskResults, for prompt progress and to see results that never came.
  progress: true
  # In cluster mode: the service accounts that steps run as. A namespace may be given beside each name.
  stepAccounts:
    - name: default
  # Added to the server's own rules.
  extraRules: []

crds:
  # In cluster mode, create the CRDs that the cluster lacks. None is ever changed or deleted.
  install: true

# Leave the uid and groups to the platform. On OpenShift that is done without asking.
platformAssignsIds: false
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }

resources:
  requests: { cpu: 100m, memory: 256Mi }
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# Further arguments for `headway serve`.
extraArgs: []
# Such as HTTPS_PROXY, NO_PROXY and NODE_EXTRA_CA_CERTS.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

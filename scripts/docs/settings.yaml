# What each key of the configuration file means. `npm run docs` makes docs/configuration.md's tables from this and the
# schema, adds the choices and defaults that the schema knows, and fails if a key is in only one of the two.
runs:
  parallelism, namespaceParallelism: The most workflows that may run at once, in all and in each namespace.
  workflowDefaults.metadata, .spec: Defaults for every workflow, which its own fields override.
  workflowRestrictions.templateReferencing: Allows [only stored templates to run](security.md#restricting-what-runs).
  images.*.entrypoint, .cmd: The command for steps that use this image and give none.
  artifactRepository: The default [repository for artifacts](artifacts.md#repositories).
  formerArtifactRepositories: A list of repositories that older runs used, and that the server should still trust.
  outbound.allowPrivateNetworks: Lets `http` templates and artifact URLs reach loopback, private and link-local addresses. It is on by default only in local mode.
  outbound.allowedHosts: Names, `*.suffix` patterns, addresses and CIDR ranges that they may reach even if that is off.
  flyte.enabled: Also runs [Flyte TaskActions](flyte.md).
server:
  server.publicUrl: The address that links in notifications use. The default is the origin of `sso.redirectUrl`, or else the address that the server listens on.
  server.allowedHosts: Further host names that a server on loopback answers to.
  server.requestsPerSecond: The limit for one client address. The default is 1,000.
  server.openRequests: How many requests and streams one caller at one address may have open. The default is 500.
  links[].name, .scope, .url, .target: "[Links](dashboard.md#links-and-columns) that the dashboard shows."
  columns[].name, .key: A further column in the list of runs, and the key that fills it.
  columns[].type: Where that key is.
local:
  local.maxRunningSteps: How many steps may run at once, not counting daemons. The default is 32, or four for each core if that is more.
  local.hostPaths: The folders under which a step may mount a `hostPath` volume.
  local.plugins.*.url, .tokenFile: The address of a [plugin](plugins.md#in-local-mode), and a file with its token, which is read before each call.
cluster:
  namespace: The only namespace to manage. The default is all of them.
  instanceID: Manages only the Workflows, CronWorkflows and event bindings with this `workflows.argoproj.io/controller-instanceid` label. By default, Headway manages those without the label.
  leaderElection.namespace: Where the [Lease](kubernetes.md#replicas) is. The default is `namespace`, or else that of the pod or the kubeconfig.
  leaderElection.leaseSeconds: How long replicas wait for a dead leader. The default is 15.
  nodeEvents.enabled, workflowEvents.enabled: Sends Kubernetes Events for nodes and for workflows. Both are on by default.
  doctor.stuckAfterSeconds: How long a run must stand still before [the doctor](kubernetes.md#the-doctor) flags it. The default is 60. Keep it well above Argo's requeue time.
  executor.image: Headway's image, for the containers that join [steps' pods](pods.md). The default is `headway:dev`. Argo's executor is ignored here, with a warning.
  executor.imagePullPolicy, .resources, .env, .envFrom, .securityContext, .volumeMounts: Fields of those containers. The volumes must be the workflow's, for example from `workflowDefaults`.
  mainContainer: Defaults for main containers. The template overrides them, then the workflow's `podSpecPatch`, and then the template's.
  initlessPod.enabled: Mounts Headway's image as a volume, so that only steps with input artifacts need an init container. The cluster must support image volumes.
  resourceRateLimit.limit, .burst: Creates at most `limit` pods a second, after a first `burst`.
  podGCDeleteDelayDuration: The delay for a `podGC` that gives none. The default is `5s`.
  executorPlugins.fromConfigMaps: Takes [plugins](plugins.md#on-a-cluster) from ConfigMaps with the label `workflows.argoproj.io/configmap-type=ExecutorPlugin`, in the workflow's namespace and then in Headway's.
  executorPlugins.fromWorkflows: Takes plugins from `spec.executorPlugins`. A workflow that has any gets none from ConfigMaps.
alerts:
  attention.quietAfterSeconds: How long a step may be silent before it [counts as stalled](attention.md). The default is 1800.
  notifications[].name: The name of a receiver, which needs one of `webhook`, `slack` and `email`.
  notifications[].events: The kinds of trouble that it is told of.
  notifications[].match: A [query](dashboard.md#finding-runs) that the run must match. A schedule is judged by the run that it would start.
  notifications[].webhook.url, .urlSecret: The address that gets a JSON POST.
  notifications[].slack.url, .urlSecret: The address of a Slack incoming webhook.
  notifications[].email.host, .from, .to, .toSecret: The mail server, the sender and the recipients.
  notifications[].email.port: The mail server's port.
  notifications[].email.tls: Requires TLS from the start or by STARTTLS, or turns it off. Without it, port 465 uses TLS from the start, and others use STARTTLS if it is offered and require it for a password. On loopback, that default requires nothing and takes any certificate.
  notifications[].email.username, .usernameSecret, .password, .passwordSecret: The login at the mail server.
history:
  retention.maxAge: Deletes ended runs of this age, also from the history, and ended Flyte actions.
  retention.maxRuns: Deletes all but this many of the newest ended runs, also from the history.
  retentionPolicy.completed, .failed, .errored: Keeps this many Workflow objects of each phase. A phase that is left out has no limit, whereas Argo keeps none of it.
  persistence.archiveTTL: Deletes runs that are only in the history, this long after they ended.
  persistence.archive: Set it to `false` to keep no history.
  persistence.clusterName: Tells apart the clusters that share a database.
database:
  postgresql.host, .port, .database, mysql.host, mysql.port, mysql.database: Where the database is. MySQL serves only to [read Argo's history](storage.md#argos-history).
  postgresql.userNameSecret, .passwordSecret, mysql.userNameSecret, mysql.passwordSecret: The login, from Secrets in `namespace` or else in the server's own. A changed password needs no restart.
  postgresql.sslMode: Works as in libpq. Unlike in Argo, it applies without `ssl`.
  postgresql.ssl: Without `sslMode`, `true` means `prefer`.
  postgresql.awsRDSToken.enabled, .region: Signs in with the server's AWS identity. It needs `ssl` or `sslMode`.
  postgresql.azureToken.enabled, .scope: Signs in with the server's Azure identity.
  postgresql.tableName, mysql.tableName: Under `persistence`, the table of Argo's offloaded nodes. The default is `argo_workflows`.
  mysql.options.tls: Works as in Go's driver. Other options get a warning.
  connectionTimeoutSeconds: How long connecting may take. The default is 5.
  connectionPool.maxOpenConns, .connMaxLifetime: Limits for each pool of PostgreSQL connections. The history, Argo's tables and the locks have one pool each.
locks:
  synchronization.controllerName: A required name, which replicas share and no other controller may have. `headway run` adds a suffix.
  synchronization.pollSeconds: How often to look for locks that other controllers have freed.
  synchronization.heartbeatSeconds: How often this controller says that it is alive.
  synchronization.inactiveControllerSeconds: How long a controller may be silent before it counts as dead. It must exceed every controller's `heartbeatSeconds`.
  synchronization.limitTableName, .stateTableName, .controllerTableName: Argo's tables, by default `sync_limit`, `sync_state` and `sync_controller`.
  synchronization.skipMigration: Does not create missing tables. Otherwise they are made in a form that Argo can use too.
  synchronization.enableAPI: Lets clients read and set the sizes of semaphores.
sso:
  sso.issuer: The address of the OpenID Connect provider. One with `http` gets a warning.
  sso.issuerAlias: The issuer that ID tokens name, if it differs.
  sso.clientId, .clientSecret: Keys of Secrets in the server's namespace. Changing the client secret ends every session.
  sso.redirectUrl: The address that is registered with the provider, which must end in `/oauth2/callback`. The default begins with `server.publicUrl`, or else the request's host.
  sso.scopes: The scopes to ask for beside `openid`.
  sso.sessionExpiry: How long a session lasts. The default is `10h`.
  sso.usernameClaim: The claim with the user's name. An unverified email address is not used.
  sso.customGroupClaimName: The claim with the groups.
  sso.userInfoPath: Takes the groups from the field `groups` at this path under `issuer` instead.
  sso.filterGroupsRegex: Keeps only the groups that match one of these patterns.
  sso.prefix: Goes before users and groups, so that the provider cannot name `system:masters`.
  sso.rootCA: Further certificate authorities, in PEM. `SSL_CERT_FILE` and `SSL_CERT_DIR` count too.
  sso.insecureSkipVerify: Does not check the provider's certificate.
  sso.rbac.enabled: Gives users [the rights of a service account](security.md#rights-by-service-account).
  sso.rbac.namespace: Where those accounts are. The default is `namespace`, or else the server's own.
refused:
  kubeConfig: It is refused, since pods always reach the API server with their own service account.
  disableAgentPodCreation: "`true` is refused, since the server sends `http` steps itself. Restrict them with `outbound`."

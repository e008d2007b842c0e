group: postgresql.cnpg.io
sources:
  - https://cloudnative-pg.io/documentation/current/
  - https://github.com/cloudnative-pg/cloudnative-pg/tree/main/config/crd/bases
  - https://github.com/cloudnative-pg/cloudnative-pg/tree/main/internal/webhook/v1
  - https://github.com/cloudnative-pg/cloudnative-pg/blob/main/internal/controller/cluster_create.go
kinds:
  ClusterImageCatalog: {scope: Cluster}
  ImageCatalog, ClusterImageCatalog, Backup, ScheduledBackup, Database, Publication, Subscription: {passive: true}
  Cluster:
    holdsData: true
    keptInGit: true
    makes:
      - {kind: Service, name: ["{metadata.name}-rw", "{metadata.name}-ro", "{metadata.name}-r", "{metadata.name}-any"]}
      - {kind: Service, name: "{spec.managed.services.additional[].serviceTemplate.metadata.name}"}
      - kind: Secret
        name: "{metadata.name}-app"
        if: "!object.spec.?bootstrap.orValue({}).exists(way, has(object.spec.bootstrap[way].secret))"
        keys: &keys >-
          ['username', 'user', 'password', 'dbname', 'host', 'port', 'pgpass', 'uri', 'jdbc-uri', 'fqdn-uri',
            'fqdn-jdbc-uri']
      - kind: Secret
        name: "{metadata.name}-superuser"
        if: object.spec.?enableSuperuserAccess.orValue(false) && !has(object.spec.superuserSecret)
        keys: *keys
      - {kind: Secret, name: ["{metadata.name}-ca", "{metadata.name}-server", "{metadata.name}-replication"]}
      - {kind: ServiceAccount, name: "{metadata.name}"}
      - {kind: ConfigMap, name: cnpg-default-monitoring}
    references:
      - {at: spec.bootstrap.*.secret, to: Secret, minor: true, otherwise: the owner's password cannot be set}
      - at: spec.superuserSecret
        to: Secret
        if: object.spec.?enableSuperuserAccess.orValue(false)
        minor: true
        otherwise: the superuser's password cannot be set
      - {at: "spec.managed.roles[].passwordSecret", to: Secret, minor: true, otherwise: the role gets no password}
      - {at: spec.certificates.serverTLSSecret|serverCASecret|clientCASecret|replicationTLSSecret, to: Secret}
      - at: [spec.backup.barmanObjectStore.s3Credentials|azureCredentials|googleCredentials.*]
        to: Secret
        keys: key
        if: has(self.key)
        otherwise: nothing is backed up
      - at: spec.plugins[].parameters.barmanObjectName
        to: ObjectStore.barmancloud.cnpg.io
        otherwise: nothing is backed up
      - at: spec.externalClusters[].plugin.parameters.barmanObjectName
        to: ObjectStore.barmancloud.cnpg.io
        minor: true
        otherwise: nothing can be restored from it
      - at: "spec.externalClusters[].password|sslCert|sslKey|sslRootCert"
        to: Secret
        keys: key
        minor: true
        otherwise: it cannot log in to the other server
      - at: "spec.monitoring.customQueriesConfigMap[]"
        to: ConfigMap
        keys: key
        minor: true
        otherwise: those metrics are missing
      - {at: "spec.env[].valueFrom.secretKeyRef", to: Secret, keys: key, blocking: true}
      - {at: spec.imageCatalogRef, to: ImageCatalog, or: [ClusterImageCatalog], blocking: true}
      - at: [spec.storage|walStorage.storageClass, spec.storage|walStorage.pvcTemplate.storageClassName]
        to: StorageClass.storage.k8s.io
        blocking: true
      - at: spec.backup.volumeSnapshot.className|walClassName
        to: VolumeSnapshotClass.snapshot.storage.k8s.io
        otherwise: no snapshot is taken
      - {at: spec.priorityClassName, to: PriorityClass.scheduling.k8s.io, blocking: true}
    formats: {spec.storage|walStorage.size: quantity}
    checks:
      - at: spec.storage|walStorage.size
        by: webhook
        rule: quantity(self).compareTo(quantity(oldSelf)) >= 0
        says: goes down from `{{ oldSelf }}` to `{{ self }}`, and CloudNativePG lets no volume shrink
      - at: spec
        by: webhook
        rule: has(self.walStorage) || !has(oldSelf.walStorage)
        says: loses `walStorage`, which a cluster cannot give up
      - at: spec.postgresUID|postgresGID
        by: webhook
        rule: self == oldSelf
        says: cannot change once the cluster exists
      - at: spec.imageName
        by: webhook
        # A failed upgrade can be taken back.
        varies: true
        rule: >-
          int(self.split('@')[0].find(':[0-9]+[^/]*$').find('[0-9]+')) >=
          int(oldSelf.split('@')[0].find(':[0-9]+[^/]*$').find('[0-9]+'))
        says: goes back to an older major version of PostgreSQL, which cannot read the data
      - at: spec.imageName
        by: webhook
        rule: "!self.matches(':latest(@|$)')"
        says: needs a tag that starts with the version of PostgreSQL
      - at: spec.imageCatalogRef
        by: definition
        rule: "!has(parent.imageName)"
        says: cannot be set together with `imageName`
      - {at: spec.bootstrap, by: webhook, rule: self.size() <= 1, says: has more than one way to make the database}
      - at: spec.bootstrap.recovery|pg_basebackup.source
        by: webhook
        rule: self == '' || object.spec.?externalClusters.orValue([]).exists(c, c.name == self)
        says: is `{{ self }}`, which `externalClusters` lacks
      - at: [spec.maxSyncReplicas, spec.postgresql.synchronous.number]
        by: webhook
        rule: self < object.spec.?instances.orValue(1) || has(parent.standbyNamesPre) || has(parent.standbyNamesPost)
        says: must be below `instances`, since one of those is the primary
      - at: spec.primaryUpdateStrategy
        by: webhook
        rule: self != 'supervised' || object.spec.instances > 1
        says: cannot be `supervised` with one instance
      - at: spec.resources.requests.memory
        by: webhook
        rule: >-
          cel.bind(buffers, object.spec.postgresql.parameters.shared_buffers,
            !buffers.matches('^[0-9]+[MG]B$') || parent.exists(k, k.startsWith('hugepages')) ||
            object.spec.resources.?limits.orValue({}).exists(k, k.startsWith('hugepages')) ||
            quantity(self).compareTo(quantity(buffers.replace('B', ''))) >= 0)
        says: is less than `shared_buffers`
      - at: spec.postgresql.parameters.shared_preload_libraries|synchronous_standby_names|data_directory|hba_file
        by: webhook
        rule: self == ''
        says: is a parameter that only the operator may set
      - at: spec.backup.retentionPolicy
        by: definition
        rule: self.matches('^[1-9][0-9]*[dwm]$')
        says: must be a number of days, weeks or months, such as `30d`
    fields:
      v1: |
        spec!:
          description imageName imagePullPolicy priorityClassName schedulerName: string
          serviceAccountName: string
          enablePDB enableSuperuserAccess: boolean
          env: [EnvVar]
          envFrom: [EnvFromSource]
          ephemeralVolumeSource ephemeralVolumesSizeLimit externalClusters primaryLease probes: any
          projectedVolumeTemplate replicationSlots tablespaces: any
          failoverDelay instances livenessProbeTimeout maxSyncReplicas minSyncReplicas: integer
          postgresGID postgresUID smartShutdownTimeout startDelay stopDelay switchoverDelay: integer
          imagePullSecrets: [{name!: string}]
          podSecurityContext: PodSecurityContext
          primaryUpdateMethod: switchover|restart
          primaryUpdateStrategy: unsupervised|supervised
          resources: ResourceRequirements
          securityContext: SecurityContext
          superuserSecret: {name!: string}
          affinity:
            additionalPodAffinity additionalPodAntiAffinity nodeAffinity: any
            enablePodAntiAffinity: boolean
            nodeSelector: labels
            podAntiAffinityType topologyKey: string
            tolerations: [Toleration]
          backup:
            retentionPolicy: string
            target: primary|prefer-standby
            volumeSnapshot: any
            barmanObjectStore:
              azureCredentials data endpointCA googleCredentials s3Credentials wal: any
              destinationPath! endpointURL serverName: string
              historyTags tags: labels
          bootstrap:
            initdb:
              builtinLocale database encoding icuLocale icuRules locale localeCType localeCollate: string
              localeProvider owner: string
              dataChecksums: boolean
              import postInitApplicationSQLRefs postInitSQLRefs postInitTemplateSQLRefs secret: any
              options postInitApplicationSQL postInitSQL postInitTemplateSQL: [string]
              walSegmentSize: integer
            pg_basebackup: {database owner source!: string, secret: any}
            recovery: {backup recoveryTarget secret volumeSnapshots: any, database owner source: string}
          certificates:
            clientCASecret replicationTLSSecret serverCASecret serverTLSSecret: string
            serverAltDNSNames: [string]
          imageCatalogRef: {apiGroup kind! name!: string, major!: integer}
          inheritedMetadata: {annotations labels: labels}
          logLevel: error|warning|info|debug|trace
          managed:
            roles:
              - bypassrls createdb createrole disablePassword inherit login replication superuser: boolean
                comment name! validUntil: string
                connectionLimit: integer
                ensure: present|absent
                inRoles: [string]
                passwordSecret: any
            services: {additional: any, disabledDefaultServices: [rw|r|ro]}
          monitoring:
            customQueriesConfigMap customQueriesSecret: [{key! name!: string}]
            disableDefaultQueries enablePodMonitor: boolean
            metricsQueriesTTL: string
            podMonitorMetricRelabelings podMonitorRelabelings: any
            tls: {enabled: boolean}
          nodeMaintenanceWindow: {inProgress reusePVC: boolean}
          plugins: [{enabled isWALArchiver: boolean, name!: string, parameters: labels}]
          podSelectorRefs: [{name!: string, selector!: LabelSelector}]
          postgresql:
            enableAlterSystem: boolean
            extensions ldap: any
            parameters: labels
            pg_hba pg_ident shared_preload_libraries: [string]
            promotionTimeout: integer
            syncReplicaElectionConstraint: {enabled!: boolean, nodeLabelsAntiAffinity: [string]}
            synchronous:
              dataDurability: required|preferred
              failoverQuorum: boolean
              maxStandbyNamesFromCluster number!: integer
              method!: any|first
              nodeFailureDomainKeys podFailureDomainKeys standbyNamesPost standbyNamesPre: [string]
          replica: {enabled: boolean, minApplyDelay primary promotionToken self source!: string}
          seccompProfile: {localhostProfile type!: string}
          serviceAccountTemplate: {metadata!: {annotations labels: labels, name: string}}
          storage walStorage: {pvcTemplate: any, resizeInUseVolumes: boolean, size storageClass: string}
          topologySpreadConstraints: [TopologySpreadConstraint]
  Backup, Database, Publication, Subscription:
    references:
      - {at: spec.cluster, to: Cluster, minor: true, otherwise: nothing comes of it}
  ScheduledBackup:
    references:
      - at: spec.cluster
        to: Cluster
        otherwise: nothing is backed up
        checks:
          - rule: >-
              cel.bind(method, object.spec.?method.orValue('barmanObjectStore'),
                method == 'plugin' ? has(target.spec.plugins) : method in target.spec.?backup.orValue({}))
            says: >-
              names a Cluster that is not set up for the method `{{ object.spec.?method.orValue('barmanObjectStore')
              }}`, so every backup fails
    formats: {spec.schedule: cron-with-seconds}
    checks:
      - at: spec.schedule
        by: controller
        rule: self.contains('@') || self.contains('TZ=') || self.findAll('\\S+').size() != 5
        says: has five fields, but the first is read as seconds, so a daily schedule runs every hour
    fields:
      v1: |
        spec!:
          backupOwnerReference: none|self|cluster
          cluster!: {name!: string}
          immediate online suspend: boolean
          schedule!: string
          target: primary|prefer-standby
          method: barmanObjectStore|volumeSnapshot|plugin
          onlineConfiguration: {immediateCheckpoint waitForArchive: boolean}
          pluginConfiguration: {name!: string, parameters: labels}
  Pooler:
    references:
      - {at: spec.cluster, to: Cluster, otherwise: it has no database to connect to}
    makes:
      - {kind: Service, name: "{metadata.name}"}
      - {kind: Deployment.apps, name: "{metadata.name}"}
      - {kind: Secret, name: "{spec.cluster.name}-pooler"}
    checks:
      - at: spec.cluster.name
        by: webhook
        rule: self != object.metadata.name
        says: is also the Pooler's own name, and the two must differ
    fields:
      v1: |
        spec!:
          cluster!: {name!: string}
          deploymentStrategy: DeploymentStrategy
          instances: integer
          monitoring template: any
          serviceAccountName: string
          serviceTemplate: {metadata spec: any}
          type: rw|ro|r
          pgbouncer!:
            authQuery image: string
            authQuerySecret clientCASecret clientTLSSecret imageCatalogRef serverCASecret: any
            serverTLSSecret: any
            parameters: labels
            paused: boolean
            pg_hba: [string]
            poolMode: session|transaction
  Database:
    holdsData: object.spec.?databaseReclaimPolicy.orValue('') == 'delete'
    checks:
      - at: spec.name|encoding|template|locale|localeCollate|localeCType
        by: definition
        rule: self == oldSelf
        says: cannot change once the database exists
    fields:
      v1: |
        spec!:
          allowConnections isTemplate: boolean
          builtinLocale collationVersion encoding icuLocale icuRules locale localeCType: string
          localeCollate localeProvider name! owner! tablespace template: string
          cluster! extensions fdws schemas servers: any
          connectionLimit: integer
          databaseReclaimPolicy: delete|retain
          ensure: present|absent
---
- finds:
    - lets no volume shrink
    - loses `walStorage`
    - cannot change once the cluster exists
    - an older major version
    - cannot change once the database exists
  change: |2
     apiVersion: postgresql.cnpg.io/v1
     kind: Cluster
     metadata: {name: orders}
     spec:
    -  walStorage: {size: 5Gi}
       instances: 3
    -  storage: {size: 20Gi}
    -  postgresUID: 26
    -  imageName: registry.example.com:5000/postgresql:17.2
    +  storage: {size: 10Gi}
    +  postgresUID: 999
    +  imageName: registry.example.com:5000/postgresql:16.6
     ---
     apiVersion: postgresql.cnpg.io/v1
     kind: Database
     metadata: {name: orders}
    -spec: {cluster: {name: orders}, name: orders, owner: app}
    +spec: {cluster: {name: orders}, name: sales, owner: app}
- finds: [which `externalClusters` lacks, is less than `shared_buffers`, not set up for the method, has five fields]
  change: |2
    +apiVersion: postgresql.cnpg.io/v1
    +kind: Cluster
    +metadata: {name: orders}
    +spec:
    +  instances: 1
    +  storage: {size: 20Gi}
    +  maxSyncReplicas: 1
    +  primaryUpdateStrategy: supervised
    +  imageName: postgresql:latest
    +  imageCatalogRef: {apiGroup: postgresql.cnpg.io, kind: ImageCatalog, name: postgresql, major: 17}
    +  bootstrap:
    +    initdb: {}
    +    recovery: {source: origin}
    +  resources: {requests: {memory: 512Mi}}
    +  postgresql: {parameters: {shared_buffers: 1GB, shared_preload_libraries: vector}}
    +  backup: {retentionPolicy: 30days}
    +---
    +apiVersion: postgresql.cnpg.io/v1
    +kind: ScheduledBackup
    +metadata: {name: orders}
    +spec:
    +  cluster: {name: orders}
    +  schedule: 0 3 * * *
    +---
    +apiVersion: postgresql.cnpg.io/v1
    +kind: Pooler
    +metadata: {name: orders}
    +spec: {cluster: {name: orders}, pgbouncer: {}}
- finds: is not set to make it
  change: |2
     apiVersion: postgresql.cnpg.io/v1
     kind: Cluster
     metadata: {name: orders}
     spec: {instances: 1, storage: {size: 1Gi}}
    +---
    +apiVersion: v1
    +kind: Pod
    +metadata: {name: shop}
    +spec: {containers: [{name: shop, image: "shop:1.4", envFrom: [{secretRef: {name: orders-superuser}}]}]}

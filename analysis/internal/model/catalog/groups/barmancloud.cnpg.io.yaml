group: barmancloud.cnpg.io
sources:
  - https://github.com/cloudnative-pg/plugin-barman-cloud/tree/main/config/crd/bases
kinds:
  ObjectStore:
    passive: true
    keptInGit: true
    references:
      - at: [spec.configuration.s3Credentials|azureCredentials|googleCredentials.*, spec.configuration.endpointCA]
        to: Secret
        keys: key
        if: has(self.key)
        otherwise: nothing is backed up
    checks:
      - at: spec.configuration.serverName
        by: definition
        varies: true
        rule: "false"
        says: belongs in the parameters of the Cluster's plugin
      - at: spec.retentionPolicy
        by: definition
        rule: self.matches('^[1-9][0-9]*[dwm]$')
        says: must be a number of days, weeks or months, such as `30d`
    fields:
      v1: |
        spec!:
          retentionPolicy: string
          configuration!:
            destinationPath! endpointURL serverName: string
            endpointCA: {key! name!: string}
            historyTags tags: labels
            azureCredentials:
              connectionString storageAccount storageKey storageSasToken: {key! name!: string}
              inheritFromAzureAD useDefaultAzureCredentials: boolean
            data:
              additionalCommandArgs restoreAdditionalCommandArgs: [string]
              compression: bzip2|gzip|lz4|snappy
              encryption: string
              immediateCheckpoint: boolean
              jobs: integer
            googleCredentials: {applicationCredentials: {key! name!: string}, gkeEnvironment: boolean}
            s3Credentials:
              accessKeyId region secretAccessKey sessionToken: {key! name!: string}
              inheritFromIAMRole: boolean
            wal:
              archiveAdditionalCommandArgs restoreAdditionalCommandArgs: [string]
              encryption: string
              maxParallel: integer
              compression: bzip2|gzip|lz4|snappy|xz|zstd
          instanceSidecarConfiguration:
            additionalContainerArgs: [string]
            env: [EnvVar]
            resources: ResourceRequirements
            retentionPolicyIntervalSeconds: integer
            logLevel: error|warning|info|debug|trace
---
- finds: [belongs in the parameters, must be a number of days]
  change: |2
     apiVersion: barmancloud.cnpg.io/v1
     kind: ObjectStore
     metadata: {name: backups}
     spec:
    +  retentionPolicy: 1y
       configuration:
         destinationPath: s3://backups
         s3Credentials: {inheritFromIAMRole: true}
    +    serverName: orders

group: clickhouse.altinity.com
sources:
  - TODO
kinds:
  ClickHouseInstallation: {holdsData: true}

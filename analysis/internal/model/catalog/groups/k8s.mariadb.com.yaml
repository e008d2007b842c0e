group: k8s.mariadb.com
sources:
  - TODO
kinds:
  MariaDB, Database: {holdsData: true}

group: rbac.authorization.k8s.io
sources:
  - https://github.com/kubernetes/api/tree/master/rbac
kinds:
  ClusterRole, ClusterRoleBinding: {scope: Cluster}
  Role, ClusterRole:
    builtIn: [system*, cluster-admin, admin, edit, view, extension-apiserver-authentication-reader]
  Role: {keptInGit: true}
  RoleBinding, ClusterRoleBinding:
    references:
      - {at: roleRef, to: Role, or: [ClusterRole], otherwise: it grants nothing}
      - at: subjects[]
        if: self.kind == 'ServiceAccount'
        to: ServiceAccount
        namespace: namespace
        minor: true
        otherwise: nobody gets its rights

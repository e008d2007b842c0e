group: cert-manager.io
sources:
  - https://cert-manager.io/docs/
  - https://github.com/cert-manager/cert-manager/tree/master/internal/apis/certmanager/validation
  - https://github.com/cert-manager/cert-manager/blob/master/pkg/controller/certificate-shim/sync.go
  - https://github.com/cert-manager/cert-manager/tree/master/pkg/controller/acmeorders/selectors
kinds:
  "*": {passive: true}
  CertificateRequest: {}
  Certificate:
    makes:
      - kind: Secret
        name: "{spec.secretName}"
        keys: "['tls.crt', 'tls.key', 'ca.crt']"
        moreKeysIf: has(object.spec.keystores) || has(object.spec.additionalOutputFormats)
    references:
      - {at: spec.keystores.jks|pkcs12.passwordSecretRef, to: Secret, keys: key, if: parent.create}
      - at: spec.issuerRef
        to: Issuer
        or: [ClusterIssuer]
        blocking: true
        checks:
          - &wildcard
            at: spec.dnsNames[]
            rule: "!self.startsWith('*') || !has(target.spec.acme) || target.spec.acme.solvers.exists(s, has(s.dns01))"
            says: >-
              is the wildcard `{{ self }}`, which only a DNS challenge can prove. {{ target.kind }}
              `{{ target.metadata.name }}` has no `dns01` solver, so the certificate is never issued or renewed
          - &covered
            at: spec.dnsNames[]
            rule: >-
              cel.bind(able, target.spec.acme.solvers.filter(s, has(s.dns01) || !self.startsWith('*')),
                able.size() == 0 || able.exists(s,
                  cel.bind(names, s.?selector.?dnsNames.orValue([]), cel.bind(zones, s.?selector.?dnsZones.orValue([]),
                    names.size() + zones.size() == 0 || self in names || zones.exists(z,
                      ['', '.'].exists(end, ('.' + self + end).lowerAscii().endsWith('.' + z.lowerAscii())))))))
            says: >-
              is `{{ self }}`, and the `selector` of each solver of {{ target.kind }} `{{ target.metadata.name }}` that
              could prove it leaves it out, so the certificate is never issued or renewed
    checks:
      - at: spec
        by: webhook
        rule: >-
          ['commonName', 'literalSubject', 'dnsNames', 'uris', 'emailAddresses', 'ipAddresses', 'otherNames'].exists(k,
            k in self && self[k].size() > 0)
        says: has no name to certify, such as `dnsNames` or `commonName`
      - {at: spec.commonName, by: webhook, rule: self.size() <= 64, says: is longer than 64 bytes}
      - {at: spec.duration, by: webhook, rule: duration(self) >= duration('1h'), says: must be an hour or more}
      - at: spec.renewBefore
        by: webhook
        rule: duration(self) >= duration('5m') && duration(self) < duration(parent.?duration.orValue('2160h'))
        says: must be 5m or more, and less than the `duration` of {{ parent.?duration.orValue('2160h') }}
      - at: spec.renewBeforePercentage
        by: webhook
        rule: "!has(parent.renewBefore)"
        says: cannot be set together with `renewBefore`
      - at: spec.privateKey.size
        by: webhook
        rule: >-
          self <= 0 || {'RSA': self >= 2048 && self <= 8192, 'ECDSA': self in [256, 384, 521]}[
            parent.?algorithm.orValue('RSA')]
        says: is {{ self }}. An RSA key has 2048 to 8192 bits, and an ECDSA key 256, 384 or 521
      - at: spec.issuerRef.kind
        by: webhook
        rule: self in ['', 'Issuer', 'ClusterIssuer'] || !(parent.?group.orValue('') in ['', 'cert-manager.io'])
        says: is `{{ self }}`, and must be `Issuer` or `ClusterIssuer` unless `group` names an external issuer's
      - at: spec.ipAddresses[]
        by: webhook
        rule: isIP(self) || self.startsWith('::')
        says: is `{{ self }}`, which is no IP address
      - at: spec.secretName
        with: [Certificate]
        rule: "!others.exists(o, o.spec.secretName == self && o.metadata.namespace == object.metadata.namespace)"
        says: is `{{ self }}`, which another Certificate writes too. The Secret can hold only one of them
    formats: {spec.duration|renewBefore: duration}
    fields:
      v1: |
        spec:
          additionalOutputFormats: [{type!: DER|CombinedPEM}]
          commonName duration literalSubject renewBefore secretName! signatureAlgorithm: string
          dnsNames emailAddresses ipAddresses uris usages: [string]
          encodeUsagesInRequest isCA: boolean
          issuerRef!: {group kind name!: string}
          keystores: {jks pkcs12: any}
          nameConstraints otherNames renewal: any
          privateKey:
            algorithm: RSA|ECDSA|Ed25519
            encoding: PKCS1|PKCS8
            rotationPolicy: Never|Always
            size: integer
          renewBeforePercentage revisionHistoryLimit: integer
          secretTemplate: {annotations labels: labels}
          subject:
            countries localities organizationalUnits organizations postalCodes provinces: [string]
            streetAddresses: [string]
            serialNumber: string
  Issuer:
    references:
      - &ca {at: spec.ca.secretName, to: Secret, otherwise: &idle it issues and renews no certificate}
      - &credentials
        # A webhook solver's settings are its own, and ACME's `privateKeySecretRef` is made if it is missing.
        at:
          - spec.acme.solvers[].dns01.cloudflare.apiTokenSecretRef|apiKeySecretRef
          - spec.acme.solvers[].dns01.route53.accessKeyIDSecretRef|secretAccessKeySecretRef
          - spec.acme.solvers[].dns01.akamai.accessTokenSecretRef|clientSecretSecretRef|clientTokenSecretRef
          - spec.acme.solvers[].dns01.acmeDNS.accountSecretRef
          - spec.acme.solvers[].dns01.azureDNS.clientSecretSecretRef
          - spec.acme.solvers[].dns01.cloudDNS.serviceAccountSecretRef
          - spec.acme.solvers[].dns01.digitalocean.tokenSecretRef
          - spec.acme.solvers[].dns01.rfc2136.tsigSecretSecretRef
          - spec.acme.externalAccountBinding.keySecretRef
          - spec.vault.auth.appRole|kubernetes.secretRef
          - spec.vault.auth.tokenSecretRef
          - spec.vault.caBundleSecretRef|clientCertSecretRef|clientKeySecretRef
          - spec.venafi.cloud.apiTokenSecretRef
          - spec.venafi.tpp.credentialsRef|caBundleSecretRef
        to: Secret
        keys: key
        otherwise: *idle
      - &account {at: spec.**.serviceAccountRef, to: ServiceAccount, otherwise: *idle}
  ClusterIssuer:
    scope: Cluster
    # A flag of the controller says in which namespace these are.
    references:
      - {<<: *ca, namespace: "*"}
      - {<<: *credentials, namespace: "*"}
      - {<<: *account, namespace: "*"}
  Issuer, ClusterIssuer:
    keptInGit: true
    checks:
      - at: spec
        by: webhook
        rule: "['acme', 'ca', 'selfSigned', 'vault', 'venafi'].exists_one(k, k in self)"
        says: must have exactly one of `acme`, `ca`, `selfSigned`, `vault` and `venafi`
      - at: spec.acme.solvers[]
        by: webhook
        rule: has(self.http01) != has(self.dns01)
        says: must have either `http01` or `dns01`
      - at: spec.acme.solvers[].http01.ingress
        by: webhook
        rule: "['class', 'name', 'ingressClassName'].filter(k, k in self && self[k] != '').size() < 2"
        varies: true
        says: can have only one of `ingressClassName`, `class` and `name`
      - at: spec.acme.solvers[].dns01.cloudflare
        by: webhook
        rule: >-
          has(self.apiKeySecretRef) ? has(self.email) && !has(self.apiTokenSecretRef) : has(self.apiTokenSecretRef)
        says: needs either `apiTokenSecretRef`, or `apiKeySecretRef` with `email`
    fields:
      v1: |
        spec!:
          acme:
            caBundle email preferredChain profile server!: string
            disableAccountKeyGeneration enableDurationFeature skipTLSVerify: boolean
            externalAccountBinding:
              keyAlgorithm: HS256|HS384|HS512
              keyID!: string
              keySecretRef!: {key name!: string}
            privateKeySecretRef!: {key name!: string}
            renewalInformationSource: ARI|None
            solvers:
              - dns01:
                  acmeDNS: {accountSecretRef!: any, host!: string}
                  akamai azureDNS: any
                  cloudDNS: {hostedZoneName project!: string, serviceAccountSecretRef: any}
                  cloudflare: {apiKeySecretRef apiTokenSecretRef: any, email: string}
                  cnameStrategy: None|Follow
                  digitalocean: {tokenSecretRef!: any}
                  nameservers: [string]
                  rfc2136: {nameserver! tsigAlgorithm tsigKeyName: string, protocol: TCP|UDP, tsigSecretSecretRef: any}
                  route53:
                    accessKeyID hostedZoneID region role: string
                    accessKeyIDSecretRef auth secretAccessKeySecretRef: any
                  webhook: {config: any, groupName! solverName!: string}
                http01:
                  gatewayHTTPRoute: any
                  ingress: {class ingressClassName name serviceType: string, ingressTemplate podTemplate: any}
                selector: {dnsNames dnsZones: [string], matchLabels: labels}
                waitInsteadOfSelfCheck: string
          ca: {crlDistributionPoints issuingCertificateURLs ocspServers: [string], secretName!: string}
          selfSigned: {crlDistributionPoints: [string]}
          vault venafi: any
extends:
  Ingress.networking.k8s.io, Gateway.gateway.networking.k8s.io:
    references:
      - at: metadata.annotations.cert-manager\.io/cluster-issuer
        to: ClusterIssuer
        or: [Issuer]
        otherwise: &unissued its certificate is not issued or renewed
        checks: &names
          - {<<: *wildcard, at: &hosts ["spec.tls[].hosts[]"]}
          - {<<: *covered, at: *hosts}
      - at: metadata.annotations.cert-manager\.io/issuer
        if: >-
          parent[?'cert-manager.io/issuer-kind'].orValue('Issuer') == 'Issuer' &&
          parent[?'cert-manager.io/issuer-group'].orValue('cert-manager.io') == 'cert-manager.io'
        to: Issuer
        or: [ClusterIssuer]
        otherwise: *unissued
        checks: *names
    makes:
      - kind: Secret
        name: ["{spec.tls[].secretName}", "{spec.listeners[].tls.certificateRefs[].name}"]
        if: >-
          object.metadata.?annotations.orValue({}).exists(k,
            k.startsWith('cert-manager.io/') || k.endsWith('/tls-acme'))
        outlives: true
    checks:
      - at: metadata.annotations.cert-manager\.io/cluster-issuer
        by: controller
        rule: "!['issuer', 'issuer-kind', 'issuer-group'].exists(k, 'cert-manager.io/' + k in parent)"
        says: cannot go with the annotations `issuer`, `issuer-kind` or `issuer-group`, so no Certificate is made
      - at: spec.tls[].secretName
        by: controller
        rule: >-
          parent.?hosts.orValue([]).size() > 0 || object.spec.tls.exists(t, has(t.hosts) && t.secretName == self) ||
          !['issuer', 'cluster-issuer'].exists(k, 'cert-manager.io/' + k in object.metadata.annotations)
        says: has no `hosts` beside it, so cert-manager makes no Certificate for it
---
- finds: [which only a DNS challenge can prove, leaves it out, writes too, has no `hosts` beside it]
  change: |2
     apiVersion: cert-manager.io/v1
     kind: ClusterIssuer
     metadata: {name: public}
     spec:
       acme:
         server: https://acme.example.test/directory
         privateKeySecretRef: {name: account}
         solvers: [{http01: {ingress: {}}, selector: {dnsZones: [example.test]}}]
     ---
     apiVersion: cert-manager.io/v1
     kind: Certificate
     metadata: {name: shop, namespace: shop}
     spec:
       secretName: shop-tls
       issuerRef: {name: public, kind: ClusterIssuer}
       dnsNames:
         - shop.example.test
    +    - "*.shop.example.test"
    +    - shop.test
    +---
    +apiVersion: cert-manager.io/v1
    +kind: Certificate
    +metadata: {name: copy, namespace: shop}
    +spec: {secretName: shop-tls, issuerRef: {name: public, kind: ClusterIssuer}, dnsNames: [example.test]}
    +---
    +apiVersion: networking.k8s.io/v1
    +kind: Ingress
    +metadata:
    +  name: shop
    +  annotations: {cert-manager.io/cluster-issuer: public, cert-manager.io/issuer-kind: ClusterIssuer}
    +spec:
    +  defaultBackend: {service: {name: shop, port: {number: 80}}}
    +  tls: [{secretName: web-tls}]
- finds: [must be an hour or more, must have exactly one of]
  change: |2
     apiVersion: cert-manager.io/v1
     kind: Certificate
     metadata: {name: shop}
     spec:
       secretName: shop-tls
       issuerRef: {name: public}
    -  commonName: shop
    +  commonName: a-name-that-is-much-too-long-for-a-subject.shop.eu-west-1.example.test
    +  duration: 30m
    +  renewBefore: 1h
    +  renewBeforePercentage: 30
    +  privateKey: {algorithm: ECDSA, size: 2048}
    +  ipAddresses: [10.0.0.0/8]
    +---
    +apiVersion: cert-manager.io/v1
    +kind: Certificate
    +metadata: {name: search}
    +spec:
    +  secretName: search-tls
    +  issuerRef: {name: public, kind: AWSPCAIssuer}
     ---
     apiVersion: cert-manager.io/v1
     kind: Issuer
     metadata: {name: public}
     spec:
       acme:
         server: https://acme.example.test/directory
         privateKeySecretRef: {name: account}
         solvers:
           - http01: {ingress: {class: nginx}}
    +      - selector: {}
    +      - http01: {ingress: {class: nginx, ingressClassName: nginx}}
    +      - dns01: {cloudflare: {apiKeySecretRef: {name: cloudflare, key: key}}}
    +---
    +apiVersion: cert-manager.io/v1
    +kind: Issuer
    +metadata: {name: private}
    +spec: {selfSigned: {}, ca: {secretName: root}}

group: traefik.io
sources:
  - https://github.com/traefik/traefik/tree/master/docs/content/reference/dynamic-configuration
  - https://github.com/traefik/traefik/tree/master/pkg/provider/kubernetes/crd
  - https://github.com/traefik/traefik/blob/master/pkg/server/middleware/middlewares.go
kinds:
  "*": {passive: true}
  MiddlewareTCP, ServersTransportTCP: {}
  # A name with `@` is of another provider.
  IngressRoute, TraefikService, Middleware:
    references:
      - at: &services
          - spec.routes[].services[]
          - spec.weighted.services[]
          - spec.mirroring
          - spec.errors.service
        if: self.?kind.orValue('Service') == 'Service'
        to: Service
        namespace: namespace
        port: port
        except: ["*@*"]
      - at: *services
        if: self.kind == 'TraefikService'
        to: TraefikService
        namespace: namespace
        except: ["*@*"]
        otherwise: its traffic goes nowhere
      - at: ["spec.routes[].middlewares[]", "spec.chain.middlewares[]"]
        to: Middleware
        namespace: namespace
        except: ["*@*"]
        otherwise: &dropped Traefik drops the route
  IngressRouteTCP, IngressRouteUDP:
    references:
      - {at: "spec.routes[].services[]", to: Service, namespace: namespace, port: port, except: ["*@*"]}
  IngressRouteTCP:
    references:
      - at: spec.routes[].middlewares[]
        to: MiddlewareTCP
        namespace: namespace
        except: ["*@*"]
        otherwise: *dropped
  IngressRoute, IngressRouteTCP:
    references:
      - {at: spec.tls.secretName, to: Secret, otherwise: Traefik serves its default certificate}
      - {at: spec.tls.options, to: TLSOption, namespace: namespace, except: ["*@*", default], otherwise: *dropped}
    checks:
      - at: spec.routes[].match
        by: controller
        rule: >-
          self.contains('"') || cel.bind(bare, self.split('\x60').transformList(i, part, i % 2 == 0, part).join(' '),
            self.split('\x60').size() % 2 == 1 && bare.split('(').size() == bare.split(')').size() &&
            bare.matches(r'^[A-Za-z\s(),!&|]*$'))
        says: does not parse, so Traefik drops the route. Values stand in backticks, and brackets come in pairs
  IngressRoute:
    references:
      - at: spec.routes[].services[].serversTransport
        if: "!('namespace' in parent)"
        to: ServersTransport
        except: ["*@*"]
        otherwise: its requests fail
    fields:
      v1alpha1: |
        spec!:
          entryPoints: [string]
          ingressClassName: string
          parentRefs: [{name! namespace: string}]
          routes!:
            - kind: Rule|
              match! syntax: string
              middlewares: [{name! namespace: string}]
              observability: any
              priority: integer
              services:
                - healthCheck passiveHealthCheck responseForwarding sticky: any
                  kind: Service|TraefikService
                  middlewares: [any]
                  name! namespace scheme serversTransport: string
                  nativeLB nodePortLB passHostHeader: boolean
                  port: int-or-string
                  strategy: wrr|p2c|hrw|leasttime|RoundRobin
                  weight: integer
          tls:
            certResolver secretName: string
            domains: [{main: string, sans: [string]}]
            options store: {name! namespace: string}
  Middleware:
    keptInGit: true
    references:
      - {at: spec.basicAuth|digestAuth.secret, to: Secret, otherwise: Traefik drops the routes that use it}
      - {at: spec.forwardAuth.tls.caSecret|certSecret, to: Secret, otherwise: Traefik drops the routes that use it}
    checks:
      - at: spec
        by: controller
        rule: self.size() < 2
        says: has {{ self.size() }} kinds of middleware and can have one, so Traefik drops the routes that use it
    formats:
      spec.redirectRegex|replacePathRegex.regex: regex
      spec.stripPrefixRegex.regex[]: regex
    fields:
      v1alpha1: |
        spec!:
          addPrefix: {prefix: string}
          basicAuth digestAuth: {headerField realm secret: string, removeHeader: boolean}
          buffering:
            maxRequestBodyBytes maxResponseBodyBytes memRequestBodyBytes memResponseBodyBytes: integer
            retryExpression: string
          chain: {middlewares: [any]}
          circuitBreaker:
            checkPeriod fallbackDuration recoveryDuration: int-or-string
            expression: string
            responseCode: integer
          compress:
            defaultEncoding: string
            encodings excludedContentTypes includedContentTypes: [string]
            minResponseBodyBytes: integer
          contentType: {autoDetect: boolean}
          encodedCharacters:
            allowEncodedBackSlash allowEncodedHash allowEncodedNullCharacter allowEncodedPercent: boolean
            allowEncodedQuestionMark allowEncodedSemicolon allowEncodedSlash: boolean
          errors: {errorRequestHeaders status: [string], query: string, service: any, statusRewrites: {"*": integer}}
          forwardAuth:
            addAuthCookiesToResponse authRequestHeaders authResponseHeaders: [string]
            address authResponseHeadersRegex authSigninURL headerField: string
            forwardBody preserveLocationHeader preserveRequestMethod trustForwardHeader: boolean
            maxBodySize maxResponseBodySize: integer
            tls: any
          grpcWeb: {allowOrigins: [string]}
          headers plugin: any
          inFlightReq: {amount: integer, sourceCriterion: any}
          ipAllowList: {ipStrategy: any, rejectStatusCode: integer, sourceRange: [string]}
          ipWhiteList: {ipStrategy: any, sourceRange: [string]}
          passTLSClientCert: {info: any, pem: boolean}
          rateLimit: {average burst: integer, period: int-or-string, redis sourceCriterion: any}
          redirectRegex: {permanent: boolean, regex replacement: string}
          redirectScheme: {permanent: boolean, port scheme: string}
          replacePath: {path: string}
          replacePathRegex: {regex replacement: string}
          retry:
            attempts maxRequestBodyBytes: integer
            disableRetryOnNetworkError retryNonIdempotentMethod: boolean
            initialInterval timeout: int-or-string
            status: [string]
          stripPrefix: {forceSlash: boolean, prefixes: [string]}
          stripPrefixRegex: {regex: [string]}
  TLSStore:
    references:
      - at: [spec.defaultCertificate.secretName, "spec.certificates[].secretName"]
        to: Secret
        otherwise: Traefik serves a self-signed certificate
  TLSOption:
    references:
      - {at: "spec.clientAuth.secretNames[]", to: Secret, otherwise: clients of that authority are refused}
  ServersTransport:
    references:
      - {at: ["spec.rootCAsSecrets|certificatesSecrets[]", "spec.rootCAs[].secret"], to: Secret, otherwise: TLS fails}
extends:
  Ingress.networking.k8s.io:
    checks:
      # A Middleware goes by NAMESPACE-NAME@kubernetescrd here, which cannot be taken apart.
      - at: &annotation metadata.annotations.traefik\.ingress\.kubernetes\.io/router\.middlewares
        with: [Middleware, Middleware.traefik.containo.us]
        rule: >-
          self.split(',').map(m, m.trim()).filter(m, m.endsWith('@kubernetescrd')).all(m,
            cel.bind(id, m.split('@')[0].findAll('[a-zA-Z0-9]+').join('-'),
              others.exists(o, id == (o.metadata.namespace + '-' + o.metadata.name).findAll('[a-z0-9]+').join('-')) ||
              !(others.exists(o, id == o.metadata.name || id.startsWith(o.metadata.namespace + '-')) ||
                allSeen && id.startsWith(object.metadata.namespace + '-'))))
        says: >-
          is `{{ self }}`, and git lacks a Middleware that it names. Each is written `NAMESPACE-NAME@kubernetescrd`,
          and Traefik drops a route whose middleware is missing
      - at: *annotation
        by: controller
        rule: self.split(',').all(m, m.trim() == '' || m.contains('@'))
        says: names a middleware with no provider, such as `@kubernetescrd`, so Traefik drops the route
---
- finds: [Middleware `login` is gone, git lacks a Middleware, with no provider, does not parse, kinds of middleware]
  change: |2
     apiVersion: traefik.io/v1alpha1
     kind: Middleware
    -metadata: {name: login, namespace: shop}
    +metadata: {name: auth, namespace: shop}
     spec:
       forwardAuth: {address: "https://login.example.test"}
    +  compress: {}
     ---
     apiVersion: traefik.io/v1alpha1
     kind: IngressRoute
     metadata: {name: shop, namespace: shop}
     spec:
       routes:
         - match: Host(`shop.example.test`) && !PathRegexp(`^/[(]`)
           middlewares: [{name: login}]
           services: [{name: api@internal, kind: TraefikService}]
    +    - match: Host('example.test')
     ---
     apiVersion: networking.k8s.io/v1
     kind: Ingress
     metadata:
       name: shop
       namespace: shop
       annotations: {traefik.ingress.kubernetes.io/router.middlewares: shop-login@kubernetescrd}
     spec: {defaultBackend: {service: {name: shop, port: {number: 80}}}}
    +---
    +apiVersion: networking.k8s.io/v1
    +kind: Ingress
    +metadata:
    +  name: search
    +  annotations: {traefik.ingress.kubernetes.io/router.middlewares: shop-auth}
    +spec: {defaultBackend: {service: {name: search, port: {number: 80}}}}

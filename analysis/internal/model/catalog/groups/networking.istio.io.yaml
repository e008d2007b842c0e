group: networking.istio.io
sources:
  - TODO
kinds:
  "*": {passive: true}
  Gateway: {}
  VirtualService:
    references:
      - {at: "spec.gateways[]", form: qualified, except: [mesh], to: Gateway}
      - {at: "spec.http|tcp[].route[].destination.host", form: host, to: Service}

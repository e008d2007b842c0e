resources:
  - https://files.example.test/v1.0.0/site.yaml
namespace: base

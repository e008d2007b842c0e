registries: [registry.example.test/, quay.io/]

package main

import data.lib

deny contains msg if {
	some c in lib.containers
	not strings.any_prefix_match(c.image, data.registries)
	msg := sprintf("%s is from elsewhere", [c.image])
}

deny_privileged contains "privileged" if lib.containers[_].securityContext.privileged

violation_memory contains {"msg": sprintf("%s is large", [c.name]), "id": 7} if {
	some c in lib.containers
	units.parse_bytes(c.resources.limits.memory) > units.parse_bytes("2Gi")
}

warn contains "no team" if not input.metadata.labels.team

warn_node_port contains sprintf("port %d is open", [p.nodePort]) if some p in input.spec.ports

# METADATA
# title: one replica
warn_replicas contains rego.metadata.rule().title if input.spec.replicas < 2

denying contains "not a rule of conftest" if true

exception contains ["privileged"] if startswith(input.metadata.name, "legacy-")

exception contains ["memory", "node_port"] if input.metadata.namespace == "lab-1"

exception contains [""] if input.metadata.name == "bare"

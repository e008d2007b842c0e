package main

deny[msg] {
	image := input.spec.containers[_].image
	re_match(":latest$", image)
	msg := sprintf("%s floats", [image])
}

violation[{"msg": "on the host"}] {
	input.spec.hostNetwork
}

warn_kind[msg] {
	any([input.kind == "Service", input.kind == "CronJob"])
	msg = input.kind
}

package main

test_open_port if count(warn_node_port) == 0 with input as parse_config("yaml", "kind: Service")

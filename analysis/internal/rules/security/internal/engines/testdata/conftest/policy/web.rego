package team.web

deny contains "no secrets" if "secrets" in input.rules[_].resources

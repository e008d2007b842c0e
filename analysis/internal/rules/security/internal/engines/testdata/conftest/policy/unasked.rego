package team.data

deny contains "not asked for" if input.kind

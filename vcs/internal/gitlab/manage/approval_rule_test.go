package manage

import "testing"

func TestTheRuleOfAnAccountThatEndsWithItsTokenHasALimit(t *testing.T) {
	for login, limited := range map[string]bool{
		"project_7_bot_4ffca233": true, "group_12_bot2": true, "service_account_group_12_4ffca233": false,
	} {
		p := &project{botAccount: account{Username: login}, approvals: approvals{rule: approvalRule{ID: 1}}}
		if limit := p.ruleGate().limit; (limit != "") != limited {
			t.Errorf("%s: got %q", login, limit)
		}
	}
}

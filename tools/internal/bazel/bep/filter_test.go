package bep

import "testing"

func TestFilter(t *testing.T) {
	for option, filters := range map[string]bool{
		"--test_arg=-test.run=A": true, "--test_arg=-k": true, "--test_arg=--filter-out=slow": true, "--test_env=GTEST_FILTER": true,
		"--test_env=LIT_FILTER=a": true, "--test_env=LIT_XFAIL=a": true, "--test_env=LIT_OPTS": true,
		"--test_env=LIT_OPTS=-v --filter a": true, "--test_env=PYTEST_ADDOPTS=-k fast": true,
		"--test_arg=-test.v": false, "--test_arg=k": false, "--test_arg=--keep": false, "--test_env=LIT_OPTS=-v": false, "--test_env=LIT_FILTERED=1": false,
	} {
		if got := (&Build{Options: []string{option}}).Filter(); (got == option) != filters {
			t.Errorf("%s gave %q", option, got)
		}
	}
}

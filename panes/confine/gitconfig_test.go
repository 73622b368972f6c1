package confine

import "testing"

func TestOnlyUpstreamsAndSubmodulesMayChangeInGitsConfig(t *testing.T) {
	const before = "[core]\n\tpager = less \\\n\t-R\n[remote \"origin\"]\n\turl = https://example.test/r\n[branch \"old\"]\n\tremote = origin\n"
	for after, want := range map[string]bool{
		before + "[branch \"a/b\"]\n\tremote = origin\n\tmerge = refs/heads/a/b\n":                  true,
		before + "[submodule \"lib\"]\n\tactive = true\n\turl = ../lib\n":                           true,
		before[:len(before)-len("[branch \"old\"]\n\tremote = origin\n")]:                           true,
		before + "\tpushRemote = planted\n":                                                         false,
		before + "[submodule \"lib\"]\n\tupdate = !sh\n":                                            false,
		before + "[submodule \"lib\"]\n\turl = ext::sh\n":                                           false,
		before + "[remote \"origin\"]\n\turl = https://example.test/other\n":                        false,
		before + "[branch \"x\"] [core]\n\tmerge = x\n":                                             false,
		before + "\tmerge = x\r[core]\rpager = sh\n":                                                false,
		before + "\tmerge = x\\\n[core]\n":                                                          false,
		before + "[include]\n\tpath = more\n":                                                       false,
		"[core]\n\tpager = less \\\n[branch \"x\"]\n" + before[len("[core]\n\tpager = less \\\n"):]: false,
		"[branch \"x\"]\n" + before[len("[core]\n"):]:                                               false,
		"": false,
	} {
		if isHarmless(before, after) != want {
			t.Errorf("harmless is not %v for:\n%s", want, after)
		}
	}
}

package prompts_test

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// privateSudo returns a command that runs the real sudo as a user with this
// password. That user, and sudo's rules and records, exist only in a mount
// namespace, which takes root to make.
func privateSudo(t *testing.T, box *rig.Box, password string) string {
	t.Helper()
	hash, err := box.Command(rig.Need(t, "openssl"), "passwd", "-6", password).Output()
	if err != nil {
		t.Fatal(err)
	}
	etc := box.Root + "/etc"
	box.Write(etc+"/passwd", "root:x:0:0::/:/bin/sh\ntester:x:4242:4242::/:/bin/sh\n")
	box.Write(etc+"/shadow", "root:*:1::::::\ntester:"+strings.TrimSpace(string(hash))+":1::::::\n")
	box.Write(etc+"/sudoers", "Defaults !fqdn, !syslog, !lecture, !pam_session, use_pty\ntester ALL=(ALL) ALL\n")
	return box.Write(box.Bin+"/private-sudo", `#!/bin/sh
exec unshare --mount sh -ec '
	mount -t tmpfs tmpfs /run
	for file in passwd shadow sudoers; do mount --bind `+etc+`/$file /etc/$file; done
	cd /
	exec setpriv --reuid 4242 --regid 4242 --clear-groups `+rig.Need(t, "sudo")+` -k "$@"' sh "$@"
`)
}

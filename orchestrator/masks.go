package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/secrets"
	"cuemux/orchestrator/internal/texts"
	"cuemux/orchestrator/userenv"
	"cuemux/prompts/mask"
)

// Masked returns a request's outcome with this machine's secrets masked. Every result
// passes it, a host's too, so no part needs to know which of its fields can hold one.
func (l *Local) Masked(ctx context.Context, call api.Call, request api.Request, result api.Result, err error) (api.Result, error) {
	switch request.(type) {
	case *api.GlanceAtTab, *api.GlanceAtTask, *api.ReadApproval: // the person's own view
		return result, err
	case *api.Peek, *api.Search, *api.LastCommand:
		l.user.AwaitSecrets(ctx)
	}
	masker := l.user.Masker(cmp.Or(call.Folder, l.Config.Project))
	if masker == nil {
		return result, err
	}
	if err != nil {
		if text := masker.String(err.Error()); text != err.Error() {
			err = maskedError{err, text}
		}
	}
	return texts.Map(result, masker.String), err
}

// Mask hides the secrets in a text that is no request's result, such as a notice.
func (l *Local) Mask(text string) string { return l.user.Masker(l.Config.Project).String(text) }

// maskedError has a masked message, and still unwraps to its cause and its advice.
type maskedError struct {
	cause error
	text  string
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

// refuseMasks refuses a request that would run or type a mask as if it were the secret.
func (l *Local) refuseMasks(call api.Call, request any) error {
	var all strings.Builder
	texts.Map(request, func(text string) string {
		if mask.Occurs(text) {
			all.WriteString(text + "\n")
		}
		return text
	})
	if all.Len() == 0 {
		return nil
	}
	if written := l.user.Masker(call.Folder).Written(all.String()); len(written) > 0 {
		return fmt.Errorf("nothing was run or sent: %s", secrets.Instead(written[0]))
	}
	return nil
}

// CheckEdit returns why a client's own tool must not put a text into a file, or "". It refuses a
// mask, which would overwrite the real secret, unless the file already contains that mask.
func CheckEdit(c config.Config, dir, text string, old func() string) string {
	if !mask.Occurs(text) {
		return ""
	}
	c.Server = false // a server would read the start-up files
	written := userenv.New(c).Masker(dir).Written(text)
	had := old()
	for _, source := range written {
		if !strings.Contains(had, mask.For(source)) {
			return secrets.Instead(source)
		}
	}
	return ""
}

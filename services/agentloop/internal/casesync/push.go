package casesync

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

func (s *session) push(ctx context.Context, p *pair) (Outcome, error) {
	if p.fault != nil {
		return skipped(p.fault), nil //nolint:nilerr // the other files go on
	}
	switch standing, cause := p.judge(); {
	case standing == Ahead:
	case s.Force && s.state.changedSinceShown(p):
		return s.conflict(ctx, p, "the server's version has changed again since you were shown the conflict")
	case s.Force:
	case standing == Conflict:
		return s.conflict(ctx, p, cause)
	default:
		return Outcome{Action: Behind}, nil
	}
	file, err := s.folder.readUnchanged(p, s.maxCaseBytes)
	if err == nil && p.local != absent {
		err = casefile.CheckText(file.text, s.maxCaseBytes)
	}
	if err != nil {
		return skipped(err), nil
	}
	outcome := Outcome{Action: change(p.remote(), p.local)}
	if s.DryRun {
		return outcome, nil
	}
	switch err := s.send(ctx, p, file.text); status.Code(err) {
	case codes.OK:
		s.state.agree(p)
		return outcome, nil
	case codes.Aborted:
		return s.conflict(ctx, p, "it changed on the server during the push")
	case codes.InvalidArgument:
		return skipped(errors.New(status.Convert(err).Message())), nil
	default:
		return Outcome{}, err
	}
}

func (s *session) send(ctx context.Context, p *pair, text string) (err error) {
	var answer interface{ GetFile() *servicev1.CaseFile }
	if p.local == absent {
		answer, err = s.Cases.DeleteCaseFile(ctx, &servicev1.DeleteCaseFileRequest{Namespace: s.Namespace, File: p.name, ExpectedSha256: p.remote()})
	} else {
		answer, err = s.Cases.WriteCaseFile(ctx, &servicev1.WriteCaseFileRequest{Namespace: s.Namespace, File: p.name, Text: text, ExpectedSha256: p.remote()})
	}
	if err == nil {
		p.learn(answer.GetFile())
	}
	return err
}

// conflict sets the server's text aside, for a person to merge from.
func (s *session) conflict(ctx context.Context, p *pair, cause string) (Outcome, error) {
	outcome := Outcome{Action: Conflict, Cause: cause}
	if s.DryRun {
		return outcome, nil
	}
	text, err := s.fetch(ctx, p)
	if err == nil {
		outcome.Copy, err = s.state.show(p, text)
	}
	return outcome, err
}

func skipped(why error) Outcome {
	return Outcome{Action: Skipped, Cause: why.Error()}
}

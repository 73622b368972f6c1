package rules

// judge compares what a scan finds with every rule, and keeps the strictest verdict.
type judge struct {
	sets    []Set
	verdict Verdict
	// start is the folder in which the script starts.
	start string
	count int
	// strict means that some rule is not built in.
	strict bool
	// These say which kinds of rule there are, so that the scan can skip the work for the others.
	wantsFiles, wantsSource, wantsOutline bool
}

func newJudge(sets []Set, start string) *judge {
	j := &judge{sets: sets, start: start}
	for _, set := range sets {
		j.count += len(set)
		for i := range set {
			p := &set[i]
			j.strict = j.strict || !p.rule.BuiltIn
			j.wantsFiles = j.wantsFiles || p.rule.Files != nil
			j.wantsSource = j.wantsSource || p.rule.AsWritten || p.expression != nil
			j.wantsOutline = j.wantsOutline || p.compound != ""
		}
	}
	return j
}

func (j *judge) each(subject string, decide func(*pattern) Decision) {
	for _, set := range j.sets {
		for i := 0; i < len(set) && j.verdict.Decision != Deny; i++ {
			if decision := decide(&set[i]); decision != Pass && decision != j.verdict.Decision {
				j.verdict = Verdict{Decision: decision, Rule: set[i].rule, Command: subject}
			}
		}
	}
}

func (j *judge) command(c *command) {
	j.each(c.written, func(p *pattern) Decision { return p.decide(c) })
}

// source judges a simple command as it was written, with its quotes and redirections.
func (j *judge) source(text string) {
	spaced := singleSpaced(text)
	j.each(text, func(p *pattern) Decision {
		if p.expression != nil {
			return p.expression.decide(text, p.rule.Decision)
		}
		return p.decisionIf(p.rule.AsWritten && matchesLine(p.written, spaced))
	})
}

// script judges a whole text. outline is that text after [spreadOperators], with the operators
// inside quotes blanked out.
func (j *judge) script(text, outline string) {
	j.each(text, func(p *pattern) Decision {
		if p.expression != nil {
			return p.expression.decide(text, p.rule.Decision)
		}
		return p.decisionIf(p.compound != "" && matchesLine(p.compound, outline))
	})
}

// file judges an absolute path. A link is judged by its own name and by its target's.
func (j *judge) file(access Access, path string) {
	if !j.wantsFiles {
		return
	}
	target := withoutLinks(path)
	j.each(path, func(p *pattern) Decision {
		files := p.files
		return p.decisionIf(files != nil && files.access == access && (files.cover(path, j.start) || target != path && files.cover(target, j.start)))
	})
}

package sarif

// These are the parts of the format that are read. Field names match in any letter case.

type run struct {
	Tool struct {
		Driver     component
		Extensions []component
	}
	Invocations []struct {
		ExecutionSuccessful                                        *bool
		ToolExecutionNotifications, ToolConfigurationNotifications []notification
		RuleConfigurationOverrides                                 []struct {
			Descriptor    reference
			Configuration configuration
		}
	}
	Artifacts []struct{ Location artifactLocation }
	Results   []result
}

type component struct {
	Name  string
	Rules []rule
}

type rule struct {
	ID                   string
	DefaultConfiguration configuration
	ShortDescription     message
	MessageStrings       map[string]message
}

type configuration struct{ Level string }

type reference struct {
	ID            string
	Index         *int
	ToolComponent struct{ Index *int }
}

type notification struct {
	Level   string
	Message message
}

type result struct {
	RuleID                     string
	RuleIndex                  *int
	Rule                       reference
	Kind, Level, BaselineState string
	Message                    message
	Suppressions               []suppression
	Locations                  []struct {
		PhysicalLocation struct {
			ArtifactLocation artifactLocation
			Region           struct{ StartLine int }
		}
	}
}

type suppression struct{ Status string }

type artifactLocation struct {
	URI   string
	Index *int
}

type message struct {
	ID, Text, Markdown string
	Arguments          []string
}

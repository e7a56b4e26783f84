"""The suites that come by name. `get_suite` finds every `NamedSuite` in the modules here."""

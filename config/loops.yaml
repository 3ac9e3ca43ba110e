# Settings for this home. Every key is optional: see docs/settings.md.

"""What users compose, and how each component becomes nodes and elements.

- signals/: values that change with time
- capabilities, report: what a build step declares for loads, and for results
- context: one build of a model
- base, model: `Component`, and the `Model` that holds them
- the features, each in a folder; custom: a user's own elements
"""

- id: sentorder-check
  name: sentorder check
  description: Point out sentences and steps that seem out of place.
  entry: sentorder check
  verbose: true # it only advises, and pre-commit hides the output of a hook that passes
  language: python
  types_or: [markdown, mdx]
  require_serial: true # one process loads the model once, and uses several cores

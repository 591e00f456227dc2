site_name: entitag
site_description: Tag the rest of a partly tagged collection, find missing tags, and measure how far to trust them.

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

nav:
  - Start: index.md
  - tutorial.md
  - Using:
      - files.md
      - tagging.md
      - rest.md
      - evaluation.md
      - report.md
      - review.md
      - vocabulary.md
      - graph.md
      - scaling.md
  - Embedders:
      - providers.md
      - plugins.md
  - How it works:
      - methods.md
      - representations.md
      - proposals.md
      - metrics.md
      - results.md
      - study.md
  - Reference:
      - cli.md
      - api.md
      - development.md

validation:
  omitted_files: warn
  anchors: warn

markdown_extensions:
  - mkdocs-click
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            members_order: source
            merge_init_into_class: true
            filters: ["!^_"]

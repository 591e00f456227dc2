site_name: entitag
site_description: Tag the rest of a partly tagged collection, find missing tags, and measure how far to trust them.

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

nav:
  - Start: index.md
  - For curators:
      - tutorial.md
      - files.md
      - catalogues.md
      - review.md
      - export.md
      - decisions.md
      - tagging.md
      - evaluation.md
      - checking.md
      - vocabulary.md
      - Languages: languages.md
      - graph.md
      - publishing.md
  - For librarians:
      - annif.md
      - scaling.md
      - results.md
  - For developers:
      - python.md
      - api.md
      - providers.md
      - judges.md
      - tuning.md
      - plugins.md
      - methods.md
      - metrics.md
      - development.md
  - cli.md
  - study.md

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

site_name: entitag
site_description: Tag the rest of a partly tagged collection, find missing tags, and measure how far to trust them.

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

nav:
  - Start:
      - index.md
      - tutorial.md
  - Reading your collection:
      - files.md
      - tags.md
      - catalogues.md
      - ris.md
      - notes.md
      - pdfs.md
      - vocabulary.md
      - settings.md
      - languages.md
      - labels.md
  - Tagging:
      - tagging.md
      - off-topic.md
      - models.md
      - scaling.md
      - cluster.md
  - Reviewing:
      - review.md
      - spreadsheet.md
      - decisions.md
      - discovery.md
      - entities.md
  - Measuring:
      - evaluation.md
      - comparing.md
      - evaluating-a-model.md
      - checking.md
      - audit.md
  - Finishing:
      - bulk.md
      - export.md
      - review-record.md
      - graph.md
      - edges.md
      - publishing.md
      - site-templates.md
  - Replacing Annif:
      - annif.md
      - serving.md
      - deploying.md
      - teaching.md
  - Python:
      - python.md
      - python-frames.md
      - python-search.md
      - python-tagger.md
      - python-evaluation.md
      - python-scikit-learn.md
  - Embedders:
      - providers.md
      - local-models.md
      - hosted-embedders.md
      - precomputed-vectors.md
      - tuning.md
  - Judges:
      - judges.md
      - judge-costs.md
      - judge-evaluation.md
  - Methods:
      - methods.md
      - representations.md
      - reranking.md
      - metrics.md
  - Plugins:
      - plugins.md
      - plugin-embedder.md
      - plugin-hosted.md
      - plugin-judge.md
      - plugin-method.md
      - plugin-format.md
  - Reference:
      - cli.md
      - api.md
      - names.md
      - outputs.md
      - cache.md
      - limits.md
      - decisions-format.md
  - Results:
      - results.md
      - speed.md
      - study.md
      - study-proposals.md
  - Development:
      - development.md
      - layout.md
      - adding-a-feature.md
      - stored-formats.md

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

site_name: icop_pymoo
use_directory_urls: false
strict: true
theme:
  name: material
  font: false
markdown_extensions:
  - pymdownx.superfences
  - pymdownx.snippets: { check_paths: true }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            merge_init_into_class: true
            separate_signature: true
            members_order: source
nav:
  - Tutorial: index.md
  - ICOPs and measures: icops.md
  - Shapes: shapes.md
  - ELA features: ela.md
  - Landscapes to order: generating.md
  - Suites: suites.md
  - Choosing an optimiser for an expensive problem: expensive.md
  - Lookalikes: lookalikes.md
  - Comparing algorithms: comparing.md
  - Any optimiser, and baselines: optimisers.md
  - Several objectives: objectives.md
  - Storing and resuming: store.md
  - Reading a study: analysis.md
  - A paper's tables and figures: paper.md
  - The cGA and Jump: cga.md
  - Adding your own: own.md
  - The command: command.md
  - File formats and limits: formats.md
  - Figures:
      - Speed and memory: speed.md
      - Seed evolution and Table 1: table1.md
      - BBOB and the atlas: atlas.md
      - Doerr's bound: doerr.md
  - Architecture: architecture.md
  - API reference: api.md

site_name: stratnet
site_description: Strategic behaviour in social networks
site_dir: out/manual
use_directory_urls: false

# The theme comes with MkDocs. Its fonts are local, and Pygments stands in for highlight.js,
# so reading the manual makes no outside request.
theme:
  name: readthedocs
  highlightjs: false
  navigation_depth: 3
extra_css: [manual.css]

hooks: [docs/hooks.py]
exclude_docs: |
  *.py
  __pycache__/
watch: [README.md, src]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - toc: {permalink: "#"}
  - pymdownx.highlight: {noclasses: true, pygments_lang_class: true}
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [docs/docstrings.py]
            docstring_style: numpy
            docstring_options: {warn_missing_types: false}
            docstring_section_style: list
            filters: ["!^_", "!^of$", "!^given$"]
            heading_level: 3
            line_length: 80
            members_order: source
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: index.md
  - Worked examples:
      - A team survey: examples/team-survey.md
      - A school year in waves: examples/waves.md
      - Stability and what-if: examples/stability.md
      - Balancing a game: examples/game-balance.md
  - Data in and out:
      - Reading a network: input.md
      - Files and labels: files.md
      - Surveys: surveys.md
      - Other programs' formats: formats.md
      - Outputs: outputs.md
      - Pseudonyms: pseudonyms.md
      - Reports and figures: reports.md
      - Names: names.md
      - Installing and running: running.md
  - Methods for networks:
      - Inferring motives: inference.md
      - Chance tests: chance.md
      - The population model: population.md
      - Waves, logs and forecasts: waves.md
      - Stability: stability.md
      - How networks form: dynamics.md
      - What-if: what-if.md
      - Motifs and random models: motifs.md
      - Coming from ergm or RSiena: ergm-rsiena.md
  - Methods for games:
      - Real games: matchups.md
      - Balancing a game: balance.md
      - Calibrating to a log: calibrate.md
      - Simulating strategy learning: simulation.md
      - Metrics of a simulation: metrics.md
      - Sweeps and patches: sweeps.md
      - The planar filter: tmfg.md
  - Evidence:
      - Recovering known motives: recovery.md
      - Reproductions: reproductions.md
      - Performance: performance.md
  - Python API:
      - Networks: api/networks.md
      - Motives and stability: api/motives.md
      - Games and sweeps: api/games.md
      - Figures, reports and errors: api/reports.md
  - Project:
      - Contributing: contributing.md
      - Changelog: changelog.md
